"""Saliency by composition: how dear it is to rebuild a window from the rest of its image.

After Feng, Wei, Tao, Zhang and Sun, "Salient Object Detection by Composition", 2011.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..._jit import jit
from .segments import Segments

GRID = 3  # windows' edges are rounded to this many pixels of the segmented copy


def composition_costs(segments: Segments, boxes: ArrayLike) -> np.ndarray:
    """Measure the cost per pixel of composing each window from what lies outside it.

    A segment's outside part supplies its inside part for free. What is still needed is filled,
    outermost segment first, from the cheapest outside area that is unused.

    Parameters
    ----------
    segments : Segments
    boxes : array-like of shape (n, 4)
        In the pixels of ``segments.labels``. Edges are rounded to multiples of 3.

    Returns
    -------
    ndarray of shape (n,), from 0 to 1
    """
    boxes = np.atleast_2d(np.asarray(boxes, dtype=float))
    if boxes.shape[1:] != (4,) or not (boxes[:, :2] <= boxes[:, 2:]).all():
        raise ValueError("Give boxes as rows of x1 y1 x2 y2, with x1 <= x2 and y1 <= y2.")
    integral = _integral_areas(segments.labels, len(segments))
    last_corner = np.tile(integral.shape[1::-1], 2) - 1
    corners = np.rint(boxes / GRID).clip(0, last_corner).astype(np.int64, order="C")
    centres = (segments.boxes[:, :2] + segments.boxes[:, 2:]) / (2 * GRID)
    costs = segments.costs()
    cheapest_first = np.argsort(costs, axis=1, kind="stable")
    return _compose(corners, integral, segments.supplies(), centres, costs, cheapest_first)


@jit
def _integral_areas(labels: np.ndarray, n_segments: int) -> np.ndarray:
    """Count each segment's pixels above and to the left of every grid point."""
    height, width = labels.shape
    shape = (-(-height // GRID) + 1, -(-width // GRID) + 1, n_segments)
    integral = np.zeros(shape, np.int32)
    for y in range(height):
        for x in range(width):
            integral[y // GRID + 1, x // GRID + 1, labels[y, x]] += 1
    for y in range(1, shape[0]):
        for x in range(1, shape[1]):
            here, left = integral[y, x], integral[y, x - 1]
            above, diagonal = integral[y - 1, x], integral[y - 1, x - 1]
            for p in range(n_segments):
                here[p] += left[p] + above[p] - diagonal[p]
    return integral


@jit
def _compose(
    corners: np.ndarray,
    integral: np.ndarray,
    supplies: np.ndarray,
    centres: np.ndarray,
    costs: np.ndarray,
    cheapest_first: np.ndarray,
) -> np.ndarray:
    n_segments = len(supplies)
    scores = np.zeros(len(corners))
    spare = np.empty(n_segments)  # area outside minus area inside: negative where some is needed
    queue, distances = np.empty(n_segments, np.int64), np.empty(n_segments)
    for w in range(len(corners)):
        x1, y1, x2, y2 = corners[w, 0], corners[w, 1], corners[w, 2], corners[w, 3]
        a, b, c, d = integral[y2, x2], integral[y1, x2], integral[y2, x1], integral[y1, x1]
        area = 0
        for p in range(n_segments):
            inside = a[p] - b[p] - c[p] + d[p]
            spare[p] = supplies[p] - 2 * inside
            area += inside

        # Queue the segments in need, outermost first, by insertion.
        n_queued = 0
        for p in range(n_segments):
            if spare[p] < 0:
                dx, dy = centres[p, 0] - (x1 + x2) / 2, centres[p, 1] - (y1 + y2) / 2
                distance, at = dx * dx + dy * dy, n_queued
                while at > 0 and distances[at - 1] < distance:
                    queue[at], distances[at] = queue[at - 1], distances[at - 1]
                    at -= 1
                queue[at], distances[at] = p, distance
                n_queued += 1

        cost = 0.0
        for p in queue[:n_queued]:
            needed = -spare[p]
            for q in cheapest_first[p]:
                if spare[q] > 0:
                    taken = min(needed, spare[q])
                    cost += taken * costs[p, q]
                    spare[q] -= taken
                    needed -= taken
                    if needed == 0:
                        break
            cost += needed  # what the outside cannot supply costs the most, 1 a pixel
        scores[w] = cost / max(area, 1)
    return scores
