"""The ranker on ordinary photographs and real search results, beside a user's usual tools.

It needs ``everyday/KIND`` and ``scraped/NAME`` in the public data, which only developers have.
"""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

import oneclass_kit as ok
from oneclass_kit.vision.ranking.describers import SubjectPatches

DEVELOPMENT = {"aeroplane", "bird", "bottle", "chair", "monitor", "scraped dog", "teddy_bear"}
JUNK_SHARE = 0.3
SEEDS = (10, 11, 12)  # the defaults were developed on seeds 0 to 3


def describe_once():
    """Make the ranker remember each file's vector, as the folders below share their files."""
    describe, known = SubjectPatches.describe, {}

    def remembering(self, images, n_jobs=None):
        new = images[np.array([path not in known for path in images.paths])]
        known.update(zip(new.paths, describe(self, new, n_jobs), strict=True))
        return np.array([known[path] for path in images.paths])

    SubjectPatches.describe = remembering


def folders(root):
    """Yield each folder's name, files and labels: 1 is good, 0 junk, and -1 is not scored."""
    kinds = {kind.name: sorted(kind.iterdir()) for kind in sorted(root.glob("everyday/*"))}
    for kind, good in kinds.items():
        others = [path for name, paths in kinds.items() if name != kind for path in paths]
        for seed in SEEDS:
            count = round(len(good) * JUNK_SHARE / (1 - JUNK_SHARE))
            junk = list(np.random.default_rng(seed).permutation(others)[:count])
            yield kind, good + junk, np.repeat([1, 0], [len(good), count])
    labels = pd.read_csv(root / "scraped" / "dog_labels.csv")
    codes = labels["label"].map({"good": 1, "junk": 0, "unsure": -1}).to_numpy()
    yield "scraped dog", [root / "scraped" / "dog" / file for file in labels["file"]], codes
    for name in ("teddy_bear", "black_bear", "zebra"):
        paths = sorted((root / "scraped" / name).iterdir())
        yield name, paths, np.ones(len(paths), int)


def measure(paths, labels, n_jobs):
    images = ok.load_images(paths)
    ranker = ok.ImageRanker(n_jobs=n_jobs).fit(images)
    row = {"Good kept": ranker.keep_[labels == 1].mean()}
    if (labels == 0).any():
        class_tokens = np.hsplit(ranker.features_, 2)[1]
        scores = {
            "AUC": ranker.scores_,
            "AUC, neighbours": -NearestNeighbors().fit(class_tokens).kneighbors()[0].mean(axis=1),
            "AUC, layout": ok.ImageRanker(features="layout", n_jobs=n_jobs).fit(images).scores_,
        }
        row["Junk kept"] = ranker.keep_[labels == 0].mean()
        row |= {k: roc_auc_score(labels[labels >= 0], s[labels >= 0]) for k, s in scores.items()}
    return row


def copies_table(root, scratch):
    """Count the planted copies that are traced to their original, and the false pairs."""
    from cleanvision import Imagelab
    from PIL import Image

    for number, path in enumerate(sorted(root.glob("everyday/bird/*"))[:60]):
        image = Image.open(path).convert("RGB")
        image.save(scratch / f"{number}_a.png")
        scale, quality = ((1, 40), (0.5, 85), (0.25, 60))[number % 3]
        size = round(scale * image.width), round(scale * image.height)
        image.resize(size).save(scratch / f"{number}_b.jpg", quality=quality)
    ranking = ok.rank_images(scratch, features="layout")
    lab = Imagelab(str(scratch), verbose=False)
    lab.find_issues({"near_duplicates": {}}, verbose=False)
    found = {
        "duplicate_of": [p for p in zip(ranking.names, ranking.duplicate_of, strict=True) if p[1]],
        "cleanvision": lab.info["near_duplicates"]["sets"],
    }
    rows = {}
    for tool, sets in found.items():
        right = sum(len({Path(name).name.split("_")[0] for name in names}) == 1 for names in sets)
        rows[tool] = {"Found, of 60": right, "False": len(sets) - right}
    return pd.DataFrame(rows).T.rename_axis("Planted copies")


def tables(n_jobs=None):
    root = ok.datasets.data_folder()
    if not ((root / "everyday").is_dir() and (root / "scraped").is_dir()):
        return {}
    describe_once()
    runs = [{"Folder": name} | measure(*folder, n_jobs) for name, *folder in folders(root)]
    table = pd.DataFrame(runs).groupby("Folder", sort=False).mean()
    everyday = table.loc[:"sofa"]
    is_development = everyday.index.isin(DEVELOPMENT)
    table = table.rename(index=lambda name: name if name in DEVELOPMENT else f"{name} (held out)")
    table.loc["Everyday, development"] = everyday[is_development].mean()
    table.loc["Everyday, held out"] = everyday[~is_development].mean()
    results = {"ranking-sets": table}
    if find_spec("cleanvision"):
        with TemporaryDirectory() as scratch:
            results["ranking-copies"] = copies_table(root, Path(scratch))
    return results
