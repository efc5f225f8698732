"""Bags whose positive instances are known: how often they are found, and the bags classified.

The sets are made from built-in data and, where the public data has them, from ``mil/newsgroups``
and ``outliers``. The defaults were designed on the sets at even places, counted from 0, of each
family. The others are held out, but for the planted ones.
"""

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.metrics import roc_auc_score

import oneclass_kit as ok
from oneclass_kit.io import BagSet
from oneclass_kit.models.whitening import unit_rows

N_BAGS = 40  # of each class
SEED = 1000  # the defaults were designed on draws with seeds below 10
SURE = 0.8


def hide(wanted, others, size=8, n_bags=N_BAGS):
    """Return bags of `others`, of which the first half each hide one of `wanted`, and the truth."""
    random = np.random.default_rng(SEED)
    bags = random.permutation(others)[: 2 * n_bags * size].reshape(2 * n_bags, size, -1)
    truth = random.random(bags.shape[:2]).argsort(axis=1) == 0
    truth[n_bags:] = False
    bags[truth] = random.permutation(wanted)[:n_bags]
    return list(bags), list(truth)


def hidden_digits(size, ink=1.0):
    digits = ok.datasets.digits()
    for digit in range(10):
        yield hide(
            ink * digits.data[digits.target == digit], digits.data[digits.target != digit], size
        )


def planted():
    for options in ({}, {"rank": 3}, {"rank": 5}, {"corruption": 0.2}, {"negative_rank": 3}):
        data = ok.datasets.planted_bags(100, random_state=SEED, **options)
        instances, wanted = np.vstack(data.bags), np.concatenate(data.is_positive)
        yield hide(instances[wanted], instances[~wanted])


def central():
    for width in (10, 5, 20, 40):
        noise = np.random.default_rng(SEED).normal(size=(1000, width))
        yield hide(0.4 * noise[:N_BAGS], noise[N_BAGS:])


def hidden_musks():
    musk = ok.datasets.musk1()
    wanted = np.repeat(musk.labels == 1, [len(bag) for bag in musk.bags])
    yield hide(np.vstack(musk.bags)[wanted], np.vstack(musk.bags)[~wanted], 5, 26)


def hidden_outliers():
    for path in sorted(ok.datasets.data_folder().glob("outliers/*.npz")):
        with np.load(path) as table:
            rows, wanted = table["X"].astype(float), table["y"] == 1
        enough = wanted.sum() >= N_BAGS and (~wanted).sum() >= 2 * N_BAGS * 8
        yield hide(rows[wanted], rows[~wanted]) if enough else None


def newsgroups(unit_length=False):
    for path in sorted(ok.datasets.data_folder().glob("mil/newsgroups/*.mat")):
        data, wanted = ok.load_bags(path), loadmat(path)["labels"]
        wanted = (wanted.toarray() if hasattr(wanted, "toarray") else wanted).ravel() > 0
        truth = np.split(wanted, np.cumsum([len(bag) for bag in data.bags])[:-1])
        yield [unit_rows(bag) if unit_length else bag for bag in data.bags], truth


FAMILIES = {
    "Hidden digit, bags of 4": lambda: hidden_digits(4),
    "Hidden digit, bags of 8": lambda: hidden_digits(8),
    "Hidden digit, bags of 20": lambda: hidden_digits(20),
    "Hidden digit with 30% less ink": lambda: hidden_digits(8, 0.7),
    "Planted subspace": planted,
    "Central in a Gaussian cloud": central,
    "Shape of a musk among others": hidden_musks,
    "Outlier among a table's rows": hidden_outliers,
    "Newsgroups": newsgroups,
    "Newsgroups, posts of length 1": lambda: newsgroups(unit_length=True),
}
# Algorithm 1 is slow, and runs on these alone.
ALSO_WITHOUT_NEGATIVES = ("Hidden digit, bags of 8", "Planted subspace")


def choices(bags, truth, n_jobs, **options):
    """Return a row for each positive bag: is its choice right, and the same after a shuffle?"""
    labels = np.array([marks.any() for marks in truth], int)
    order = np.random.default_rng(SEED).permutation(len(bags))
    found, shuffled = (
        ok.find_instances(
            BagSet([bags[i] for i in part], labels[part], list(part)),
            n_jobs=n_jobs,
            **options | more,
        )
        for part, more in ((np.arange(len(bags)), {}), (order, {"cv": None, "random_state": 1}))
    )
    again = [shuffled.positive[place] for place in order.argsort()]
    rows = [
        (wanted[marks][0], same[marks][0], sure[marks][0], found.accuracy)
        for wanted, marks, same, sure in zip(
            truth, found.positive, again, found.confidence, strict=True
        )
        if marks.any()
    ]
    return pd.DataFrame(rows, columns=["right", "survives", "confidence", "classified"])


def confidence_row(rows):
    """Say how well the confidence foretells each outcome that `rows` has."""
    sure = rows["confidence"] >= SURE
    row = {"Mean confidence": rows["confidence"].mean(), "Sure": sure.mean()}
    for outcome in rows.columns.intersection(["survives", "right"]):
        row[f"Sure, {outcome}"] = rows[outcome][sure].mean()
        row[f"Unsure, {outcome}"] = rows[outcome][~sure].mean()
        row[f"AUC, {outcome}"] = roc_auc_score(rows[outcome], rows["confidence"])
    return row


def tables(n_jobs=None):
    if not (ok.datasets.data_folder() / "mil" / "newsgroups").is_dir():
        return {}  # a table without them must not replace the whole one
    runs = {}
    for family, sets in FAMILIES.items():
        for place, data in enumerate(sets()):
            if data:
                runs[family, place, True] = choices(*data, n_jobs)
            if data and family in ALSO_WITHOUT_NEGATIVES:
                runs[family, place, False] = choices(*data, n_jobs, use_negatives=False, cv=None)
    return summarise(runs)


def summarise(runs):
    rows = pd.concat(runs, names=["family", "place", "negatives", None])
    sets = 100 * rows.astype(float).groupby(level=[0, 1, 2], sort=False).mean()
    both, alone = (sets.xs(used, level="negatives") for used in (True, False))
    held_out = both[both.index.get_level_values("place") % 2 == 1]
    both, alone, held_out = (part.groupby("family", sort=False) for part in (both, alone, held_out))
    found = {
        "Found": both["right"].mean(),
        "Found, held out": held_out["right"].mean(),
        "Found, worst set": both["right"].min(),
        "Found by Algorithm 1": alone["right"].mean(),
        "Classified": both["classified"].mean(),
        "Classified, held out": held_out["classified"].mean(),
        "Classified, worst set": both["classified"].min(),
    }
    musk = ok.datasets.musk1()
    unknown = [
        np.full(len(bag), label == 1) for bag, label in zip(musk.bags, musk.labels, strict=True)
    ]
    confidence = {}
    for method, used in {"With negative bags": True, "Algorithm 1": False}.items():
        confidence[f"{method}, these sets"] = confidence_row(rows.xs(used, level="negatives"))
        on_musk = choices(musk.bags, unknown, None, use_negatives=used, cv=None)
        confidence[f"{method}, Musk1"] = confidence_row(on_musk.drop(columns="right"))
    return {
        "mil-instances": pd.DataFrame(found).loc[both.size().index].rename_axis("Right, %"),
        "mil-confidence": pd.DataFrame(confidence).rename_axis("Choices"),
    }
