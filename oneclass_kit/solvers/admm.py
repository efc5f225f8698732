"""The iteration behind `rpca`: over-relaxed ADMM, steered and stopped by the duality gap.

The sparse part S and the scaled multiplier ``U = Y / mu`` share one array, ``W = X - S - U``:
U is ``X - W`` clipped to ``lam / mu``, and S is what the clipping cuts off. An outlier thus
enters only through its sign, however large it is, and a missing entry is one where U is zero.

One iteration is the lesson's loop. `shrink` gives L, and `advance` gives S and U in one pass::

    L = shrink_singular_values(X - S + U, 1 / mu)
    S = shrink_entries(X - L + U, lam / mu)
    U = U + X - L - S
"""

import numpy as np

from .._progress import stop_if_unwanted
from ._fast.admm_steps import advance, finish, measure
from ._fast.singular import SingularShrinker, sketch, spectral_norm

_MAX_CHANGE = 4.0  # of mu, at one check
_CHECK_EVERY = 4


class ADMM:
    """The solver's state, for a wide, C-ordered X whose typical entry is about 1."""

    def __init__(self, X: np.ndarray, lam: float, mu: float, W: np.ndarray | None = None) -> None:
        self.X, self.lam, self.mu = X, lam, mu
        self.W = np.zeros_like(X) if W is None else W
        self.Y = np.empty_like(X)
        self.objective = self.gap = self.norm = np.inf  # as of the last check
        self.history: list[tuple[int, float, float]] = []
        # Between iterations self.L holds X - S + U, the matrix that is shrunk to give L.
        self.L = np.clip(X - self.W, -lam / mu, lam / mu)
        self.L[np.isnan(X)] = 0
        if W is not None:
            self.L = W + 2 * self.L
        self.svd = SingularShrinker(sketch(self.L, 16) if W is None and len(X) > 100 else None)

    def run(self, tol: float, max_iter: int, balance: float) -> bool:
        """Iterate, and say whether `tol` was reached."""
        next_check, next_change = _CHECK_EVERY, 0.0
        for step in range(1, max_iter + 1):
            stop_if_unwanted()
            self.svd.shrink(self.L, 1 / self.mu)
            change = 1.0
            if step < min(next_check, max_iter):
                self.history.append((len(self.svd.values), np.nan, np.nan))
            else:
                converged, lag = self._check(tol, step == max_iter)
                imbalance = balance * lag
                self.history.append((len(self.svd.values), self.objective, self.gap))
                if converged or step == max_iter:
                    break
                next_check = step + _CHECK_EVERY + step // 16
                if step >= next_change and not 0.5 < imbalance < 2:
                    change = min(max(imbalance**0.5, 1 / _MAX_CHANGE), _MAX_CHANGE)
                    # Ever rarer changes let ADMM converge, but a far-off mu must keep moving.
                    next_change = 1.4 * step if 1e-3 < imbalance < 1e3 else 0
            advance(self.X, self.L, self.W, self.lam / self.mu, 1 / change)
            self.mu *= change
        return converged

    def _check(self, tol: float, last: bool) -> tuple[bool, float]:
        """Measure the gap. Return whether to stop, and how far its primal half is lagging."""
        sums = measure(self.X, self.L, self.W, self.lam / self.mu, self.mu, self.Y)
        l1, capped_l1, primal_error, y_dot_l = sums
        nuclear = float(self.svd.values.sum())
        self.objective = nuclear + self.lam * l1
        y_dot_x = y_dot_l + self.lam * l1 - primal_error
        # A few huge outliers can swamp the objective, so L must also be good without them.
        modest = nuclear + self.lam * capped_l1

        def certify(norm: float) -> bool:
            self.norm = max(norm, 1.0)  # Y / norm is feasible, and so bounds the objective
            self.gap = max(1 - y_dot_x / self.norm / self.objective, 0) if self.objective else 0.0
            return self.gap <= tol and primal_error <= tol * modest

        if self.svd.guess is None:
            converged = certify(spectral_norm(self.Y))
        else:  # Y is largest along L: try that cheap estimate of its norm first
            converged = certify(spectral_norm(self.svd.left.T @ self.Y))
            if converged or last:
                converged = certify(spectral_norm(self.Y))
                self.svd.guess = None  # if that failed, a direction may have been missed
        dual_error = nuclear - y_dot_l + min(y_dot_x, 3 * modest) * (1 - 1 / self.norm)
        return converged, max(primal_error, 0) / max(dual_error, 1e-300)

    def parts(self, unit: float, tol: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return L and S in the data's unit, and the feasible Y. This uses up the state."""
        finish(self.X, self.L, self.W, self.lam / self.mu, 30 * tol, unit)
        self.Y /= self.norm
        return self.L, self.W, self.Y
