"""Exact l1 regression of many rows on one basis.

The error ``|x - w @ basis|_1`` is piecewise linear in w, so a minimum lies at a vertex, where the
fit passes through as many entries as the basis has rows. `solve_exactly` walks from vertex to
vertex, and each step is a weighted median, as in the lesson.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._checks import as_matrix
from ._fast.l1_blocks import solve_exactly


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
    basis, X = check_problem(basis, X)
    Q, to_basis = orthonormal(basis)
    coef, errors = solve_exactly(Q, X)
    return L1Result(coef @ to_basis, errors)


def check_problem(basis: ArrayLike, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return both as matrices of one width. Only `X` may have gaps."""
    X = as_matrix(X, "X", gaps=True)
    if np.shape(basis) == (0,):
        basis = np.empty((0, X.shape[1]))
    basis = as_matrix(basis, "basis", gaps=True)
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


def orthonormal(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
