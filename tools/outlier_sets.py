"""`find_outliers` beside the usual tools, on the tables of ADBench in ``outliers/``."""

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.svm import OneClassSVM

import oneclass_kit as ok

# Each gives typicality. Those that compare distances get standardised columns.
METHODS = {
    "find_outliers": lambda X: ok.find_outliers(X).scores,
    "Neighbours": lambda X: -NearestNeighbors().fit(scale(X)).kneighbors()[0][:, -1],
    "LOF": lambda X: LocalOutlierFactor().fit(scale(X)).negative_outlier_factor_,
    "OneClassSVM": lambda X: OneClassSVM().fit(scale(X)).score_samples(scale(X)),
}
FOREST_SEEDS = range(5)


def measure(X, is_outlier):
    row = {name: roc_auc_score(is_outlier, -method(X)) for name, method in METHODS.items()}
    forests = (IsolationForest(random_state=seed).fit(X) for seed in FOREST_SEEDS)
    row["IsolationForest"] = np.mean(
        [roc_auc_score(is_outlier, -f.score_samples(X)) for f in forests]
    )
    clean = X[~is_outlier]
    rejected = ok.models.select_svdd(clean).model.outside_fraction_
    return row | {"Clean rows that select_svdd rejects": rejected}


def tables(n_jobs=None):
    files = sorted(ok.datasets.data_folder().glob("outliers/*.npz"), key=lambda f: f.name.lower())
    if not files:
        return {}
    rows = {
        file.stem: measure(np.load(file)["X"].astype(float), np.load(file)["y"] == 1)
        for file in files
    }
    table = pd.DataFrame(rows).T.rename_axis("AUC")
    table.loc["Mean"] = table.mean()
    return {"outliers": table}
