"""Exact l1 regression of many rows on one basis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._matrices import as_matrix
from ._simplex import solve_rows

__all__ = ["L1Result", "l1_best_errors", "l1_regression"]


@dataclass(frozen=True)
class L1Result:
    coef: np.ndarray
    errors: np.ndarray


def l1_regression(basis: ArrayLike, X: ArrayLike) -> L1Result:
    basis, X = as_matrix(basis, "basis"), np.require(as_matrix(X, "X"), requirements="CW")
    U, sigma, Q = np.linalg.svd(basis, full_matrices=False)
    keep = sigma > 1e-12 * sigma.max(initial=0)
    Q = np.ascontiguousarray(Q[keep])
    coef, errors = np.nan_to_num(X) @ Q.T, np.empty(len(X))
    nudge = np.random.default_rng(0).uniform(-1e-11, 1e-11, X.shape[1])
    solve_rows(Q, X, nudge, coef, errors)
    return L1Result(coef @ (U[:, keep] / sigma[keep]).T, errors)


def l1_best_errors(
    basis: ArrayLike, X: ArrayLike, bag_sizes: ArrayLike, rho: int = 1
) -> np.ndarray:
    return l1_regression(basis, X).errors
