"""SVDD around the core of a contaminated set, whose share of junk is not known."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import check_positive
from ..solvers.kernels import cross_distances
from .svdd import SVDD

MIN_SAMPLES = 5
_SHRINKING = (0.7, 0.5, 0.35, 0.25, 0.25)  # the core's share in the first rounds
_GROWING_ROUNDS = 4
_CLOSEST_PAIRS = 0.06
_SURELY_ALIKE = 0.43  # this far from "unrelated" towards the kept samples is always kept
_SAME = 1e-3  # of the typical squared distance: nearer than this, two samples are copies


class TrimmedSVDD(OutlierMixin, BaseEstimator):
    """Find the largest group of samples that resemble one another, and describe it by SVDD.

    SVDD puts its weight on the *least* typical samples, so junk pulls its centre. Here the set
    is first trimmed to its most typical quarter, which then grows back to all that resemble it.

    Parameters
    ----------
    nu : float in (0, 1]
        SVDD's ν, as a share of the core.
    sigma2 : float, optional
        The width of the Gaussian kernel. By default, half the median squared distance.
    unrelated : float, optional
        The squared distance between samples that have nothing in common: 2 for centred vectors
        of unit length. With it a clean set is kept whole; without it every set is cut in two.

    Attributes
    ----------
    core_ : ndarray of bool, of shape (n_samples,)
    svdd_ : SVDD
        Fitted to the core's kernel matrix.
    support_vectors_ : ndarray of shape (n_support, n_features)
    sigma2_ : float
    offset_ : float
        The score from which a sample is kept.
    """

    def __init__(
        self, nu: float = 0.5, sigma2: float | None = None, unrelated: float | None = None
    ) -> None:
        self.nu = nu
        self.sigma2 = sigma2
        self.unrelated = unrelated

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the core of the rows of `X`, its sphere and a threshold; `y` is ignored."""
        rows = validate_data(
            self, X, dtype=[np.float64, np.float32], ensure_min_samples=MIN_SAMPLES
        )
        check_positive(sigma2=self.sigma2)
        distances = cross_distances(rows, rows)
        distances = (distances + distances.T) / 2
        np.fill_diagonal(distances, 0)
        self.typical_ = float(np.median(distances[distances > 0])) if distances.any() else 1.0
        self.sigma2_ = self.typical_ / 2 if self.sigma2 is None else float(self.sigma2)
        self.core_ = self._find_core(distances)
        kernel = np.exp(-distances[np.ix_(self.core_, self.core_)] / self.sigma2_)
        self.svdd_ = SVDD(self.nu, "precomputed").fit(kernel)
        support = np.flatnonzero(self.core_)[self.svdd_.support_]
        self.support_vectors_ = rows[support]
        self.offset_ = self._threshold(self._scores(distances[:, support]))
        return self

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return σ² log Σ αᵢ k(x, xᵢ), which orders rows as nearness to the centre does.

        A row's own copy is left out of the sum, so that training rows and new ones are scored
        alike. The score is minus a soft mean of the squared distances to the support vectors.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return self._scores(cross_distances(rows, self.support_vectors_))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the score above the threshold."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Label each row +1 (keep) or -1 (drop)."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def _scores(self, distances: np.ndarray) -> np.ndarray:
        votes = distances > _SAME * self.typical_
        votes[~votes.any(axis=1)] = True
        weights = votes * self.svdd_.dual_coef_
        weights /= weights.sum(axis=1, keepdims=True)
        exponents = np.where(votes, -distances / self.sigma2_, -np.inf)
        return self.sigma2_ * logsumexp(exponents, b=weights, axis=1)

    def _find_core(self, distances: np.ndarray) -> np.ndarray:
        """Shrink from the whole set and from its densest spot, and grow the tighter result."""
        # The floor keeps a small tight group, of near copies say, from outweighing a large one.
        others = ~np.eye(len(distances), dtype=bool)
        distances = np.maximum(distances, np.quantile(distances[others], _CLOSEST_PAIRS)) * others
        neighbours = np.argsort(distances, axis=1)[:, : max(3, len(distances) // 6)]
        densest = np.take_along_axis(distances, neighbours, axis=1).sum(axis=1).argmin()
        cores = [
            _shrink(distances, np.ones(len(distances), dtype=bool), _SHRINKING),
            _shrink(
                distances, np.isin(range(len(distances)), neighbours[densest]), _SHRINKING[-2:]
            ),
        ]
        core = max(cores, key=lambda core: float(np.median(_nearness(distances, core)[core])))
        for _ in range(_GROWING_ROUNDS):
            nearness = _nearness(distances, core)
            core = nearness >= min(self._threshold(nearness), _top(nearness, _SHRINKING[-1]))
        return core

    def _threshold(self, scores: np.ndarray) -> float:
        """Settle halfway between the mean kept score and the mean dropped one."""
        threshold = _top(scores, _SHRINKING[-1])
        for _ in range(30):
            kept = scores >= threshold
            high = min(scores[kept].mean(), scores.max())  # a mean can round upwards
            if not kept.all():
                threshold = min(high, (high + scores[~kept].mean()) / 2)
            if self.unrelated is not None:
                threshold = min(threshold, _SURELY_ALIKE * (high + self.unrelated) - self.unrelated)
        return float(threshold)


def _nearness(distances: np.ndarray, core: np.ndarray) -> np.ndarray:
    """Return minus each sample's mean distance to the *other* members of the core."""
    return -(distances @ core) / (core.sum() - core)


def _shrink(distances: np.ndarray, core: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    for share in shares:
        nearness = _nearness(distances, core)
        core = nearness >= _top(nearness, share)
    return core


def _top(scores: np.ndarray, share: float) -> float:
    """Return the lowest score among the best `share` of the samples, which are at least three."""
    return float(np.sort(scores)[-max(3, round(share * len(scores)))])
