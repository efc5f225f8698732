"""Handing blocks of rows to the simplex method, on every free core."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache

import numpy as np

from ..._parallel import in_threads, one_blas_thread, thread_count
from .rough_l1 import starting_points
from .simplex import solve_rows

_BLOCK_ENTRIES = 50_000  # a block of rows stays in the cache, and Ctrl-C is heard between blocks


def solve_exactly(Q: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the best coefficients on the orthonormal rows Q, and their errors."""
    coef, errors = np.empty((len(X), len(Q))), np.empty(len(X))
    columns, nudge = np.ascontiguousarray(Q.T), _nudge(X.shape[1])

    def solve(rows: slice) -> None:
        block = np.require(X[rows], requirements=["C", "W"])
        coef[rows], likely = starting_points(Q, block)
        solve_rows(Q, columns, block, likely, nudge, coef[rows], errors[rows])

    _for_each_block(solve, X, len(Q))
    if np.isnan(errors).any():
        raise FloatingPointError(
            f"l1 regression could not solve row {np.isnan(errors).argmax()}. Rescale values that "
            "are near the limits of floating point, and drop nearly dependent rows of the basis."
        )
    return coef, errors


def _for_each_block(work: Callable[[slice], None], X: np.ndarray, rank: int) -> None:
    """Call `work` on the rows of `X` block by block, on every free core if there are many."""
    height = max(1, min(_BLOCK_ENTRIES // X.shape[1], 10**9 // (X.shape[1] * rank**2 + 1)))
    tops = range(0, len(X), height)
    stopped = threading.Event()

    def work_on_share(part: int, n_parts: int) -> None:
        try:
            for top in tops[part::n_parts]:
                if not stopped.is_set():
                    work(slice(top, top + height))
        except BaseException:  # an interrupt reaches one thread only, which tells the others
            stopped.set()
            raise

    shared = len(tops) > 1 and thread_count() > 1
    with one_blas_thread() if shared else nullcontext():
        in_threads(work_on_share, shared)


@lru_cache(maxsize=8)
def _nudge(width: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(-1e-11, 1e-11, width)
