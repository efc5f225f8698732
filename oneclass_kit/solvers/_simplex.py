"""The compiled simplex method behind l1 regression.

The error ``|x - c Q|_1`` is piecewise linear in c, so a minimum lies at a vertex: a point where
as many residuals are zero as c has entries. Each pivot lets one of those residuals go, and slides
along that edge to its lowest point, which is a weighted median (Barrodale and Roberts, 1973).
"""

import numpy as np

from .._jit import jit

_FLAT = 1e-10  # a slope or a rate of change below this is rounding error


@jit
def solve_rows(
    Q: np.ndarray, X: np.ndarray, nudge: np.ndarray, coef: np.ndarray, errors: np.ndarray
) -> None:
    """Move each row of `coef` to the minimum for its row of `X`, and fill in `errors`.

    `Q` has orthonormal rows. `nudge` holds a tiny number for each column, which breaks ties so
    that no pivot stalls. An error of NaN reports a row that ran out of pivots.
    """
    rank, width = Q.shape
    residual, sign, rate = np.empty(width), np.empty(width), np.empty(width)
    times, order = np.empty(width), np.empty(width, np.int64)
    edges, slope, held = np.empty((rank, rank)), np.empty(rank), np.empty(rank, np.int64)
    for row in range(len(X)):
        x, c = X[row], coef[row]
        spread = _residual(Q, x, c, residual) / width
        for i in range(width):
            residual[i] += nudge[i] * spread
            sign[i] = 0.0 if x[i] != x[i] else (1.0 if residual[i] >= 0 else -1.0)
        solved = spread == 0 or _descend(
            Q, c, residual, sign, spread, rate, times, order, edges, slope, held
        )
        for k in range(rank if spread > 0 else 0):  # take the nudge back
            if held[k] >= 0:
                for j in range(rank):
                    c[j] -= nudge[held[k]] * spread * edges[k, j]
        errors[row] = _residual(Q, x, c, residual) if solved else np.nan


@jit
def _residual(Q: np.ndarray, x: np.ndarray, c: np.ndarray, out: np.ndarray) -> float:
    """Write ``x - c Q`` to `out`, with zero where x is missing, and return its l1 norm."""
    _combine(Q, c, out)
    total = 0.0
    for i in range(len(x)):
        out[i] = x[i] - out[i] if x[i] == x[i] else 0.0
        total += abs(out[i])
    return total


@jit
def _combine(Q: np.ndarray, c: np.ndarray, out: np.ndarray) -> None:
    """Write ``c Q`` to `out`, four rows of Q to a pass."""
    rank, width = Q.shape
    for i in range(width):
        out[i] = 0.0
    for k in range(0, rank - 3, 4):
        c0, c1, c2, c3 = c[k], c[k + 1], c[k + 2], c[k + 3]
        q0, q1, q2, q3 = Q[k], Q[k + 1], Q[k + 2], Q[k + 3]
        for i in range(width):
            out[i] += c0 * q0[i] + c1 * q1[i] + c2 * q2[i] + c3 * q3[i]
    for k in range(rank - rank % 4, rank):
        c0, q0 = c[k], Q[k]
        for i in range(width):
            out[i] += c0 * q0[i]


@jit
def _descend(
    Q: np.ndarray,
    c: np.ndarray,
    residual: np.ndarray,
    sign: np.ndarray,
    spread: float,
    rate: np.ndarray,
    times: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    slope: np.ndarray,
    held: np.ndarray,
) -> bool:
    """Pivot until no edge leads down."""
    rank, width = Q.shape
    pull = np.empty(rank)
    for k in range(rank):
        held[k] = -1
        total = 0.0
        for i in range(width):
            total += Q[k, i] * sign[i]
        pull[k] = total
        for j in range(rank):
            edges[k, j] = j == k
    for _ in range(1000 + 100 * rank):
        best, steepest, descent, length, way = -1, 0.0, 0.0, 0.0, 0.0
        for k in range(rank):
            along, square = 0.0, 0.0
            for j in range(rank):
                along += edges[k, j] * pull[j]
                square += edges[k, j] * edges[k, j]
            gain = abs(along) - (held[k] >= 0)
            if gain > 0 and gain * gain > max(steepest, _FLAT**2) * square:
                best, steepest, descent, length = k, gain * gain / square, gain, square
                way = 1.0 if along > 0 else -1.0
        if best < 0:
            return True
        edge = edges[best]
        for j in range(rank):
            edge[j] *= way
        _combine(Q, edge, rate)
        least = _FLAT * 1e-2 * np.sqrt(length)
        for i in range(width):
            times[i] = abs(residual[i] / rate[i]) if sign[i] * rate[i] > least else np.inf
        crossed = _lowest_point(times, rate, descent / 2, 2 * descent * spread / length, order)
        if crossed < 0:
            return True
        entering, leaving = order[crossed], held[best]
        step = times[entering]
        for i in range(width):
            residual[i] -= step * rate[i]
        for position in range(crossed + 1):
            i = order[position]
            change = -sign[i] if i == entering else -2 * sign[i]
            sign[i] += change
            for j in range(rank):
                pull[j] += change * Q[j, i]
        if leaving >= 0:
            sign[leaving] = -way
            for j in range(rank):
                pull[j] -= way * Q[j, leaving]
        held[best] = entering
        for j in range(rank):
            c[j] += step * edge[j]
            slope[j] = Q[j, entering]
            edge[j] /= rate[entering]
        for k in range(rank):
            if k != best:
                along = 0.0
                for j in range(rank):
                    along += edges[k, j] * slope[j]
                for j in range(rank):
                    edges[k, j] -= along * edge[j]
    return False


@jit
def _lowest_point(
    times: np.ndarray, rate: np.ndarray, needed: float, horizon: float, order: np.ndarray
) -> int:
    """List the earliest `times` in `order` until their weights ``|rate|`` reach `needed`."""
    for attempt in range(12):
        weight = 0.0
        for i in range(len(times)):
            weight += abs(rate[i]) if times[i] <= horizon else 0.0
        if weight >= needed:
            break
        horizon = horizon * 3 if attempt < 10 else 1e300
    count = 0
    for i in range(len(times)):
        if times[i] <= horizon:
            order[count] = i
            count += 1
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        pivot = order[middle]
        order[middle] = order[high]
        split, weight = low, 0.0
        for position in range(low, high):
            i = order[position]
            earlier = times[i] < times[pivot]
            order[position] = order[split]
            order[split] = i
            split += earlier
            weight += earlier * abs(rate[i])
        order[high] = order[split]
        order[split] = pivot
        if weight >= needed:
            high = split - 1
        elif weight + abs(rate[pivot]) >= needed:
            return split
        else:
            needed -= weight + abs(rate[pivot])
            low = split + 1
    return min(low, count - 1)
