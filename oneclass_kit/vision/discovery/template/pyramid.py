"""Every window of one photograph, and how well each matches a template."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...._boxes import areas_with
from ...._jit import argmax, jit
from .photo import Photo
from .whitening import Whitener

FEWEST_CELLS = 24  # in the coarsest level
QUIET = 0.15  # energy added to each cell, so that a nearly blank window matches nothing well
SIZE_PRIOR = 0.012  # small windows are many, so one of them matches by chance: handicap them
RIVAL_OVERLAP = 0.25


class Windows(NamedTuple):
    """All windows of one shape, indexed by their top left cell."""

    boxes: np.ndarray  # (4, n)
    gain: np.ndarray  # 1 / length of the window's vector; 0 where it would overrun its level
    handicap: np.ndarray


class Pyramid:
    """Whitened cells at every scale, each level in a ring of blank cells, in one long list."""

    def __init__(
        self,
        photo: Photo,
        whitener: Whitener,
        most_cells: float,
        levels_per_octave: int,
        stretch: float = 1.0,
    ) -> None:
        n_levels = int(np.log2(most_cells / FEWEST_CELLS) / 2 * levels_per_octave) + 1
        counts = most_cells / 4 ** (np.arange(n_levels) / levels_per_octave)
        grids = np.array(list(dict.fromkeys(photo.grid(count, stretch) for count in counts)))
        sizes = (grids + 2).prod(axis=1)
        self.whitener, self.frame = whitener, photo.frame
        self.levels = np.column_stack([sizes.cumsum() - sizes, grids + 2])  # first cell, rows, cols
        self.cells = np.zeros((sizes.sum(), len(whitener.signs)), np.float32)
        self._energy = np.ones(len(self.cells), np.float32)  # the ring counts as unmatched texture
        for first, rows, columns in self.levels:
            level = slice(first, first + rows * columns)
            cells = whitener(photo.hog(photo.frame[None], (rows - 2, columns - 2))[0])
            self.cells[level].reshape(rows, columns, -1)[1:-1, 1:-1] = cells
            energy = np.einsum("ijk,ijk->ij", cells, cells) + QUIET
            self._energy[level].reshape(rows, columns)[1:-1, 1:-1] = energy
        self._windows: dict[tuple[int, ...], Windows] = {}

    def windows(self, shape: tuple[int, ...]) -> Windows:
        """Return all windows of rows x columns cells."""
        if shape not in self._windows:
            self._windows[shape] = Windows(
                *_list_windows(self._energy, self.levels, self.frame, *shape)
            )
        return self._windows[shape]

    def cut(self, shape: tuple[int, ...], index: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
        """Return windows as (n, rows, columns, channels), about one long, mirrored where asked."""
        width = self.levels[np.searchsorted(self.levels[:, 0], index, side="right") - 1, 2]
        r, c = np.indices(shape)
        cells = self.cells.take(index[:, None, None] + r * width[:, None, None] + c, 0, mode="clip")
        cells *= self.windows(shape).gain[index, None, None, None]
        cells[mirrored] = self.whitener.mirror(cells[mirrored])
        return cells

    def scores(self, templates: np.ndarray, mirror: bool = True) -> Iterator[np.ndarray]:
        """Correlate templates with all windows; yield batches of (templates, sides, windows)."""
        _, rows, columns, channels = templates.shape
        windows = self.windows((rows, columns))
        # A strip is one row of a window. One product matches all strips to all template rows.
        strips = sliding_window_view(self.cells.ravel(), columns * channels)[::channels].copy()
        sides = np.stack([templates, self.whitener.mirror(templates)][: 1 + mirror], axis=1)
        for first in range(0, len(sides), 16):
            batch = sides[first : first + 16]
            by_row = batch.reshape(-1, columns * channels) @ strips.T
            total = _sum_rows(by_row, rows, self.levels, windows.gain, windows.handicap)
            yield total.reshape(len(batch), 1 + mirror, -1)

    def best(self, templates: np.ndarray, mirror: bool = True) -> np.ndarray:
        """Return each template's best window, its side, its score, and the best score elsewhere."""
        boxes = self.windows(templates.shape[1:3]).boxes
        return np.vstack([_best(batch, boxes) for batch in self.scores(templates, mirror)]).T


@jit
def _list_windows(
    energy: np.ndarray, levels: np.ndarray, frame: np.ndarray, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    boxes = np.empty((4, len(energy)), np.float32)
    for side in range(4):
        boxes[side] = frame[side]  # what a match falls back on if no window fits
    gain, handicap = np.zeros(len(energy), np.float32), np.ones(len(energy), np.float32)
    for level in range(len(levels)):
        first, height, width = levels[level, 0], levels[level, 1], levels[level, 2]
        dx, dy = (frame[2] - frame[0]) / (width - 2), (frame[3] - frame[1]) / (height - 2)
        prior = SIZE_PRIOR * np.log(height * width / (rows * columns))
        for r in range(height - rows + 1):
            for c in range(width - columns + 1):
                i, total = first + r * width + c, np.float32(0)
                for k in range(rows):
                    for j in range(columns):
                        total += energy[np.uintp(i + k * width + j)]
                gain[i], handicap[i] = 1 / np.sqrt(total), prior
                x, y = frame[0] + (c - 1) * dx, frame[1] + (r - 1) * dy
                boxes[0, i], boxes[1, i] = x, y
                boxes[2, i], boxes[3, i] = x + columns * dx, y + rows * dy
    return boxes, gain, handicap


@jit
def _sum_rows(
    by_row: np.ndarray, rows: int, levels: np.ndarray, gain: np.ndarray, handicap: np.ndarray
) -> np.ndarray:
    total = np.zeros((len(by_row) // rows, len(gain)), np.float32)
    for t in range(len(total)):
        for level in range(len(levels)):
            first, height, width = levels[level, 0], levels[level, 1], levels[level, 2]
            out = total[t, first:]
            for r in range(rows):
                strip = by_row[t * rows + r, first + r * width :]
                for i in range(min((height - rows + 1) * width, len(strip))):
                    out[i] += strip[i]
        for i in range(len(gain)):
            total[t, i] = total[t, i] * gain[i] - handicap[i]
    return total


@jit
def _best(scores: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    found = np.empty((len(scores), 4))
    limit = np.float32(RIVAL_OVERLAP / (1 + RIVAL_OVERLAP))  # spares a division for each window
    elsewhere = np.empty(boxes.shape[1], np.float32)
    for t in range(len(scores)):
        plain, mirrored = scores[t, 0], scores[t, -1]
        for i in range(len(elsewhere)):
            elsewhere[i] = max(plain[i], mirrored[i])
        b = argmax(elsewhere)
        found[t, 0], found[t, 1], found[t, 2] = b, mirrored[b] > plain[b], elsewhere[b]
        box = boxes[0, b], boxes[1, b], boxes[2, b], boxes[3, b]
        for i in range(len(elsewhere)):
            shared, summed = areas_with(boxes, i, box)
            elsewhere[i] -= np.float32(shared > limit * summed)
        found[t, 3] = max(elsewhere[argmax(elsewhere)], 0)
    return found
