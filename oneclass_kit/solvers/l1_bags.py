"""The best rows of each bag by l1 error, without solving those that a bound rules out."""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import check_counts
from ._fast.l1_blocks import for_each_block, solve_exactly
from ._fast.rough_l1 import lower_bounds
from .l1 import check_problem, orthonormal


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
    basis, X = check_problem(basis, X)
    sizes = np.atleast_1d(bag_sizes)
    if sizes.dtype.kind not in "iu" or (sizes < 0).any() or sizes.sum() != len(X):
        raise ValueError(f"bag_sizes must be whole numbers that add up to the {len(X)} rows of X.")
    check_counts(rho=rho)
    Q = orthonormal(basis)[0]
    if len(Q) < 3 or len(X) < 3 * rho * len(sizes):  # bounds would cost more than they save
        return solve_exactly(Q, X)[1]

    bounds = np.empty(len(X))

    def bound(rows: slice) -> None:
        bounds[rows] = lower_bounds(Q, X[rows])

    for_each_block(bound, X, len(Q))
    bag = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(X)) - (np.cumsum(sizes) - sizes)[bag]
    favourites = np.lexsort((bounds, bag))[place < rho]
    errors = np.full(len(X), np.inf)
    errors[favourites] = solve_exactly(Q, X[favourites])[1]
    to_beat = np.zeros(len(sizes))
    np.maximum.at(to_beat, bag[favourites], errors[favourites])
    rivals = np.isinf(errors) & (bounds <= to_beat[bag] * (1 + 1e-9))
    errors[rivals] = solve_exactly(Q, X[rivals])[1]
    return errors
