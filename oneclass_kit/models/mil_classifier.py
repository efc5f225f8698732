"""The default classifier of bags: kernel ridge regression on three views of a bag."""

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist

from .._checks import Seed
from ..solvers.kernels import cross_distances
from .bag_classifier import BagClassifier
from .bag_views import BagViews

_RIDGE = 0.1


class MILClassifier(BagClassifier):
    """Classify bags of instances, given one label a bag.

    It is kernel ridge regression on each feature's extremes in a bag, on their ranks, and on the
    bag's nearness to a sample of training instances. Paper 1's method is `SubspaceClassifier`.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None
        Draws that sample.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    """

    def __init__(self, *, random_state: Seed = 0) -> None:
        self.random_state = random_state

    def _fit(self, bags: list[np.ndarray], positive: np.ndarray) -> None:
        self.views_ = BagViews(bags, positive, self.random_state)
        tables = self.views_.training
        self.widths_, self.weights_ = {}, {}
        kernel = np.ones((len(positive), len(positive)))  # the ones give the model an intercept
        for name, table in tables.items():
            distances = self._distances(name, table)
            self.widths_[name] = distances.mean() or 1.0
            similarities = np.exp(distances / -self.widths_[name], out=distances)
            # Every view gets the same variance in its kernel's feature space.
            self.weights_[name] = 1 / len(tables) / (1 - similarities.mean() or 1.0)
            kernel += self.weights_[name] * similarities
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        self.dual_coef_ = solve(kernel, 2.0 * positive - 1, assume_a="pos")

    def _decide(self, bags: list[np.ndarray]) -> np.ndarray:
        kernel = 1 + sum(
            self.weights_[name] * np.exp(self._distances(name, table) / -self.widths_[name])
            for name, table in self.views_.describe(bags).items()
        )
        return kernel @ self.dual_coef_

    def _distances(self, name: str, table: np.ndarray) -> np.ndarray:
        if name == "extremes":  # heavy tails, which the l1 distance forgives
            return cdist(table, self.views_.training[name], "cityblock")
        return cross_distances(table, self.views_.training[name])
