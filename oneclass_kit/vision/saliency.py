"""An image's most salient windows."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .._boxes import box_area
from .._jit import jit
from .composition import composition_costs
from .segments import Segments, segment

__all__ = ["salient_windows"]

_AREAS = np.geomspace(0.015, 0.5, 11)  # of sliding windows, as shares of the image
_ASPECTS = np.geomspace(1 / 4, 2, 7)  # width over height
_STRIDE = 0.15  # as a share of the window's side
_MAX_OVERLAP = 0.75
# The dearest pixels are in an object's core, so the cost alone favours windows that are too small.
_AREA_POWER = 0.15
_GROWTH = 0.06


def salient_windows(image: ArrayLike, n_windows: int = 50) -> np.ndarray:
    """Find the windows that the rest of an image cannot cheaply compose.

    Parameters
    ----------
    image : array-like of shape (height, width) or (height, width, channels)
    n_windows : int, default=50
        The most to return.

    Returns
    -------
    ndarray of shape (n_windows, 5)
        Rows of ``x1 y1 x2 y2 saliency``, the most salient first. Saliency is from 0 to 1.
    """
    if not isinstance(n_windows, int | np.integer) or n_windows < 1:
        raise ValueError(f"n_windows must be a whole number of at least 1, not {n_windows!r}.")
    segments = segment(image)
    height, width = segments.labels.shape
    boxes = np.vstack([_plausible_groups(segments), sliding_windows(width, height)])
    size_reward = (box_area(boxes) / (width * height)) ** _AREA_POWER
    scores = composition_costs(segments, boxes) * size_reward
    order = np.argsort(-scores, kind="stable")
    kept = order[_suppress(boxes[order], int(n_windows))]
    shares = (grow(boxes[kept], _GROWTH) / (width, height, width, height)).clip(0, 1)
    return np.column_stack([shares * np.tile(np.shape(image)[1::-1], 2), scores[kept]])


def grow(boxes: np.ndarray, share: float) -> np.ndarray:
    """Move each edge outwards by `share` of the box's width or height."""
    margins = share * (boxes[:, 2:] - boxes[:, :2])
    return boxes + np.hstack([-margins, margins])


def _plausible_groups(segments: Segments) -> np.ndarray:
    """Return the boxes of groups of segments, which fit outlines better than sliding windows."""
    boxes = segments.group_boxes()
    areas, sides = box_area(boxes) / segments.labels.size, boxes[:, 2:] - boxes[:, :2]
    return boxes[(areas > 0.01) & (areas < 0.7) & (sides.max(axis=1) < 5 * sides.min(axis=1))]


@lru_cache(maxsize=16)
def sliding_windows(width: int, height: int) -> np.ndarray:
    """Return windows of every size and shape at every place, as shared rows of x1 y1 x2 y2."""
    frame = np.array([width, height])
    windows = []
    for area in _AREAS * width * height:
        for aspect in _ASPECTS:
            size = np.minimum(np.sqrt([area * aspect, area / aspect]), frame)
            counts = np.ceil((frame - size) / np.maximum(_STRIDE * size, 4)).astype(int) + 1
            x, y = np.meshgrid(*map(np.linspace, (0, 0), frame - size, counts))
            corners = np.column_stack([x.ravel(), y.ravel()])
            windows.append(np.hstack([corners, corners + size]))
    return np.vstack(windows)


@jit
def _suppress(boxes: np.ndarray, limit: int) -> np.ndarray:
    """Go down `boxes`, and keep up to `limit` that overlap no kept one too much."""
    kept, n_kept = np.empty(len(boxes), np.int64), 0
    for i in range(len(boxes)):
        x1, y1, x2, y2 = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        for j in kept[:n_kept]:
            u1, v1, u2, v2 = boxes[j, 0], boxes[j, 1], boxes[j, 2], boxes[j, 3]
            shared = max(min(x2, u2) - max(x1, u1), 0.0) * max(min(y2, v2) - max(y1, v1), 0.0)
            if shared > _MAX_OVERLAP * ((x2 - x1) * (y2 - y1) + (u2 - u1) * (v2 - v1) - shared):
                break
        else:
            kept[n_kept] = i
            n_kept += 1
            if n_kept == limit:
                break
    return kept[:n_kept]
