"""Robust PCA by principal component pursuit."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._matrices import as_matrix

__all__ = ["RPCAResult", "rpca"]

_RELAXATION = 1.6


@dataclass(frozen=True, repr=False)
class RPCAResult:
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
        return len(self.singular_values)

    @property
    def n_iter(self) -> int:
        return len(self.history["rank"])


def rpca(
    X: ArrayLike,
    lam: float | None = None,
    *,
    tol: float = 1e-5,
    max_iter: int = 5000,
    warm_start: RPCAResult | None = None,
) -> RPCAResult:
    X = as_matrix(X, "X")
    lam = max(X.shape) ** -0.5 if lam is None else float(lam)
    tall = X.shape[0] > X.shape[1]
    turn = (lambda A: A.T) if tall else (lambda A: A)
    X = np.ascontiguousarray(turn(X))
    seen = ~np.isnan(X)
    X = np.where(seen, X, 0)
    mu = 0.5 / (np.abs(X).mean() or 1) * min(lam, max(X.shape) ** -0.5) * 4
    S, Y = np.zeros_like(X), np.zeros_like(X)
    if warm_start is not None and warm_start.dual.shape == turn(X).shape:
        S, Y = X - turn(warm_start.low_rank), turn(warm_start.dual)
    history: dict[str, list] = {"rank": [], "objective": [], "gap": []}
    bound = lam * seen
    gap = np.inf
    for step in range(max_iter):
        M = X - S + Y / mu
        values, U = np.linalg.eigh(M @ M.T)
        keep = np.flatnonzero(values > mu**-2)[::-1]
        sigma, U = np.sqrt(values[keep]), U[:, keep]
        Vt = (U / sigma).T @ M
        sigma = sigma - 1 / mu
        L = (U * sigma) @ Vt
        V = S + Y / mu + _RELAXATION * (X - L - S)
        Y = np.clip(mu * V, -bound, bound)
        S = V - Y / mu
        if step % 5 == 0:
            objective = sigma.sum() + np.vdot(bound, np.abs(X - L))
            norm = np.sqrt(max(np.linalg.eigvalsh(Y @ Y.T)[-1], 1))
            gap = (objective - np.vdot(Y, X) / norm) / (objective or 1)
        for key, value in zip(history, (len(sigma), objective, gap), strict=True):
            history[key].append(value)
        if gap <= tol:
            break
    else:
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn(f"rpca stopped at a gap of {gap:.1e}.", ConvergenceWarning, stacklevel=2)
    return RPCAResult(
        turn(L),
        turn(S * seen),
        U.T if tall else Vt,
        sigma,
        turn(Y),
        lam,
        mu,
        objective,
        gap,
        bool(gap <= tol),
        {k: np.array(v) for k, v in history.items()},
    )
