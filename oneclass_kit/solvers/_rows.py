"""Checks on a matrix of samples, with errors that name the offending entry."""

import numpy as np
from numpy.typing import ArrayLike


def as_rows(X: ArrayLike, name: str) -> np.ndarray:
    """Return `X` as a finite, contiguous matrix of floats with at least one row."""
    if hasattr(X, "toarray"):
        X = X.toarray()
    if np.iscomplexobj(X):
        raise ValueError(f"{name} is complex: pass real numbers.")
    rows = np.require(X, float, ["C", "W", "E"])  # one kind of array, so Numba compiles once
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(
            f"{name} must be a 2-D array with one sample a row, but has shape {rows.shape}. "
            "For a single sample, pass [x]."
        )
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        found = "NaN" if np.isnan(rows[row, column]) else "infinity"
        raise ValueError(
            f"{name} contains {found} at row {row}, column {column}: fill it in or drop the row."
        )
    return rows


def require_non_negative(rows: np.ndarray, name: str) -> None:
    """Refuse what cannot be a histogram."""
    if rows.min() < 0:
        row, column = np.argwhere(rows < 0)[0]
        raise ValueError(
            f"Negative values in data: {name} has {rows[row, column]:g} at row {row}, column "
            f"{column}. χ² compares histograms; for signed features use the RBF kernel."
        )
