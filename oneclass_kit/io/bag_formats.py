"""The MATLAB and Weka files of the multiple-instance literature, each as one flat table."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse
from scipy.io import arff

MAX_MATLAB_VALUES = 100_000_000
_SAVE_AGAIN = (
    "In MATLAB, put its contents in plain arrays with a row for each instance, and run "
    "save('bags.mat', 'features', 'bag_ids', 'labels', '-v7')."
)


def read_matlab(path: Path) -> pd.DataFrame:
    """Read ``features``, ``bag_ids`` and ``labels``, or a PRTools data set."""
    try:
        variables = io.loadmat(path, simplify_cells=True, spmatrix=False)
    except Exception as error:  # SciPy's reader fails in many ways, on version 7.3 among others
        raise ValueError(f"Cannot read {path.name} ({error}). {_SAVE_AGAIN}") from None
    if {"features", "bag_ids"} <= variables.keys():
        return _flat(variables["features"], variables["bag_ids"], variables.get("labels"))
    for value in variables.values():
        if isinstance(value, dict) and {"data", "nlab", "lablist", "ident"} <= value.keys():
            return _from_prtools(value)
    if any(isinstance(value, io.matlab.MatlabOpaque) for value in variables.values()):
        raise ValueError(f"{path.name} holds an object that only MATLAB can open. {_SAVE_AGAIN}")
    found = ", ".join(name for name in variables if not name.startswith("__"))
    raise ValueError(f"{path.name} holds {found}, and not features and bag_ids. {_SAVE_AGAIN}")


def read_arff(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Read a flat ARFF file, or a relational one, whose bags are spread over rows."""
    try:
        with path.open(encoding=encoding) as file:
            records, about = arff.loadarff(file)
    except (arff.ArffError, NotImplementedError, ValueError, IndexError, StopIteration) as error:
        raise ValueError(f"Cannot read {path.name} ({error}). Save it as CSV from Weka.") from None
    nested = [name for name in about.names() if about[name][0] == "relational"]
    repeats = [len(bag) for bag in records[nested[0]]] if nested else 1
    columns = {}
    for name in about.names():
        if name in nested:
            instances = np.concatenate(list(records[name]))
            columns.update({field: instances[field] for field in instances.dtype.names or ()})
        else:
            columns[name] = np.repeat(records[name], repeats)
    return pd.DataFrame(
        {
            name: cells.astype(str) if cells.dtype.kind == "S" else cells
            for name, cells in columns.items()
        }
    ).rename(index=lambda row: row + 1)


def _from_prtools(dataset: dict[str, Any]) -> pd.DataFrame:
    if not isinstance(dataset["ident"], dict) or "milbag" not in dataset["ident"]:
        raise ValueError(f"This PRTools data set has no bag identifiers. {_SAVE_AGAIN}")
    classes = np.asarray(dataset["lablist"])
    classes = np.atleast_1d(classes.flat[0] if classes.dtype == object else classes)
    labels = np.append("", classes)[dataset["nlab"]]  # counted from 1; 0 is unlabelled
    return _flat(dataset["data"], dataset["ident"]["milbag"], labels)


def _flat(features: Any, bag_ids: Any, labels: Any) -> pd.DataFrame:
    features, bag_ids = _dense(features), _dense(bag_ids).ravel()
    if features.ndim < 2:  # loading squeezed out a lone row or column
        features = features.reshape(len(bag_ids), -1)
    if len(features) != len(bag_ids):
        raise ValueError(f"features has {len(features)} rows for {len(bag_ids)} bag_ids.")
    frame = pd.DataFrame(features, index=np.arange(len(features)) + 1)
    frame.columns = [str(column + 1) for column in frame.columns]
    frame["bag"] = bag_ids
    if labels is not None:
        labels = _dense(labels).ravel()
        if len(labels) != len(bag_ids):
            raise ValueError(f"There are {len(labels)} labels for {len(bag_ids)} instances.")
        frame["label"] = labels
    return frame


def _dense(matrix: Any) -> np.ndarray:
    if np.prod(np.shape(matrix), dtype=float) > MAX_MATLAB_VALUES:
        raise ValueError(f"A matrix of {matrix.shape} is over {MAX_MATLAB_VALUES:,} values.")
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)
