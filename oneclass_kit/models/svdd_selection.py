"""Choosing ν and σ² without labels: the two rules of Yu et al. (2008), and a sound selection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ..solvers._rows import as_rows
from ..solvers.kernels import KERNELS_WITH_WIDTH, Distances
from .svdd import SVDD
from .svdd_grid import SVDDPath, SVDDTuner

__all__ = ["Selection", "paper_nu_rule", "paper_sigma2_rule", "select_svdd"]

NUS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
PAPER_FIRST_SIGMA2 = 0.1
_COUNTING_TOL = 1e-6  # a looser fit leaves small weights that would count as support vectors
_N_FOLDS = 5
_MAX_CROSS_VALIDATED = 1000


@dataclass(frozen=True, repr=False)
class Selection:
    """A choice of ν and σ², with the evidence for it.

    Attributes
    ----------
    model : SVDD
        Fitted to all of `X` at the choice.
    path : SVDDPath
        The grid that was searched.
    fired : bool
        False if no σ² met the rule's condition, so that its fall-back was used.
    target_rejection, background_acceptance : ndarray of the grid's shape, or None
        The shares of held-out samples rejected and of the background accepted, if measured.
    """

    model: SVDD
    path: SVDDPath
    fired: bool = True
    target_rejection: np.ndarray | None = None
    background_acceptance: np.ndarray | None = None

    @property
    def nu(self) -> float:
        return self.model.nu

    @property
    def sigma2(self) -> float | None:
        return self.model.sigma2_

    @property
    def params(self) -> dict[str, Any]:
        """The arguments of `SVDD` that give this choice."""
        return {"nu": self.nu, "kernel": self.model.kernel, "sigma2": self.sigma2}

    def __repr__(self) -> str:
        return f"Selection(nu={self.nu:.3g}, sigma2={self.sigma2:.3g}, fired={self.fired})"


def paper_sigma2_rule(
    X: ArrayLike,
    nu: float,
    kernel: str = "chi2",
    sigma2s: ArrayLike | None = None,
    tolerance: float = 0.02,
) -> Selection:
    """Widen the kernel until the share of support vectors first comes down to ν.

    That share is never below ν, and in high dimensions it may level off well above. Then
    ``fired`` is False, and the answer is the first σ² within `tolerance` of the lowest share.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    nu : float in (0, 1]
    kernel : {"chi2", "rbf"}
    sigma2s : array-like, optional
        By default 31 widths on a log scale: for χ² from the paper's 0.1, else around the median
        distance.
    tolerance : float
        How far above ν the share may be. With 0 the rule is taken to the letter.

    Returns
    -------
    Selection
    """
    path = _paper_path(X, [nu], kernel, sigma2s)
    columns, fired = _first_to_reach_nu(path, tolerance)
    return Selection(path[0, columns[0]], path, bool(fired[0]))


def paper_nu_rule(
    X: ArrayLike,
    background: ArrayLike,
    kernel: str = "chi2",
    nus: ArrayLike | None = None,
    sigma2s: ArrayLike | None = None,
    tolerance: float = 0.02,
) -> Selection:
    """Give each ν its σ² by `paper_sigma2_rule`, and keep the one that accepts least background.

    Rejected targets cost nothing here, so the largest ν nearly always wins; `select_svdd`
    counts them. Of equal candidates the first is kept.

    Parameters
    ----------
    X, kernel, sigma2s, tolerance
        As for `paper_sigma2_rule`.
    background : array-like of shape (m, n_features)
        Samples from outside the class. They are never trained on.
    nus : array-like, optional
        By default 0.05, 0.1, 0.2, ..., 0.9.

    Returns
    -------
    Selection
    """
    path = _paper_path(X, NUS if nus is None else nus, kernel, sigma2s)
    columns, fired = _first_to_reach_nu(path, tolerance)
    acceptance = path.accepted_fraction(background)
    i = int(np.argmin(acceptance[np.arange(len(columns)), columns]))
    return Selection(path[i, columns[i]], path, bool(fired[i]), background_acceptance=acceptance)


def select_svdd(
    X: ArrayLike,
    background: ArrayLike | None = None,
    kernel: str = "rbf",
    nus: ArrayLike | None = None,
    sigma2s: ArrayLike | None = None,
    random_state: Any = 0,
) -> Selection:
    """Choose ν and σ² by five-fold cross-validation, which counts rejected targets too.

    With a background, the choice minimises held-out rejection plus background acceptance. Junk
    in `X` that is like the background, or targets in the background, only rescale that sum, so
    its minimum stays in place.

    Without one, ν is the candidate nearest to the share of samples that form a group of their
    own by being far from their neighbours. Then σ² is the narrowest at which held-out samples
    are rejected about as often as ν promises: within two standard errors.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        At least five rows. The search uses a random 1,000 of them at most.
    background : array-like of shape (m, n_features), optional
        Samples that are mostly from outside the class.
    kernel : {"rbf", "chi2"}
    nus, sigma2s : array-like, optional
        The candidates; give one to fix it. By default ν runs from 0.05 to 0.9, and σ² over 17
        widths around the median distance.
    random_state : int, RandomState or None
        Draws the folds.

    Returns
    -------
    Selection
    """
    _require_width(kernel)
    rows = SVDD(kernel=kernel)._training_rows(X)
    if len(rows) < _N_FOLDS:
        raise ValueError(
            f"Selection needs {_N_FOLDS} samples, not {len(rows)}: set ν and σ² by hand."
        )
    if background is not None:
        background = as_rows(background, "background")
    drawn = rows[check_random_state(random_state).permutation(len(rows))[:_MAX_CROSS_VALIDATED]]
    tuner = SVDDTuner(drawn, kernel)
    path = _ascending_path(tuner, NUS if nus is None else nus, sigma2s, tuner.sigma2_grid(17))

    rejection, acceptance = np.zeros((2, *path.support_fraction.shape))
    for fold in range(_N_FOLDS):
        held_out = np.arange(len(drawn)) % _N_FOLDS == fold
        trained = SVDDTuner(drawn[~held_out], kernel).path(path.nus, path.sigma2s)
        rejection += (1 - trained.accepted_fraction(drawn[held_out])) * held_out.mean()
        if background is not None:
            acceptance += trained.accepted_fraction(background) / _N_FOLDS

    if background is None:
        i = int(np.argmin(np.abs(path.nus - _isolated_share(tuner.distances))))
        j, fired = _narrowest_consistent(rejection[i], path.nus[i], len(drawn))
    else:
        (i, j), fired = divmod(int(np.argmin(rejection + acceptance)), len(path.sigma2s)), True
    model = SVDD(float(path.nus[i]), kernel, float(path.sigma2s[j])).fit(X)
    return Selection(model, path, fired, rejection, None if background is None else acceptance)


def _require_width(kernel: str) -> None:
    if kernel not in KERNELS_WITH_WIDTH:
        raise ValueError(f"Choosing σ² needs a kernel of {KERNELS_WITH_WIDTH}, not {kernel!r}.")


def _ascending_path(
    tuner: SVDDTuner, nus: ArrayLike, sigma2s: ArrayLike | None, default: np.ndarray
) -> SVDDPath:
    return tuner.path(nus, default if sigma2s is None else np.sort(sigma2s, axis=None))


def _paper_path(X: ArrayLike, nus: ArrayLike, kernel: str, sigma2s: ArrayLike | None) -> SVDDPath:
    _require_width(kernel)
    tuner = SVDDTuner(X, kernel, _COUNTING_TOL)
    default = tuner.sigma2_grid(31)
    if kernel == "chi2":
        default = np.geomspace(PAPER_FIRST_SIGMA2, max(100, default[-1]), len(default))
    return _ascending_path(tuner, nus, sigma2s, default)


def _first_to_reach_nu(path: SVDDPath, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each ν's column by the σ² rule, and whether the rule fired."""
    if not tolerance >= 0:
        raise ValueError(f"tolerance is a share of the samples, 0 or more, not {tolerance!r}.")
    slack = tolerance + 1e-12
    lowest = path.support_fraction.min(axis=1)
    fired = lowest <= path.nus + slack
    goal = np.where(fired, path.nus, lowest) + slack
    return np.argmax(path.support_fraction <= goal[:, None], axis=1), fired


def _narrowest_consistent(rejection: np.ndarray, nu: float, n: int) -> tuple[int, bool]:
    """Narrow the kernel for as long as held-out rejection stays near ν, or near its own floor."""
    margin = 2 * np.sqrt(nu * (1 - nu) / n)
    fired = rejection.min() <= nu + margin
    consistent = rejection <= (nu if fired else rejection.min()) + margin
    column = int(np.flatnonzero(consistent)[-1])
    while column and consistent[column - 1]:
        column -= 1
    return column, bool(fired)


def _isolated_share(distances: Distances) -> float:
    """Split the samples in two by their distance to their neighbours; return the far share.

    It is 0 unless two normal groups fit the log distances better, by BIC, than one skewed group.
    """
    from scipy.stats import skewnorm
    from sklearn.mixture import GaussianMixture

    n = len(distances)
    nearest = np.sort(distances.among(np.arange(n)), axis=1)[:, 1 : 2 + n // 10]
    isolation = np.log(nearest.mean(axis=1) / distances.typical + 1e-3)
    if np.ptp(isolation) < 1e-9:
        return 0.0
    isolation = (isolation - isolation.mean()) / isolation.std()
    one = 2 * skewnorm.nnlf(skewnorm.fit(isolation), isolation) + 3 * np.log(n)
    two = GaussianMixture(2, covariance_type="tied", random_state=0).fit(isolation[:, None])
    if two.bic(isolation[:, None]) >= one:
        return 0.0
    return float(two.weights_[np.argmax(two.means_)])
