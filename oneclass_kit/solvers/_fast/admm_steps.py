"""The passes of `ADMM` over every entry, each fused into one loop."""

import numpy as np

from ..._jit import jit

_RELAXATION = 1.6


@jit
def _clip(value: float, bound: float) -> float:
    """Clip to ``[-bound, bound]``. A missing value gives zero."""
    return min(max(value, -bound), bound) if value == value else 0.0


@jit
def advance(X: np.ndarray, L: np.ndarray, W: np.ndarray, bound: float, rescale: float) -> None:
    """Update S and U from L, multiply U by `rescale`, and overwrite L with ``X - S + U``."""
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            x, w = X[i, j], W[i, j]
            w += _RELAXATION * (L[i, j] - w - _clip(x - w, bound))
            u = _clip(x - w, bound)
            W[i, j] = w + (1 - rescale) * u
            L[i, j] = w + (1 + rescale) * u


@jit
def measure(
    X: np.ndarray, L: np.ndarray, W: np.ndarray, bound: float, mu: float, Y: np.ndarray
) -> tuple[float, float, float, float]:
    """Write the multiplier to Y, and return the sums that make up the duality gap."""
    l1 = capped_l1 = slack = y_dot_l = 0.0
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            error = X[i, j] - L[i, j] if X[i, j] == X[i, j] else 0.0
            u = _clip(_clip(X[i, j] - W[i, j], bound) + error, bound)
            Y[i, j] = mu * u
            l1 += abs(error)
            capped_l1 += min(abs(error), 1.0)
            slack += abs(error) * (bound - (u if error > 0 else -u))
            y_dot_l += u * L[i, j]
    return l1, capped_l1, mu * slack, mu * y_dot_l


@jit
def finish(
    X: np.ndarray, L: np.ndarray, W: np.ndarray, bound: float, negligible: float, unit: float
) -> None:
    """Overwrite W with ``X - L`` on the support of S, and put both parts in the data's unit."""
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            error = X[i, j] - L[i, j]
            clipped = abs(_clip(X[i, j] - W[i, j], bound) + error) > bound
            W[i, j] = unit * error if clipped or abs(error) > negligible else 0.0
            L[i, j] *= unit
