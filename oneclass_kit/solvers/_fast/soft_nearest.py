"""The soft minimum of each row's squared distances to some weighted points."""

import numpy as np

from ..._jit import F32, fast_exp, jit
from ..._parallel import parallel_map
from .euclidean import Euclidean

FEW_COLUMNS = 32  # up to here, differences in single precision beat a matrix product in double
_BLOCK = 2**15  # distances worked on at once, which stay in the processor's cache
_ROWS_A_TASK = 8192
_SAME = 1e-4  # of the typical squared distance: a row this near to a point is that point
_NEAR, _FAR = 100, 1e15  # in typical distances: where single precision loses digits, and overflows


def soft_nearest(
    rows: np.ndarray, points: np.ndarray, weights: np.ndarray, sigma2: float, typical: float
) -> np.ndarray:
    """Return `soft_minimum` of the squared distances from each row to the points."""
    to_points, height = Euclidean(points), max(64, _BLOCK // len(points))
    origin, unit, width = to_points.origin, typical**0.5, points.shape[1]
    is_small = width <= FEW_COLUMNS and np.abs(points - origin).max() < _NEAR * unit
    is_small &= 1 / _FAR < sigma2 / typical < _FAR
    if is_small:
        columns = np.zeros((width + -width % 4, len(points)), F32)
        columns[:width] = (points - origin).T / unit

    def measure(first: int) -> np.ndarray:
        some = rows[first : first + _ROWS_A_TASK]
        if is_small:
            return typical * _by_differences(
                (some - origin) / unit, columns, weights, sigma2 / typical
            )
        blocks = (some[top : top + height] for top in range(0, len(some), height))
        distances = (to_points.from_rows(block)(slice(None)) for block in blocks)
        return np.concatenate([soft_minimum(D, weights, sigma2, typical) for D in distances])

    tasks = range(0, len(rows), _ROWS_A_TASK)
    return np.concatenate(parallel_map(measure, tasks, description="Scoring"))


@jit
def soft_minimum(D: np.ndarray, weights: np.ndarray, sigma2: float, typical: float) -> np.ndarray:
    """Return -σ² log Σⱼ weightsⱼ exp(-Dᵢⱼ/σ²) for each row i; the weights sum to 1.

    A point that is the row itself is left out.
    """
    out, shares = np.empty(len(D)), weights.astype(F32)
    for i in range(len(D)):
        out[i] = _of_row(D[i].copy(), shares, sigma2, _SAME * typical)
    return out


@jit
def _by_differences(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, sigma2: float
) -> np.ndarray:
    """Do the same from coordinates in typical distances. The points' come in fours."""
    out, shares = np.empty(len(rows)), weights.astype(F32)
    x, distances = np.zeros(len(columns), F32), np.empty(len(weights), F32)
    for i in range(len(rows)):
        out[i] = 0
        for k in range(rows.shape[1]):
            x[k] = rows[i, k]
            out[i] += rows[i, k] ** 2
        if out[i] > _FAR**2:  # from there, all the points are one
            continue
        distances[:] = 0
        for k in range(0, len(x), 4):
            a, b, c, d = x[k], x[k + 1], x[k + 2], x[k + 3]
            for j in range(len(distances)):
                p, q = a - columns[k, j], b - columns[k + 1, j]
                r, s = c - columns[k + 2, j], d - columns[k + 3, j]
                distances[j] += p * p + q * q + r * r + s * s
        out[i] = _of_row(distances, shares, sigma2, _SAME)
    return out


@jit(fastmath=True)
def _of_row(row: np.ndarray, weights: np.ndarray, sigma2: float, same: float) -> float:
    least, voting, precision = _least(row), 1.0, row.dtype.type
    if least <= same and len(row) > 1:
        own = np.argmin(row)
        row[own], voting = np.finfo(row.dtype).max, 1 - weights[own]
        least = _least(row)
    total, reach, rate = F32(0), precision(60 * sigma2), precision(-1 / sigma2)
    for j in range(len(row)):
        total += weights[j] * fast_exp(F32(min(row[j] - least, reach) * rate))
    return max(least - sigma2 * np.log(total / voting), 0.0)


@jit
def _least(distances: np.ndarray) -> np.floating:
    """Floats that are not negative sort like their bits, and an integer minimum vectorises."""
    if isinstance(distances[0], np.float32):
        return np.int32(distances.view(np.int32).min()).view(np.float32)
    return np.int64(distances.view(np.int64).min()).view(np.float64)
