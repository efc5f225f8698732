"""An image's most salient windows."""

from functools import lru_cache

import numpy as np

from .._jit import jit
from .composition import Composition
from .segments import segment

__all__ = ["salient_windows"]

_AREAS = np.geomspace(0.015, 0.5, 11)  # as shares of the image
_ASPECTS = np.geomspace(1 / 4, 2, 7)  # width over height
_STRIDE = 0.15  # as a share of the window's side
_MAX_OVERLAP = 0.6


def salient_windows(image: np.ndarray, n_windows: int = 100) -> np.ndarray:
    segments = segment(image)
    boxes = _sliding_windows(*segments.labels.shape)
    scores = Composition(segments, 1.0).scores(boxes)
    order = np.argsort(-scores, kind="stable")
    kept = order[_suppress(boxes[order], n_windows)]
    zoom = np.tile(np.divide(image.shape[1::-1], segments.labels.shape[::-1]), 2)
    return np.column_stack([boxes[kept] * zoom, scores[kept]])


@lru_cache(maxsize=8)
def _sliding_windows(height: int, width: int) -> np.ndarray:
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
