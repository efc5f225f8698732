"""The soft minimum of each row's squared distances to some weighted points."""

import numpy as np

from ..._jit import F32, fast_exp, jit
from ..._parallel import parallel_map
from .euclidean import Euclidean

_BLOCK = 2**15  # distances worked on at once, which stay in the processor's cache
_ROWS_A_TASK = 8192


def soft_nearest(
    rows: np.ndarray, points: np.ndarray, weights: np.ndarray, sigma2: float, same: float
) -> np.ndarray:
    """Return `soft_minimum` of the squared distances from each row to the points."""
    to_points, height = Euclidean(points), max(64, _BLOCK // len(points))

    def measure(first: int) -> np.ndarray:
        blocks = to_points.by_rows(rows[first : first + _ROWS_A_TASK], height)
        return np.concatenate([soft_minimum(D, weights, sigma2, same) for D in blocks])

    tasks = range(0, len(rows), _ROWS_A_TASK)
    return np.concatenate(parallel_map(measure, tasks, description="Scoring"))


@jit(fastmath=True)
def soft_minimum(D: np.ndarray, weights: np.ndarray, sigma2: float, same: float) -> np.ndarray:
    """Return -σ² log Σⱼ weightsⱼ exp(-Dᵢⱼ/σ²) for each row i; the weights sum to 1.

    If the nearest point is within `same`, it is taken for the row itself, and left out. That
    overwrites its entry of `D`.
    """
    out, powers, shares = np.empty(len(D)), np.empty(D.shape[1], F32), weights.astype(F32)
    for i in range(len(D)):
        row, least, voting = D[i], _least(D[i]), 1.0
        if least <= same and len(row) > 1:
            own = np.argmin(row)
            row[own], voting = 1e300, 1 - weights[own]
            least = _least(row)
        for j in range(len(row)):  # apart, so that the next loop is all in single precision
            powers[j] = max((least - row[j]) / sigma2, -60.0)
        total = F32(0)
        for j in range(len(row)):
            total += shares[j] * fast_exp(powers[j])
        out[i] = max(least - sigma2 * np.log(total / voting), 0.0)
    return out


@jit(inline="always")
def _least(distances: np.ndarray) -> float:
    """Floats that are not negative sort like their bits, and an integer minimum vectorises."""
    bits = distances.view(np.int64)
    least = bits[0]
    for j in range(len(bits)):
        least = min(least, bits[j])
    return np.int64(least).view(np.float64)
