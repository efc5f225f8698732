"""The dual of support vector data description, by sequential minimal optimisation (SMO).

With D the squared distances in feature space, the dual is

    maximise ½ αᵀDα   subject to   Σα = 1,  0 ≤ α ≤ 1/(νn).

Its gradient g = Dα is, up to a constant, each sample's squared distance to the centre. So a step
moves weight from a near sample to a far one, until no sample that can take weight is farther out
than one that can give it.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from .._progress import stop_if_unwanted
from ._fast.narrow import is_narrow, narrow_weights
from ._fast.smo import allowed_violation, smo, smo_for_each
from .kernels import MAX_KEPT, Distances, cross_distances, in_feature_space

TOL = 1e-3
MAX_ITER = 10_000_000
_WORK_PER_CALL = 200_000_000  # steps times samples between two chances to see an interrupt
_MAX_WORKING_SET = 3000
_ROUNDING = 1e-10


@dataclass(frozen=True)
class SVDDSolution:
    """A sphere in feature space.

    Attributes
    ----------
    alpha : ndarray of shape (n,)
        The samples' weights in the centre.
    distances2 : ndarray of shape (n,)
        Their squared distances to it.
    radius2 : float
    objective : float
        The dual's value, ½ αᵀDα.
    n_iter : int
    """

    alpha: np.ndarray
    distances2: np.ndarray
    radius2: float
    objective: float
    n_iter: int

    @classmethod
    def at(cls, alpha: np.ndarray, gradient: np.ndarray, nu: float, n_iter: int) -> "SVDDSolution":
        """Describe the sphere that the weights `alpha` give.

        It holds every sample whose weight is under the cap, so that at most a share ν lies
        outside, whatever the tolerance was.
        """
        objective = 0.5 * float(alpha @ gradient)
        distances2 = np.maximum(gradient - objective, 0)
        nearest_support = distances2[alpha > 0].min()
        held = distances2[alpha < weight_cap(nu, len(alpha))]
        farthest_held = held.max() if len(held) else nearest_support
        radius2 = max(farthest_held, (farthest_held + nearest_support) / 2)
        return cls(
            alpha,
            distances2,
            float(radius2 + _ROUNDING * (radius2 + objective)),
            objective,
            int(n_iter),
        )


def weight_cap(nu: float | np.ndarray, n: int) -> np.ndarray:
    """Return the largest weight allowed. Any cap over 1 is as good as none."""
    return 1 / np.maximum(nu * n, 0.5)


def solve_svdd(
    distances: Distances,
    nu: float,
    sigma2: float | None = None,
    start: np.ndarray | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
) -> SVDDSolution:
    """Find the smallest sphere that leaves at most a share `nu` of the samples outside.

    Only the samples near the surface are optimised together, so no n x n matrix is needed.

    Parameters
    ----------
    distances : Distances
    nu : float in (0, 1]
    sigma2 : float, optional
        The width of the kernel exp(-distance/σ²); None for a linear or precomputed kernel.
    start : ndarray of shape (n,), optional
        The weights of an earlier solution, for any ν and σ².
    tol : float
        The violation of optimality allowed, relative to the largest weight times αᵀDα.
    max_iter : int
        The most SMO steps; reaching it is a ``ConvergenceWarning``.

    Returns
    -------
    SVDDSolution
    """
    n = len(distances)
    cap = weight_cap(nu, n)
    if start is None and sigma2 is not None and n > MAX_KEPT:
        start = _start_if_narrow(distances, nu, sigma2)
    alpha = first_weights(distances, nu, sigma2, start)
    support = np.flatnonzero(alpha)
    gradient = distances.weighted_sums(support, alpha[support], sigma2)
    n_iter, size = 0, 100
    while True:
        stop_if_unwanted()
        allowed = allowed_violation(alpha, gradient, tol)
        takers, givers = np.flatnonzero(alpha < cap), np.flatnonzero(alpha)
        if not len(takers) or gradient[takers].max() - gradient[givers].min() <= allowed:
            break
        if n_iter >= max_iter:
            _warn_unconverged(max_iter)
            break
        chosen = _working_set(gradient, takers, givers, size)
        D = in_feature_space(distances.among(chosen), sigma2)
        weights, local_gradient = alpha[chosen], gradient[chosen]
        budget = min(max_iter - n_iter, _WORK_PER_CALL // len(chosen))
        n_iter += max(1, smo(D, weights, local_gradient, float(cap), allowed / 2, budget))
        change = weights - alpha[chosen]
        moved = np.flatnonzero(change)
        if not len(moved):  # what is left is rounding
            break
        alpha[chosen] = weights
        if len(chosen) == n:
            gradient = local_gradient
        else:
            gradient += distances.weighted_sums(chosen[moved], change[moved], sigma2)
        n_on_surface = int(np.count_nonzero((weights > 0) & (weights < cap)))
        size = int(np.clip(max(2 * len(moved), 4 * n_on_surface), size, _MAX_WORKING_SET // 2))
    return SVDDSolution.at(alpha, gradient, nu, n_iter)


def solve_for_each_nu(
    D: np.ndarray, alphas: np.ndarray, nus: np.ndarray, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    """Optimise the rows of `alphas` in place on a whole matrix; return gradients and steps."""
    gradients = alphas @ D
    caps = weight_cap(nus, len(D))
    n_iter = np.zeros(len(nus), np.int64)
    budget = _WORK_PER_CALL // (len(D) * len(nus)) + 1
    while not smo_for_each(D, alphas, gradients, caps, tol, budget, n_iter):
        if n_iter.max() >= MAX_ITER:
            _warn_unconverged(MAX_ITER)
            break
    return gradients, n_iter


def first_weights(
    distances: Distances,
    nu: float,
    sigma2: float | None,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Return feasible weights: `start` if it suits, or else the cap on the farthest samples."""
    n = len(distances)
    cap = weight_cap(nu, n)
    if start is not None and start.max() <= cap:
        return start.copy()
    if start is None:
        few = distances.spread_out(32)
        weights = np.full(len(few), 1 / len(few))
    else:
        few = np.flatnonzero(start)
        weights = start[few]
    order = np.argsort(-distances.weighted_sums(few, weights, sigma2))
    n_full = min(n, int(nu * n + 1e-9))
    alpha = np.zeros(n)
    alpha[order[:n_full]] = cap
    remainder = 1 - n_full * cap
    if remainder > 1e-12:
        alpha[order[n_full]] = remainder
    return alpha


def _start_if_narrow(distances: Distances, nu: float, sigma2: float) -> np.ndarray | None:
    some = cross_distances(distances.X[distances.spread_out(32)], distances.X, distances.kernel)
    if not is_narrow(some, nu, sigma2):
        return None
    return narrow_weights(distances.to_earlier(), len(distances), sigma2)


def _working_set(
    gradient: np.ndarray, takers: np.ndarray, givers: np.ndarray, size: int
) -> np.ndarray:
    """Pick the farthest samples that can take weight and the nearest that can give it."""
    if len(takers) > size:
        takers = takers[np.argpartition(-gradient[takers], size)[:size]]
    if len(givers) > size:
        givers = givers[np.argpartition(gradient[givers], size)[:size]]
    chosen, n = np.union1d(takers, givers), len(gradient)
    # Once they are most of the samples, one round on all is cheaper than several on those.
    return np.arange(n) if n <= min(2 * size + len(chosen) // 2, MAX_KEPT) else chosen


def _warn_unconverged(max_iter: int) -> None:
    from sklearn.exceptions import ConvergenceWarning

    message = f"SVDD did not converge in {max_iter} steps. Raise max_iter or tol."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
