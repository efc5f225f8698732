"""The steps of sequential minimal optimisation, on a whole matrix of distances."""

import numpy as np

from ..._jit import jit, ranked

_INDEX_BITS = 2**13 - 1  # covers every matrix that SMO is given


@jit
def allowed_violation(alpha: np.ndarray, gradient: np.ndarray, tol: float) -> float:
    """Scale `tol` by the largest weight, since a narrow kernel's distances differ by no more."""
    largest = spread = farthest = 0.0
    for i in range(len(alpha)):
        largest = max(largest, alpha[i])
        spread += alpha[i] * gradient[i]
        farthest = max(farthest, gradient[i])
    return max(tol * largest * spread, 1e-11 * farthest)  # never ask for less than rounding


@jit
def smo_for_each(
    D: np.ndarray,
    alphas: np.ndarray,
    gradients: np.ndarray,
    caps: np.ndarray,
    tol: float,
    budget: int,
    n_iter: np.ndarray,
) -> bool:
    """Give each problem up to `budget` more steps, and say whether all are solved."""
    solved = True
    for row in range(len(caps)):
        if row and alphas[row - 1].max() <= caps[row] <= caps[row - 1]:  # this cap is idle
            for k in range(len(D)):
                alphas[row, k], gradients[row, k] = alphas[row - 1, k], gradients[row - 1, k]
        left, steps = budget, 1
        while steps and left:  # what is allowed changes with the solution
            allowed = allowed_violation(alphas[row], gradients[row], tol)
            steps = smo(D, alphas[row], gradients[row], caps[row], allowed, left)
            left -= steps
        n_iter[row] += budget - left
        solved &= left > 0
    return solved


@jit
def smo(
    D: np.ndarray,
    alpha: np.ndarray,
    gradient: np.ndarray,
    cap: float,
    allowed: float,
    budget: int,
) -> int:
    """Improve `alpha` and `gradient` in place by up to `budget` steps; return how many."""
    n = len(alpha)
    taker = giver = 0
    moved = 0.0
    for step in range(budget + 1):
        best = -1
        for k in range(n):
            value = gradient[k] + moved * (D[taker, k] - D[giver, k])
            gradient[k] = value
            best = max(best, ranked(value, k, _INDEX_BITS) if alpha[k] < cap else -1)
        if best < 0 or step == budget:
            return step
        taker = best & _INDEX_BITS

        # The partner is the one that gains most (Fan, Chen and Lin's second-order choice).
        best, farthest, n_violating = -1, gradient[taker], 0
        for k in range(n):
            gap = farthest - gradient[k] if alpha[k] > 0 else 0.0
            n_violating += gap > allowed
            gain = gap * (gap / max(D[taker, k], 1e-3 * allowed))
            best = max(best, ranked(gain, k, _INDEX_BITS) if gap > 0 else -1)
        if not n_violating:
            return step
        giver = best & _INDEX_BITS

        room = cap - alpha[taker]
        moved = min((farthest - gradient[giver]) / (2 * D[taker, giver]), room, alpha[giver])
        # Land exactly on a bound, so that rounding leaves no false support vector.
        alpha[taker] = cap if room - moved < 1e-13 * room else alpha[taker] + moved
        alpha[giver] = 0.0 if alpha[giver] - moved < 1e-11 * moved else alpha[giver] - moved
    return budget
