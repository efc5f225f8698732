"""`find_outliers` against fitting an isolation forest and scoring by it."""

from functools import partial

import numpy as np
from harness import Case
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

import oneclass_kit as ok


def table_case(n_rows, target):
    """Draw 12 related columns. In 1% of the rows, they are unrelated."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4)) @ rng.normal(size=(4, 12)) + rng.normal(0, 0.3, (n_rows, 12))
    is_ordinary = rng.random(n_rows) > 0.01
    X[~is_ordinary] = rng.permuted(X[~is_ordinary], axis=0)

    def check(ours, theirs):
        aucs = [roc_auc_score(is_ordinary, scores) for scores in (ours.scores, theirs)]
        note = "AUC {:.3f}, peer {:.3f}".format(*aucs)
        assert aucs[0] >= aucs[1], note
        return note

    peers = {"IsolationForest": lambda: IsolationForest(random_state=0).fit(X).score_samples(X)}
    work = f"`find_outliers`, {n_rows:,} x 12"
    return Case(work, partial(ok.find_outliers, X), peers, target, check)


def cases():
    for n_rows in (30_000, 300_000, 1_000_000):
        yield table_case(n_rows, 2)
