"""The three steps of a transformer that are not matrix products, each as one pass in place."""

from typing import Any

import numpy as np

from ..._jit import jit

_F: Any = np.float32  # a plain number would turn the arithmetic to double precision
EPSILON = 1e-6


@jit
def standardise(x: np.ndarray) -> np.ndarray:
    """Return each row with mean 0 and variance 1."""
    out = np.empty_like(x)
    for i in range(len(x)):
        total = squares = _F(0)
        for j in range(x.shape[1]):
            total += x[i, j]
        mean = total / _F(x.shape[1])
        for j in range(x.shape[1]):
            squares += (x[i, j] - mean) ** 2
        gain = _F(1) / np.sqrt(squares / _F(x.shape[1]) + _F(EPSILON))
        for j in range(x.shape[1]):
            out[i, j] = (x[i, j] - mean) * gain
    return out


@jit(inline="always")
def _exp(x: float) -> float:
    """Compute exp(x) for x up to 80, to six digits, in a form that vectorises."""
    power = max(x, _F(-80)) * _F(1.442695041)
    whole = np.floor(power + _F(0.5))
    t = (power - whole) * _F(0.693147181)
    rest = _F(1 / 6) + t * (_F(1 / 24) + t * (_F(1 / 120) + t * _F(1 / 720)))
    two_to_whole = np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(_F)
    return two_to_whole * (_F(1) + t * (_F(1) + t * (_F(0.5) + t * rest)))


def softmax(x: np.ndarray) -> np.ndarray:
    """Turn each row into positive weights that sum to 1."""
    return _exponentiate(x, x.max(axis=1))


@jit(fastmath=True)
def _exponentiate(x: np.ndarray, largest: np.ndarray) -> np.ndarray:
    for i in range(len(x)):
        row, top, total = x[i], largest[i], _F(0)
        for j in range(len(row)):
            row[j] = _exp(row[j] - top)
            total += row[j]
        for j in range(len(row)):
            row[j] *= _F(1) / total
    return x


@jit(fastmath=True)
def gelu(x: np.ndarray) -> np.ndarray:
    """Multiply each entry by the normal distribution's probability of less.

    The tail is formula 7.1.26 of Abramowitz and Stegun, which is good to 1e-7.
    """
    flat = x.reshape(-1)
    for i in range(len(flat)):
        size = abs(flat[i])
        t = _F(1) / (_F(1) + _F(0.3275911 / 2**0.5) * size)
        rest = _F(1.421413741) + t * (_F(-1.453152027) + t * _F(1.061405429))
        tail = t * (_F(0.254829592) + t * (_F(-0.284496736) + t * rest))
        flat[i] = max(flat[i], _F(0)) - _F(0.5) * size * tail * _exp(_F(-0.5) * size * size)
    return x
