"""Rough l1 fits of many rows at once, by matrix products in single precision.

This is the iteration of `ADMM` with the subspace fixed. It cannot finish the job, but it tells
the simplex method where to start. Q has orthonormal rows throughout.
"""

import numpy as np

from ..._jit import jit

_RELAXATION = np.float32(1.8)
_BOUND = np.float32(0.25)  # on the multiplier, in units of a row's mean least-squares residual


def starting_points(Q: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return rough coefficients for each row, and the columns that it seems to fit exactly."""
    rank = len(Q)
    if rank < 5 or len(X) < 4:  # so little work that the simplex method is faster alone
        return _least_squares(Q, X), np.empty((len(X), 0), np.int64)
    coef, misfit = _rough_fit(Q, X, min(rank + 3, 40))
    misfit = np.abs(misfit)
    misfit[:, ~Q.any(axis=0)] = np.inf
    closest = np.argpartition(misfit, rank - 1, axis=1)[:, :rank]
    order = np.take_along_axis(misfit, closest, axis=1).argsort(axis=1)
    return coef, np.take_along_axis(closest, order, axis=1).astype(np.int64, order="C")


def _least_squares(Q: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return the coordinates of each row's projection, with missing entries taken as zero."""
    coef = X @ Q.T
    return np.nan_to_num(X) @ Q.T if np.isnan(coef).any() else coef


def _rough_fit(Q: np.ndarray, X: np.ndarray, n_iter: int) -> tuple[np.ndarray, np.ndarray]:
    """Return coefficients, and ``S + U``: within `_BOUND` of zero where the fit is exact."""
    coef = _least_squares(Q, X)
    R, unit = _scaled_residuals(X, coef @ Q)
    basis = Q.astype(np.float32)
    W, L = np.zeros_like(R), np.zeros_like(R)
    for _ in range(n_iter):
        _advance(R, L, W)
        shift = L @ basis.T
        np.matmul(shift, basis, out=L)
    return coef + unit * shift, R - W


@jit
def _scaled_residuals(X: np.ndarray, fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the residuals with each row divided by its mean size, and those sizes."""
    R, unit = np.empty(X.shape, np.float32), np.empty((len(X), 1))
    for i in range(X.shape[0]):
        total = 1e-300
        for j in range(X.shape[1]):
            total += abs(X[i, j] - fit[i, j]) if X[i, j] == X[i, j] else 0.0
        unit[i, 0] = size = total / X.shape[1]
        for j in range(X.shape[1]):
            R[i, j] = (X[i, j] - fit[i, j]) / size
    return R, unit


@jit
def _advance(R: np.ndarray, L: np.ndarray, W: np.ndarray) -> None:
    """Update W from the fit L, and overwrite L with what is to be projected next."""
    for i in range(R.shape[0]):
        for j in range(R.shape[1]):
            r, w = R[i, j], W[i, j]
            w += _RELAXATION * (L[i, j] - w - _clip(r - w))
            u = _clip(r - w)
            W[i, j], L[i, j] = w, w + u + u


@jit
def _clip(value: np.float32) -> np.float32:
    return min(max(value, -_BOUND), _BOUND) if value == value else np.float32(0)
