"""Whitening HoG cells, so that a match rests on what is rare in these images."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....models.whitening import principal_axes, whitening_matrix
from ...features.hog import N_CHANNELS, mirror_cells

N_KEPT = 12  # channels
RIDGE = 0.05  # of the mean variance


@dataclass(frozen=True)
class Whitener:
    """Removes from each cell what its channels share and what its neighbours predict.

    It is a 3x3 filter, so a window of any shape cut from the result is already whitened.
    """

    projection: np.ndarray  # (31, kept)
    taps: np.ndarray  # (9, kept, kept)
    signs: np.ndarray  # (kept,): what a mirror does to each channel

    @classmethod
    def fit(cls, maps: list[np.ndarray]) -> "Whitener":
        """Learn from HoG maps of the images themselves, and from their mirror images."""
        cells = np.vstack([cells.reshape(-1, N_CHANNELS) for cells in maps]).astype(float)
        mirror = mirror_cells(np.eye(N_CHANNELS)[:, None])[:, 0]
        mean = cells.mean(axis=0) @ (np.eye(N_CHANNELS) + mirror)
        # Projecting the mean out, unlike subtracting it, leaves a blank cell at zero.
        centring = np.eye(N_CHANNELS) - np.outer(mean, mean) / (mean @ mean)
        axes = principal_axes(np.vstack([cells @ centring, cells @ centring @ mirror]), N_KEPT)[1].T
        projection = (centring @ axes).astype(np.float32)
        signs = np.sign(np.diag(axes.T @ mirror @ axes)).astype(np.float32)

        blocks = np.vstack([_blocks(cells @ projection) for cells in maps])
        mirrored = (blocks.reshape(-1, 3, 3, N_KEPT)[:, :, ::-1] * signs).reshape(blocks.shape)
        whitening = whitening_matrix(np.vstack([blocks, mirrored]), RIDGE)
        taps = whitening[:, 4 * N_KEPT : 5 * N_KEPT] / np.sqrt(N_KEPT)  # the centre cell's output
        return cls(projection, taps.reshape(9, N_KEPT, N_KEPT).astype(np.float32), signs)

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """Whiten (..., rows, columns, 31) maps. A typical cell comes out about one long."""
        reduced = (cells.reshape(-1, N_CHANNELS) @ self.projection).reshape(*cells.shape[:-1], -1)
        return (_blocks(reduced) @ self.taps.reshape(-1, len(self.signs))).reshape(reduced.shape)

    def mirror(self, cells: np.ndarray) -> np.ndarray:
        """Mirror whitened cells of shape (..., rows, columns, kept)."""
        return cells[..., ::-1, :] * self.signs


def _blocks(cells: np.ndarray) -> np.ndarray:
    """Return each cell's 3x3 neighbourhood as a row, repeating the map's edge."""
    rows, columns, channels = cells.shape[-3:]
    flat = cells.reshape(-1, rows * columns, channels)
    return flat.take(_neighbours(rows, columns), axis=1).reshape(-1, 9 * channels)


@lru_cache(256)
def _neighbours(rows: int, columns: int) -> np.ndarray:
    index = np.pad(np.arange(rows * columns).reshape(rows, columns), 1, mode="edge")
    return sliding_window_view(index, (3, 3)).ravel()
