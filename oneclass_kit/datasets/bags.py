"""Bags of instances, from the files that people keep them in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

__all__ = ["BagSet", "load_bags"]


@dataclass(frozen=True, eq=False, repr=False)
class BagSet:
    """Bags, in order of first appearance.

    Attributes
    ----------
    bags : list of ndarray of shape (n_instances, n_features)
    labels : ndarray of 0 and 1, or None
    names : list of str
    """

    bags: list[np.ndarray]
    labels: np.ndarray | None
    names: list[str]

    def __len__(self) -> int:
        return len(self.bags)


def load_bags(source: Any) -> BagSet:
    """Read bags."""
    if str(source).endswith(".mat"):
        from scipy.io import loadmat

        m = loadmat(source, spmatrix=False)
        X, y, ids = m["features"].toarray(), m["labels"], m["bag_ids"].ravel()
        y = (y.toarray() if hasattr(y, "toarray") else y).ravel()
    else:
        table = np.loadtxt(source, delimiter=",")
        y, ids, X = table[:, 0], table[:, 1], table[:, 2:]
    names = list(dict.fromkeys(ids))
    labels = np.array([int(y[ids == n].max() > 0) for n in names])
    return BagSet([X[ids == n] for n in names], labels, [f"{n:g}" for n in names])
