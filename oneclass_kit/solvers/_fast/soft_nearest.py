"""The soft minimum of each row's squared distances to some weighted points."""

import numpy as np

from ..._jit import fast_exp, jit
from ..._parallel import parallel_map
from .euclidean import Euclidean

_BLOCK = 2**16  # distances worked on at once, which stay in the processor's cache
_ROWS_A_TASK = 8192


def soft_nearest(
    rows: np.ndarray, points: np.ndarray, weights: np.ndarray, sigma2: float, same: float
) -> np.ndarray:
    """Return -σ² log Σⱼ weightsⱼ exp(-|row - pointsⱼ|²/σ²) for each row; the weights sum to 1.

    If the nearest point is within `same`, it is taken for the row itself, and left out.
    """
    to_points, height = Euclidean(points), max(64, _BLOCK // len(points))

    def measure(first: int) -> np.ndarray:
        some = rows[first : first + _ROWS_A_TASK]
        blocks = (some[top : top + height] for top in range(0, len(some), height))
        distances = (to_points.from_rows(block)(slice(None)) for block in blocks)
        return np.concatenate([_soft_minimum(D, weights, sigma2, same) for D in distances])

    tasks = range(0, len(rows), _ROWS_A_TASK)
    return np.concatenate(parallel_map(measure, tasks, description="Scoring"))


@jit(inline="always")
def _least(distances: np.ndarray) -> float:
    """Floats that are not negative sort like their bits, and an integer minimum vectorises."""
    bits = distances.view(np.int64)
    least = bits[0]
    for j in range(len(bits)):
        least = min(least, bits[j])
    return np.int64(least).view(np.float64)


@jit(fastmath=True)
def _soft_minimum(D: np.ndarray, weights: np.ndarray, sigma2: float, same: float) -> np.ndarray:
    out = np.empty(len(D))
    for i in range(len(D)):
        row, least, voting = D[i], _least(D[i]), 1.0
        if least <= same and len(row) > 1:
            own = np.argmin(row)
            row[own], voting = 1e300, 1 - weights[own]
            least = _least(row)
        total = 0.0
        for j in range(len(row)):
            total += weights[j] * fast_exp(np.float32(max((least - row[j]) / sigma2, -80.0)))
        out[i] = max(least - sigma2 * np.log(total / voting), 0.0)
    return out
