"""Geometry of boxes, each ``x1 y1 x2 y2``."""

import numpy as np
from numpy.typing import ArrayLike


def box_area(boxes: np.ndarray) -> np.ndarray:
    """Return the area of each box in the last axis."""
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def shared_area(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the area that each of `first` has in common with each of `second`."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:4], second[None, :, 2:4])
    return np.maximum(high - low, 0).prod(axis=2)


def box_iou(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Measure the overlap of boxes as intersection over union.

    Parameters
    ----------
    first, second : array-like of shape (n, 4) and (m, 4)
        Rows of ``x1 y1 x2 y2``. A single box may be flat, and further columns are ignored.

    Returns
    -------
    ndarray of shape (n, m)
    """
    a, b = (np.atleast_2d(np.asarray(boxes, dtype=float)) for boxes in (first, second))
    shared = shared_area(a, b)
    union = box_area(a)[:, None] + box_area(b) - shared
    return np.divide(shared, union, out=np.zeros_like(shared), where=union > 0)
