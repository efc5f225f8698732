"""Robust PCA by principal component pursuit: minimise ``|L|_* + lam |S|_1`` with ``L + S = X``."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._checks import as_matrix, check_counts, check_positive
from .admm import ADMM


@dataclass(frozen=True, repr=False)
class RPCAResult:
    """The split that `rpca` found, and the evidence that it is optimal.

    Attributes
    ----------
    low_rank : ndarray of the shape of X
        L. Missing entries are filled in.
    sparse : ndarray of the shape of X
        S, with exact zeros, and zero where X is missing. Elsewhere ``L + S`` is X, to
        within ``30 * tol`` times the size of a typical entry.
    components : ndarray of shape (rank, n_features)
        Orthonormal rows that span those of L, the strongest first.
    singular_values : ndarray of shape (rank,)
    dual : ndarray of the shape of X
        A matrix Y with spectral norm at most 1 and entries at most `lam` in size. No split has
        an objective below ``sum(Y * X)``.
    lam, mu : float
        The price of the sparse part, and the last penalty of the augmented Lagrangian.
    objective : float
        ``|L|_* + lam |X - L|_1``.
    gap : float
        The share of the objective by which it can at most exceed the minimum.
    converged : bool
    history : dict of arrays of shape (n_iter,)
        "rank", "objective" and "gap". The last two are NaN between checks, and the gap is an
        estimate until the final check.
    """

    low_rank: np.ndarray
    sparse: np.ndarray
    components: np.ndarray
    singular_values: np.ndarray
    dual: np.ndarray
    lam: float
    mu: float
    objective: float
    gap: float
    converged: bool
    history: dict[str, np.ndarray]

    @property
    def rank(self) -> int:
        """The rank of `low_rank`."""
        return len(self.singular_values)

    @property
    def n_iter(self) -> int:
        """The number of iterations taken."""
        return len(self.history["rank"])

    def __repr__(self) -> str:
        shape, rank, converged = self.low_rank.shape, self.rank, self.converged
        return f"RPCAResult({shape=}, lam={self.lam:.3g}, {rank=}, {converged=})"


def rpca(
    X: ArrayLike,
    lam: float | None = None,
    *,
    tol: float = 1e-5,
    max_iter: int = 5000,
    warm_start: RPCAResult | None = None,
    balance: float = 12.0,
) -> RPCAResult:
    """Split a matrix into a low-rank part and a sparse part.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        Wide or tall, in any unit. NaN marks a missing entry.
    lam : float, optional
        The price of the sparse part: a smaller one gives a lower rank. The default is
        ``1 / sqrt(max(X.shape))``, from Candès, Li, Ma and Wright (2011).
    tol : float
        Stop once the objective is proved to be within this share of its minimum.
        1e-3 is several times faster on noisy data, and enough for a picture.
    max_iter : int
        Reaching this many iterations gives a ``ConvergenceWarning``.
    warm_start : RPCAResult, optional
        A result for a matrix of the same shape. Its `lam` and some of its rows may differ.
    balance : float
        The penalty mu is steered until the dual's part of the gap is this many times that of L.
        A larger one gives a good L sooner on noisy data, but is slower to prove a small `tol`.

    Returns
    -------
    RPCAResult

    Examples
    --------
    >>> X = np.ones((20, 30))
    >>> X[3, 4] = 50
    >>> result = rpca(X)
    >>> result.rank, np.argwhere(result.sparse).tolist()
    (1, [[3, 4]])
    """
    X = as_matrix(X, "X", gaps=True)
    _check_options(X, lam, tol, max_iter, warm_start)
    check_positive(balance=balance)
    lam = max(X.shape) ** -0.5 if lam is None else float(lam)
    turn = np.transpose if X.shape[0] > X.shape[1] else np.asarray  # solve the wide problem
    unit = _typical_size(X)
    price = min(lam, 2.0)  # above 1 the answer is always L = X
    mu = 0.5 * min(lam, max(X.shape) ** -0.5)
    if warm_start is None:
        admm = ADMM(np.divide(turn(X), unit, order="C"), price, mu)
    else:
        mu = min(max(warm_start.mu * unit, mu), 16 * mu)  # a large mu is slow to travel
        start = np.divide(turn(_resumed_state(X, price, mu / unit, warm_start)), unit, order="C")
        admm = ADMM(np.divide(turn(X), unit, order="C"), price, mu, start)
    converged = admm.run(tol, max_iter, balance)
    if not converged:
        from sklearn.exceptions import ConvergenceWarning

        message = (
            f"rpca did not reach tol={tol:g} in {max_iter} iterations: the duality gap is "
            f"{admm.gap:.1e}. Raise max_iter or tol."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    L, S, Y = admm.parts(unit, tol)
    ranks, objectives, gaps = np.array(admm.history).T
    return RPCAResult(
        low_rank=turn(L),
        sparse=turn(S),
        components=admm.svd.right() if turn is np.asarray else admm.svd.left.T,
        singular_values=admm.svd.values * unit,
        dual=turn(Y),
        lam=lam,
        mu=admm.mu / unit,
        objective=admm.objective * unit,
        gap=admm.gap,
        converged=converged,
        history={"rank": ranks.astype(int), "objective": objectives * unit, "gap": gaps},
    )


def span_if_all_low_rank(X: np.ndarray, lam: float) -> np.ndarray | None:
    """Return the `components` of X itself if ``L = X`` is shown to be optimal, and else None.

    With ``X = U S V'``, it is if no entry of ``U V'`` exceeds `lam`: that matrix is then a `dual`.
    """
    if lam * max(X.shape) ** 0.5 < 2:  # twice the usual size of those entries: not worth trying
        return None
    wide = np.asarray(X.T if len(X) > X.shape[1] else X, dtype=float)
    squares, left = np.linalg.eigh(wide @ wide.T)
    if not squares[0] > 1e-8 * squares[-1]:  # the squares have lost the weakest directions
        return None
    right = (left / np.sqrt(squares)).T @ wide
    if np.abs(left @ right).max() > lam:
        return None
    return (left.T if len(X) > X.shape[1] else right)[::-1]


def _check_options(
    X: np.ndarray, lam: float | None, tol: float, max_iter: int, warm_start: RPCAResult | None
) -> None:
    if X.size == 0:
        raise ValueError(f"X has shape {X.shape}. It needs at least one row and one column.")
    check_positive(lam=lam, tol=tol)
    check_counts(max_iter=max_iter)
    if warm_start is not None and not isinstance(warm_start, RPCAResult):
        raise TypeError(f"warm_start must be an earlier result of rpca, not {warm_start!r}.")
    if warm_start is not None and warm_start.low_rank.shape != X.shape:
        raise ValueError(
            f"warm_start is for shape {warm_start.low_rank.shape}, but X has shape {X.shape}. "
            "Leave it out to start afresh."
        )


def _typical_size(X: np.ndarray) -> float:
    """Return about the median size of the entries that are neither zero nor missing."""
    for stride in (int(np.sqrt(X.size / 4000)) or 1, 1):
        sizes = np.abs(X[::stride, ::stride])
        sizes = sizes[sizes > 0]
        if len(sizes) >= 100:
            break
    return float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2]) if len(sizes) else 1.0


def _resumed_state(X: np.ndarray, lam: float, mu: float, earlier: RPCAResult) -> np.ndarray:
    """Return ``L - Y / mu`` of an earlier result, guessing anew the rows that have changed."""
    L, basis = earlier.low_rank, earlier.components
    state = L - earlier.dual * (lam / min(earlier.lam, 2.0) / mu)
    moved = np.fmax(np.abs(X - L - earlier.sparse), 0).sum(axis=1)  # fmax skips missing entries
    changed = moved > 0.05 * np.abs(L).sum(axis=1)
    state[changed] = np.nan_to_num(X[changed]) @ basis.T @ basis
    return state
