"""Saliency by composition: how dear it is to rebuild a window from the rest of its image.

After Feng, Wei, Tao, Zhang and Sun, "Salient Object Detection by Composition", 2011.
"""

import numpy as np

from .._jit import jit
from .segments import Segments

GRID = 3  # windows' edges are rounded to this many pixels of the segmented copy


class Composition:
    """Tables of one segmented image, from which any window is scored in microseconds."""

    def __init__(self, segments: Segments, border=4.0) -> None:
        self._costs = segments.costs()
        self._cheapest_first = np.argsort(self._costs, axis=1, kind="stable")
        self._centres = (segments.boxes[:, :2] + segments.boxes[:, 2:]) / (2 * GRID)
        # Background continues beyond the frame, so a segment on the border has more to give.
        self._supplies = segments.areas + border * segments.labels.size * segments.border_shares()
        self._integral = _integral_areas(segments.labels, len(segments))

    def scores(self, boxes: np.ndarray) -> np.ndarray:
        """Return the cost per pixel, from 0 to 1, of composing each window."""
        corners = np.ceil(np.asarray(boxes) / GRID - 0.5).astype(np.int64)
        corners = np.clip(corners, 0, np.tile(self._integral.shape[1::-1], 2) - 1)
        tables = self._integral, self._supplies, self._centres, self._costs, self._cheapest_first
        return _compose(np.ascontiguousarray(corners), *tables)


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
