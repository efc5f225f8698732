"""Exact l1 regression of many rows on one basis."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .._parallel import in_threads, one_blas_thread, thread_count
from ._matrices import as_matrix
from ._rough_l1 import lower_bounds, starting_points
from ._simplex import solve_rows

__all__ = ["L1Result", "l1_best_errors", "l1_regression"]

_BLOCK_ENTRIES = 50_000  # a block of rows stays in the cache, and Ctrl-C is heard between blocks


@dataclass(frozen=True)
class L1Result:
    """What `l1_regression` found.

    Attributes
    ----------
    coef : ndarray of shape (n_samples, len(basis))
        The fit of X is ``coef @ basis``. Where several fits are equally good, this is one of them.
    errors : ndarray of shape (n_samples,)
        The least l1 error of each row.
    """

    coef: np.ndarray
    errors: np.ndarray


def l1_regression(basis: ArrayLike, X: ArrayLike) -> L1Result:
    """Minimise ``|x - w @ basis|_1`` over w, exactly, for each row x of `X`.

    Parameters
    ----------
    basis : array-like of shape (k, n_features)
        Rows that span the subspace. They may be dependent, and there may be none.
    X : array-like of shape (n_samples, n_features)
        NaN marks an entry to leave out.

    Returns
    -------
    L1Result

    Examples
    --------
    The best constant is the median.

    >>> l1_regression([[1, 1, 1]], [[1, 2, 90]]).coef.round(6)
    array([[2.]])
    """
    basis, X = _checked(basis, X)
    Q, to_basis = _orthonormal(basis)
    coef, errors = _solve(Q, X)
    return L1Result(coef @ to_basis, errors)


def l1_best_errors(
    basis: ArrayLike, X: ArrayLike, bag_sizes: ArrayLike, rho: int = 1
) -> np.ndarray:
    """Find the `rho` smallest l1 errors in each bag, skipping rows that provably lose.

    Parameters
    ----------
    basis, X : array-like
        As for `l1_regression`. `X` holds the bags one after another.
    bag_sizes : array-like of int
        The number of rows in each bag.
    rho : int
        A bag with fewer rows is solved whole.

    Returns
    -------
    ndarray of shape (n_samples,)
        The exact error, or infinity for a row shown to be worse than `rho` others of its bag.
    """
    basis, X = _checked(basis, X)
    sizes = np.atleast_1d(bag_sizes)
    if sizes.dtype.kind not in "iu" or (sizes < 0).any() or sizes.sum() != len(X):
        raise ValueError(f"bag_sizes must be whole numbers that add up to the {len(X)} rows of X.")
    if not isinstance(rho, Integral) or rho < 1:
        raise ValueError(f"rho must be a whole number, at least 1, not {rho!r}.")
    Q = _orthonormal(basis)[0]
    if len(Q) < 3 or len(X) < 3 * rho * len(sizes):  # bounds would cost more than they save
        return _solve(Q, X)[1]

    bounds = np.empty(len(X))

    def bound(rows: slice) -> None:
        bounds[rows] = lower_bounds(Q, X[rows])

    _for_each_block(bound, X, len(Q))
    bag = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(X)) - (np.cumsum(sizes) - sizes)[bag]
    favourites = np.lexsort((bounds, bag))[place < rho]
    errors = np.full(len(X), np.inf)
    errors[favourites] = _solve(Q, X[favourites])[1]
    to_beat = np.zeros(len(sizes))
    np.maximum.at(to_beat, bag[favourites], errors[favourites])
    rivals = np.isinf(errors) & (bounds <= to_beat[bag] * (1 + 1e-9))
    errors[rivals] = _solve(Q, X[rivals])[1]
    return errors


def _checked(basis: ArrayLike, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    X = as_matrix(X, "X")
    if np.shape(basis) == (0,):
        basis = np.empty((0, X.shape[1]))
    basis = as_matrix(basis, "basis")
    if X.shape[1] == 0:
        raise ValueError(f"X has shape {X.shape}. It needs at least one column.")
    if basis.shape[1] != X.shape[1]:
        raise ValueError(
            f"basis has {basis.shape[1]} columns but X has {X.shape[1]}. Both hold one vector "
            "a row; if the basis vectors are columns, pass basis.T."
        )
    if np.isnan(basis).any():
        row, column = np.argwhere(np.isnan(basis))[0]
        raise ValueError(f"basis is NaN at row {row}, column {column}. Only X may have gaps.")
    return basis, X


def _orthonormal(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return orthonormal rows Q with the span of `basis`, and the T for which Q is T @ basis."""
    size = np.abs(basis).max(axis=1, keepdims=True)
    size[size == 0] = 1
    scaled = basis / size  # so that a row in a small unit is not taken for rounding error
    squares, vectors = np.linalg.eigh(scaled @ scaled.T)
    if squares.min(initial=1) > 1e-3 * squares.max(initial=0):  # well conditioned: spare the SVD
        T = (vectors / np.sqrt(squares)).T
    else:
        U, sigma, _ = np.linalg.svd(scaled, full_matrices=False)
        keep = sigma > sigma[0] * max(basis.shape) * np.finfo(float).eps
        T = (U[:, keep] / sigma[keep]).T
    return T @ scaled, T / size.T


def _solve(Q: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
