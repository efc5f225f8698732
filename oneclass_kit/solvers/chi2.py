"""The χ² distance between histograms.

Since (x - y)² / (x + y) = x + y - 4 / (1/x + 1/y), a pair costs one sum over the bins that the
first histogram fills. Sparse histograms are therefore cheap, with no second algorithm.
"""

import numpy as np
from numpy.typing import ArrayLike

from .._jit import jit
from .._parallel import in_threads
from ._rows import as_rows, require_non_negative

__all__ = ["chi2_distance"]

_TILE = 32  # histograms compared at once, in vector instructions
_EMPTY = 1e60  # stands for 1/0; a product of four is still finite
_BINS_PER_CALL = 500_000_000  # between two chances for Python to see an interrupt


def chi2_distance(X: ArrayLike, Y: ArrayLike | None = None) -> np.ndarray:
    """Compute χ²(x, y) = ½ Σₖ (xₖ - yₖ)² / (xₖ + yₖ) between rows, with 0/0 = 0.

    Parameters
    ----------
    X : array-like of shape (n, n_bins)
        Non-negative histograms. They are not normalised here.
    Y : array-like of shape (m, n_bins), optional
        By default `X`, which takes half the time.

    Returns
    -------
    ndarray of shape (n, m)
        Exactly 0 between equal rows, and at most 1 between rows that sum to 1.
    """
    first = as_rows(X, "X")
    second = first if Y is None else as_rows(Y, "Y")
    if first.shape[1] != second.shape[1]:
        raise ValueError(
            f"X has {first.shape[1]} bins and Y has {second.shape[1]}: use one codebook for both."
        )
    require_non_negative(first, "X")
    if Y is not None:
        require_non_negative(second, "Y")
    return chi2_between(first, second)


def chi2_between(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Compute `chi2_distance` for arrays that are already checked."""
    symmetric = X is Y
    sums_x = X.sum(axis=1)
    sums_y = sums_x if symmetric else Y.sum(axis=1)
    unit = max(sums_x.max(), sums_y.max()) or 1.0
    filled = _filled_bins(X, unit)
    out = np.empty((len(X), len(Y)))
    n_bins = len(filled[1]) + len(X)
    width = _TILE * int(np.clip(_BINS_PER_CALL // (n_bins * _TILE), 1, 8))

    def fill(part: int, n_parts: int) -> None:
        for first in range(
            start + part * _TILE, min(start + width * n_parts, len(Y)), _TILE * n_parts
        ):
            _fill_tile(X, Y, sums_x, sums_y, *filled, unit, first, symmetric, out)

    start = 0
    while start < len(Y):
        start += width * len(in_threads(fill, worthwhile=n_bins * len(Y) > 2e7))
    return out


@jit
def _filled_bins(X: np.ndarray, unit: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List each row's filled bins and their reciprocals, padded to a multiple of four."""
    n, n_bins = X.shape
    size = 4 * n
    for i in range(n):
        for k in range(n_bins):
            size += X[i, k] > 0
    starts = np.empty(n + 1, np.uint64)
    bins = np.empty(size, np.uint32)
    reciprocals = np.empty(size)
    end = starts[0] = 0
    for i in range(n):
        for k in range(n_bins):
            bins[end], reciprocals[end] = k, X[i, k]
            end += X[i, k] > 0
        while end % 4:
            bins[end], reciprocals[end] = 0, 0.0
            end += 1
        starts[i + 1] = end
    for p in range(end):
        reciprocals[p] = min(unit / reciprocals[p], _EMPTY)
    return starts, bins, reciprocals


@jit
def _fill_tile(
    X: np.ndarray,
    Y: np.ndarray,
    sums_x: np.ndarray,
    sums_y: np.ndarray,
    starts: np.ndarray,
    bins: np.ndarray,
    reciprocals: np.ndarray,
    unit: float,
    first: int,
    symmetric: bool,
    out: np.ndarray,
) -> None:
    """Fill the columns of `out` from `first` on, one tile wide."""
    width = min(_TILE, len(Y) - first)
    tile = np.empty((Y.shape[1], _TILE))
    for k in range(Y.shape[1]):
        for j in range(_TILE):
            tile[k, j] = Y[first + min(j, width - 1), k]
        for j in range(_TILE):
            tile[k, j] = min(unit / abs(tile[k, j]), _EMPTY)
    shared = np.empty(_TILE)
    for i in range(first if symmetric else 0, len(X)):
        shared[:] = 0.0
        for p in range(np.int64(starts[i]), np.int64(starts[i + 1]), 4):
            ka, kb, kc, kd = bins[p], bins[p + 1], bins[p + 2], bins[p + 3]
            ra, rb = reciprocals[p], reciprocals[p + 1]
            rc, rd = reciprocals[p + 2], reciprocals[p + 3]
            for j in range(tile.shape[1]):
                a, b, c, d = ra + tile[ka, j], rb + tile[kb, j], rc + tile[kc, j], rd + tile[kd, j]
                ab, cd = a * b, c * d
                shared[j] += ((a + b) * cd + (c + d) * ab) / (ab * cd)  # 1/a + 1/b + 1/c + 1/d
        for j in range(width):
            total = sums_x[i] + sums_y[first + j]
            distance = 0.5 * total - 2 * unit * shared[j]
            if distance < 1e-5 * total + 1e-40 * unit:  # the subtraction lost digits
                distance = _by_definition(X[i], Y[first + j])
            out[i, first + j] = distance
            if symmetric:
                out[first + j, i] = distance


@jit
def _by_definition(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for k in range(len(x)):
        total += (x[k] - y[k]) * ((x[k] - y[k]) / max(x[k] + y[k], 1e-300))
    return 0.5 * total
