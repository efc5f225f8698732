"""A start for SVDD with a kernel so narrow that its matrix K is sparse.

Most samples are then support vectors, and SMO would visit each many times. While no weight reaches
its cap, the dual is solved by β / Σβ, where β ≥ 0 minimises ½ βᵀKβ - Σβ. Sweeps of Gauss and
Seidel over the sparse K find that.
"""

from collections.abc import Iterable

import numpy as np

from ..._jit import F32, fast_exp, jit

_REACH = 14  # in σ²: farther pairs have a kernel value under 1e-6, which a start may ignore
_MOST_PAIRS = 16_000_000  # 128 MB
_MOST_SWEEPS, _SETTLED = 100, 1e-4


def is_narrow(some_rows: np.ndarray, nu: float, sigma2: float) -> bool:
    """Tell from some rows of the distances whether K is sparse, and the cap out of reach."""
    n_pairs = np.mean(some_rows < _REACH * sigma2) * some_rows.shape[1] ** 2 / 2
    if n_pairs > _MOST_PAIRS / 2:
        return False
    return bool(np.mean(1 / np.exp(some_rows / -sigma2).sum(axis=1)) > nu)  # about the mean β


def narrow_weights(blocks: Iterable[np.ndarray], n: int, sigma2: float) -> np.ndarray:
    """Return nearly optimal weights, given the distances in blocks of rows, up to the diagonal."""
    ends, top = np.zeros(n + 1, np.int64), 0
    columns, values = np.empty(_MOST_PAIRS + n, np.uint32), np.empty(_MOST_PAIRS + n, F32)
    for block in blocks:
        _collect(block, top, sigma2, ends, columns, values)
        top += len(block)
    beta = _sweep(ends, columns, values)
    return beta / beta.sum()


@jit
def _collect(
    block: np.ndarray,
    top: int,
    sigma2: float,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """Append the block's kernel values below the diagonal, as compressed rows."""
    for i in range(top, top + len(block)):
        row, count = block[i - top], ends[i]
        for j in range(i if count < _MOST_PAIRS else 0):  # without a branch, which would mispredict
            columns[np.uint64(count)], values[np.uint64(count)] = j, row[j] / -sigma2
            count += row[j] < _REACH * sigma2
        ends[i + 1], new = count, values[ends[i] : count]
        for k in range(len(new)):
            new[k] = fast_exp(new[k])


@jit
def _sweep(ends: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    beta, from_later = np.zeros(len(ends) - 1), np.zeros(len(ends) - 1)
    for _ in range(_MOST_SWEEPS):
        change = 0.0
        for i in range(len(beta)):
            near, kernel = columns[ends[i] : ends[i + 1]], values[ends[i] : ends[i + 1]]
            total = from_later[i]
            for k in range(len(near)):
                total += kernel[k] * beta[near[k]]
            step = max(1 - total, 0.0) - beta[i]
            beta[i] += step
            change = max(change, abs(step))
            if step:
                for k in range(len(near)):
                    from_later[near[k]] += kernel[k] * step
        if change < _SETTLED:
            break
    return beta
