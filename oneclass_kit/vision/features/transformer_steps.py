"""The three steps of a transformer that are not matrix products, each as one pass in place."""

import numpy as np

from ..._jit import F32, fast_exp, jit

EPSILON = 1e-6


@jit
def standardise(x: np.ndarray) -> np.ndarray:
    """Return each row with mean 0 and variance 1."""
    out = np.empty_like(x)
    for i in range(len(x)):
        total = squares = F32(0)
        for j in range(x.shape[1]):
            total += x[i, j]
        mean = total / F32(x.shape[1])
        for j in range(x.shape[1]):
            squares += (x[i, j] - mean) ** 2
        gain = F32(1) / np.sqrt(squares / F32(x.shape[1]) + F32(EPSILON))
        for j in range(x.shape[1]):
            out[i, j] = (x[i, j] - mean) * gain
    return out


def softmax(x: np.ndarray) -> np.ndarray:
    """Turn each row into positive weights that sum to 1."""
    return _exponentiate(x, x.max(axis=1))


@jit(fastmath=True)
def _exponentiate(x: np.ndarray, largest: np.ndarray) -> np.ndarray:
    for i in range(len(x)):
        row, top, total = x[i], largest[i], F32(0)
        for j in range(len(row)):
            row[j] = fast_exp(row[j] - top)
            total += row[j]
        for j in range(len(row)):
            row[j] *= F32(1) / total
    return x


@jit(fastmath=True)
def gelu(x: np.ndarray) -> np.ndarray:
    """Multiply each entry by the normal distribution's probability of less.

    The tail is formula 7.1.26 of Abramowitz and Stegun, which is good to 1e-7.
    """
    flat = x.reshape(-1)
    for i in range(len(flat)):
        size = abs(flat[i])
        t = F32(1) / (F32(1) + F32(0.3275911 / 2**0.5) * size)
        rest = F32(1.421413741) + t * (F32(-1.453152027) + t * F32(1.061405429))
        tail = t * (F32(0.254829592) + t * (F32(-0.284496736) + t * rest))
        flat[i] = max(flat[i], F32(0)) - F32(0.5) * size * tail * fast_exp(F32(-0.5) * size * size)
    return x
