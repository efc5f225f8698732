"""Growing a part to the whole object: the rectangle on which the aligned images agree."""

from dataclasses import dataclass, replace

import numpy as np

from ...._boxes import in_shares
from ...._jit import jit
from .alignment import Alignments, align, unit_length
from .photo import Photo, grid_shape
from .pyramid import Pyramid
from .whitening import Whitener

TEMPLATE_CELLS = 56
MEMBERS = 0.6  # the share of images, the clearest first, that shape the template


SPILL = 0.3  # of a cell: how far an edge's votes reach beyond it
WHOLE = np.array([0.0, 0.0, 1.0, 1.0])
OUTWARD = np.array([-1, -1, 1, 1])


@dataclass(frozen=True)
class Members:
    """The images that show one guess most clearly, and its window in each."""

    photos: list[Photo]
    whitener: Whitener
    boxes: np.ndarray
    mirrored: np.ndarray

    def moved(self, part: np.ndarray) -> "Members":
        """Move every window to the same part of itself."""
        return replace(self, boxes=place(part, self.boxes, self.mirrored))

    def shape(self, n_cells: float) -> tuple[int, int]:
        """Return a grid of about `n_cells` that suits the windows."""
        width, height = (self.boxes[:, 2:] - self.boxes[:, :2]).T
        return grid_shape(n_cells, float(np.median(width / height)))

    def cells(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return the windows as (images, rows, columns, channels)."""
        views = zip(self.photos, self.boxes[:, None], self.mirrored[:, None], strict=True)
        return np.concatenate(
            [photo.cells(self.whitener, box, side, shape) for photo, box, side in views]
        )

    def agreement_around(self, shape: tuple[int, ...], reach: int) -> np.ndarray:
        """Map the agreement up to `reach` cells beyond the windows; within them it averages 1."""
        context = self.moved(WHOLE + in_shares(OUTWARD * reach, shape[::-1]))
        agreed = agreement(context.cells((shape[0] + 2 * reach, shape[1] + 2 * reach)))
        return agreed / max(agreed[reach:-reach, reach:-reach].mean(), 1e-6)

    def outline(self) -> np.ndarray:
        """Return the part of the windows that the object fills: the median of nine estimates."""
        estimates = []
        for shape in map(self.shape, (150, 300, 600)):
            reach = max(shape) // 3
            agreed = self.agreement_around(shape, reach)
            # A line that runs on past both sides, such as the ground, is not the object's.
            lines = _passing_through(agreed, reach)[:, None] + _passing_through(agreed.T, reach)
            for bar in (0.15, 0.2, 0.27):
                cells = np.array(best_rectangle(np.minimum(agreed, 1) - lines - bar)) - reach
                estimates.append(in_shares(cells - SPILL * OUTWARD, shape[::-1]))
        return np.median(estimates, axis=0)


def _passing_through(agreed: np.ndarray, reach: int) -> np.ndarray:
    """Return each row's agreement a little outside the window, on the weaker of its two sides."""
    outside = slice(reach - 1 - reach // 2, reach - 1)
    left, right = agreed[:, outside].mean(axis=1), agreed[:, ::-1][:, outside].mean(axis=1)
    return np.minimum(left, right).clip(0)


def clearest(
    photos: list[Photo], whitener: Whitener, guess: Alignments
) -> tuple[np.ndarray, Members]:
    """Return the weights that pick one guess's members, and those members."""
    weights = guess.weights(max(round(MEMBERS * len(photos)), 3))
    chosen = np.flatnonzero(weights[0])
    boxes = guess.boxes[0, chosen].astype(float)
    return weights, Members([photos[i] for i in chosen], whitener, boxes, guess.mirrored[0, chosen])


def reframe(
    photos: list[Photo], pyramids: list[Pyramid], guess: Alignments, bar: float, n_jobs: int | None
) -> Alignments:
    """Move one guess's window to where its images agree, and align them again.

    A cell belongs if it has `bar` times the mean agreement within the present window.
    """
    weights, members = clearest(photos, pyramids[0].whitener, guess)
    shape = guess.cells.shape[2:4]
    gain = np.minimum(members.agreement_around(shape, max(shape)), 1) - bar
    members = members.moved(in_shares(np.array(best_rectangle(gain)) - max(shape), shape[::-1]))
    windows = unit_length(members.cells(members.shape(TEMPLATE_CELLS)))
    cells = np.zeros((1, len(photos), *windows.shape[1:]), np.float32)
    cells[weights > 0] = windows
    guess = align(pyramids, cells, weights, n_jobs)
    return align(pyramids, guess.cells, guess.weights(len(windows)), n_jobs)


def place(part: np.ndarray, boxes: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """Return the same part of each box; the part ``0 0 1 1`` is the box itself."""
    turned = np.array([1 - part[2], part[1], 1 - part[0], part[3]])
    parts = np.where(mirrored[:, None], turned, part)
    return np.tile(boxes[:, :2], 2) + parts * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def agreement(cells: np.ndarray) -> np.ndarray:
    """Return, for each cell of (images, rows, columns, channels), its mean product over pairs."""
    pairs = np.square(cells.sum(axis=0)).sum(axis=-1) - np.square(cells).sum(axis=(0, -1))
    return pairs / (len(cells) * (len(cells) - 1))


@jit
def best_rectangle(gain: np.ndarray) -> tuple[int, int, int, int]:
    """Return ``x1 y1 x2 y2`` of the rectangle with the largest sum (Kadane's algorithm)."""
    best, found = 0.0, (0, 0, gain.shape[1], gain.shape[0])
    for top in range(len(gain)):
        column_sums = np.zeros(gain.shape[1])
        for bottom in range(top, len(gain)):
            total, left = 0.0, 0
            for right in range(gain.shape[1]):
                column_sums[right] += gain[bottom, right]
                if total <= 0:
                    total, left = 0.0, right
                total += column_sums[right]
                if total > best:
                    best, found = total, (left, top, right + 1, bottom + 1)
    return found
