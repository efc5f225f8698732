"""Kernels, seen as squared distances in feature space: D(x, y) = k(x,x) + k(y,y) - 2 k(x,y).

A sphere depends on distances alone. Working with them treats all kernels alike, and keeps the
digits that a wide kernel, nearly 1 everywhere, would lose.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from .._jit import jit
from .chi2 import chi2_between

__all__ = ["Distances"]

KERNELS = ("rbf", "chi2", "linear", "precomputed")
KERNELS_WITH_WIDTH = ("rbf", "chi2")
MAX_KEPT = 4000  # samples whose distance matrix may be held whole: 128 MB
_BLOCK = 2**17  # entries worked on at once, which stay in the processor's cache


class Distances:
    """The distances among samples before σ² applies: χ², or else squared Euclidean.

    Parameters
    ----------
    X : ndarray of shape (n, n_features), or a kernel matrix of shape (n, n)
        Finite floats.
    kernel : {"rbf", "chi2", "linear", "precomputed"}
    keep : bool
        Compute the matrix once and keep it, if there are at most 4,000 samples.
    """

    def __init__(self, X: np.ndarray, kernel: str, keep: bool = False) -> None:
        self.X, self.kernel = X, kernel
        self.matrix: np.ndarray | None = None
        if keep and len(X) <= MAX_KEPT:
            self.matrix = self.among(np.arange(len(X)))

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def typical(self) -> float:
        """The median distance between two different samples, from a fixed draw of them."""
        distances = self.among(self.spread_out(128))
        return float(np.median(distances[distances > 0])) if distances.any() else 1.0

    def spread_out(self, count: int) -> np.ndarray:
        """Pick up to `count` samples, always the same, and blind to any period in their order."""
        return np.sort(np.argsort(np.arange(len(self)) * 0.6180339887 % 1)[:count])

    def among(self, samples: np.ndarray) -> np.ndarray:
        """Return a new square matrix of the distances among `samples`."""
        if self.matrix is not None or self.kernel == "precomputed":
            return self._look_up(samples, samples)
        points = self.X[samples]
        return chi2_between(points, points) if self.kernel == "chi2" else _Euclidean(points)(points)

    def weighted_sums(
        self, samples: np.ndarray, weights: np.ndarray, sigma2: float | None
    ) -> np.ndarray:
        """Return Σⱼ weightsⱼ D(xᵢ, xⱼ) for every sample i, with j running over `samples`."""
        if self.matrix is None and self.kernel != "precomputed":
            return weighted_sums(self.X, self.X[samples], weights, self.kernel, sigma2)
        sums = np.zeros(len(self))
        step = max(1, _BLOCK // len(self))
        for start in range(0, len(samples), step):
            part = slice(start, start + step)
            sums += weights[part] @ in_feature_space(self._look_up(samples[part]), sigma2)
        return sums

    def _look_up(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        stored = self.X if self.matrix is None else self.matrix
        block = stored[rows] if columns is None else stored[np.ix_(rows, columns)]
        if self.matrix is not None:
            return block
        diagonal = self.X.diagonal()
        across = diagonal if columns is None else diagonal[columns]
        return np.maximum((diagonal[rows, None] - block) + (across - block), 0)


def in_feature_space(
    distances: np.ndarray, sigma2: float | None, out: np.ndarray | None = None
) -> np.ndarray:
    """Turn distances d into 2 - 2 exp(-d/σ²), in place unless `out` is given.

    Without a σ² the samples are their own features, and `distances` is returned.
    """
    if sigma2 is None:
        return distances
    out = distances if out is None else out
    _saturate(distances.reshape(-1), 1 / sigma2, out.reshape(-1))
    return out


def weighted_sums(
    Z: np.ndarray, points: np.ndarray, weights: np.ndarray, kernel: str, sigma2: float | None
) -> np.ndarray:
    """Return Σⱼ weightsⱼ D(z, pointsⱼ) for each row z of `Z`, a block at a time."""
    blocks = distance_blocks(Z, points, kernel)
    return np.concatenate([in_feature_space(block, sigma2) @ weights for block in blocks])


def distance_blocks(Z: np.ndarray, points: np.ndarray, kernel: str) -> Iterator[np.ndarray]:
    """Yield the distances from a few rows of `Z` at a time to all of `points`."""
    to_points = partial(_chi2_to, points) if kernel == "chi2" else _Euclidean(points)
    step = max(256 if kernel == "chi2" else 32, _BLOCK // len(points))
    for start in range(0, len(Z), step):
        yield to_points(Z[start : start + step])


def _chi2_to(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(chi2_between(points, rows).T)


class _Euclidean:
    """Squared distances to fixed points, by one matrix product."""

    def __init__(self, points: np.ndarray) -> None:
        # Far from the origin, |x|² + |y|² - 2 x·y would cancel.
        few = points[:: len(points) // 16 + 1]
        self.origin = np.sort(few, axis=0)[len(few) // 2]
        self.points = points - self.origin
        self.norms = np.einsum("ij,ij->i", self.points, self.points)
        self.transposed = np.ascontiguousarray(self.points.T)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - self.origin
        block = rows @ self.transposed
        _products_to_distances(block, rows, self.points, self.norms)
        return block


@jit
def _products_to_distances(
    block: np.ndarray, rows: np.ndarray, points: np.ndarray, norms: np.ndarray
) -> None:
    for i in range(len(rows)):
        norm = 0.0
        for k in range(rows.shape[1]):
            norm += rows[i, k] ** 2
        n_close = 0
        for j in range(len(points)):
            block[i, j] = norm + norms[j] - 2 * block[i, j]
            n_close += block[i, j] < 1e-5 * norm
        for j in range(len(points) if n_close else 0):
            if block[i, j] < 1e-5 * norm:  # the subtraction lost digits
                exact = 0.0
                for k in range(rows.shape[1]):
                    exact += (rows[i, k] - points[j, k]) ** 2
                block[i, j] = exact


@jit(fastmath={"contract"})
def _saturate(distances: np.ndarray, rate: float, out: np.ndarray) -> None:
    """Compute -2 expm1(-rate * d) to 14 digits, in a form that compiles to vector instructions."""
    for i in range(len(out)):
        out[i] = max(-rate * distances[i], -40.0)
    for i in range(len(out)):
        x = out[i] / 256
        y = x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
        for _ in range(8):
            y *= y + 2  # expm1(2x) from expm1(x)
        out[i] = -2 * y
