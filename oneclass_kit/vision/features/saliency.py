"""An image's most salient windows."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..._boxes import areas_with, box_area, grow, in_pixels, in_shares
from ..._checks import check_counts
from ..._jit import argmax, jit
from .composition import composition_costs
from .segments import Segments, segment

_AREAS = np.geomspace(0.015, 0.5, 11)  # of sliding windows, as shares of the image
_ASPECTS = np.geomspace(1 / 4, 2, 7)  # width over height
_STRIDE = 0.15  # as a share of the window's side
_SLIDING_WEIGHT = 0.93  # against the boxes of segments
_MAX_OVERLAP = np.float32(0.85)
_CROWDING = np.float32(0.2)  # a window loses this times its overlap**4 with each better one
# The dearest pixels are in an object's core, so the cost alone favours windows that are too small.
_AREA_POWER = 0.15
_GROWTH = 0.06


def salient_windows(image: ArrayLike, n_windows: int = 100) -> np.ndarray:
    """Find the windows that the rest of an image cannot cheaply compose.

    Parameters
    ----------
    image : array-like of shape (height, width) or (height, width, channels)
    n_windows : int, default=100
        The most to return.

    Returns
    -------
    ndarray of shape (n_windows, 5)
        Rows of ``x1 y1 x2 y2 saliency``, the most salient first. Saliency is from 0 to 1:
        the `composition_costs`, less for small windows and for those that overlap better ones.
    """
    check_counts(n_windows=n_windows)
    segments = segment(image)
    height, width = segments.labels.shape
    groups = _plausible_groups(segments)
    boxes = np.vstack([groups, sliding_windows(width, height)])
    size_reward = (box_area(boxes) / (width * height)) ** _AREA_POWER
    scores = (composition_costs(segments, boxes) + 1e-6) * size_reward  # 0 is for the dropped
    scores[len(groups) :] *= _SLIDING_WEIGHT
    edges = np.ascontiguousarray(boxes.T, dtype=np.float32)
    kept, saliency = _pick(edges, scores.astype(np.float32), min(int(n_windows), len(boxes)))
    kept, saliency = kept[saliency > 0], saliency[saliency > 0]
    shares = in_shares(grow(boxes[kept], _GROWTH), (width, height)).clip(0, 1)
    return np.column_stack([in_pixels(shares, np.shape(image)[1::-1]), saliency])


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
def _pick(edges: np.ndarray, scores: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Take the best window, lower the scores of those that overlap it, and repeat."""
    zero, one = np.float32(0), np.float32(1)
    picked, saliency = np.empty(limit, np.int64), np.empty(limit)
    for turn in range(limit):
        best = argmax(scores)
        picked[turn], saliency[turn] = best, scores[best]
        box = edges[0, best], edges[1, best], edges[2, best], edges[3, best]
        for i in range(len(scores)):
            shared, summed = areas_with(edges, i, box)
            overlap = shared / (summed - shared)
            square = overlap * overlap
            scores[i] *= zero if overlap > _MAX_OVERLAP else one - _CROWDING * square * square
    return picked, saliency
