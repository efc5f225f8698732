"""Checking a matrix that may have missing entries, and finding its unit."""

import numpy as np
from numpy.typing import ArrayLike


def as_matrix(values: ArrayLike, name: str) -> np.ndarray:
    """Return `values` as a 2-D float array in which NaN is allowed and infinity is not."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if np.iscomplexobj(values):
        raise ValueError(f"{name} is complex. Pass real numbers, such as abs({name}).")
    if hasattr(values, "columns") and hasattr(values, "isna"):  # pandas' own missing value
        values = values.to_numpy(dtype=float, na_value=np.nan)  # type: ignore[union-attr]
    matrix = np.ma.filled(np.asanyarray(values, dtype=float), np.nan)
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must be 2-D, one row a sample, but has shape {matrix.shape}. "
            f"Use {name}.reshape(len({name}), -1) for images, or [{name}] for one sample."
        )
    if np.isinf(matrix).any():
        row, column = np.argwhere(np.isinf(matrix))[0]
        raise ValueError(
            f"{name} is infinite at row {row}, column {column}. Use NaN for a missing value."
        )
    return np.asarray(matrix)
