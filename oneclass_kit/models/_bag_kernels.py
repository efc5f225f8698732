"""The default classifier of bags: kernel ridge regression on three views of a bag."""

from typing import Any

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from ._bags import clipped
from ._error_svm import BagErrors

_LANDMARKS = 512
_RIDGE = 0.1


class BagViews:
    """Describes a standardised bag by its extremes, their ranks, and its nearness to landmarks.

    The landmarks are training instances, drawn equally from the two classes and from each bag.
    """

    def __init__(self, bags: list[np.ndarray], positive: np.ndarray, random_state: Any) -> None:
        sizes = np.array([len(bag) for bag in bags])
        class_sizes = np.where(positive, positive.sum(), (~positive).sum())
        chances = np.repeat(0.5 / class_sizes / sizes, sizes)
        count = min(_LANDMARKS, len(chances))
        drawn = check_random_state(random_state).choice(len(chances), count, False, chances)
        sample = np.concatenate(bags)[drawn]
        self.sorted_columns = np.sort(sample.T)
        self.landmarks = clipped(sample)
        self.squared_norms = (self.landmarks**2).sum(axis=1)
        self.width = self.landmarks.var(axis=0).sum() or 1.0

        self.training = self.describe(bags)
        # A bag is at distance 0 from a landmark of its own, as no new bag will be. Give it the
        # nearness of the nearest other bag.
        nearness = self.training["nearness"]
        own = np.repeat(np.arange(len(bags)), sizes)[drawn], np.arange(count)
        nearness[own] = 0
        nearness[own] = nearness.max(axis=0)

    def describe(self, bags: list[np.ndarray]) -> dict[str, np.ndarray]:
        """Return each view as a table with one row a bag."""
        extremes = np.array([(bag.min(axis=0), bag.max(axis=0)) for bag in bags])
        ranks = [
            column.searchsorted(values, "left") + column.searchsorted(values, "right")
            for column, values in zip(self.sorted_columns, extremes.T, strict=True)
        ]
        distances = np.array([self._distances(clipped(bag)) for bag in bags])
        return {
            "extremes": clipped(extremes).reshape(len(bags), -1),
            "ranks": np.concatenate(ranks, dtype=float).T,
            "nearness": np.exp(-distances / self.width),
        }

    def _distances(self, bag: np.ndarray) -> np.ndarray:
        """Return the squared distance from each landmark to the nearest instance of `bag`."""
        partial = (bag**2).sum(axis=1, keepdims=True) - 2 * bag @ self.landmarks.T
        return partial.min(axis=0) + self.squared_norms


class ViewRidge:
    """Kernel ridge regression on the mean of one kernel a view. `errors` adds a fourth view."""

    def __init__(
        self,
        views: BagViews,
        positive: np.ndarray,
        errors: BagErrors | None = None,
        summary: str = "profile",
    ) -> None:
        self.views, self.errors, self.summary = views, errors, summary
        self.tables = dict(views.training)
        if errors is not None:
            self.error_scaler = StandardScaler()
            self.tables["errors"] = self.error_scaler.fit_transform(errors.training[summary])

        self.widths, self.weights = {}, {}
        kernel = np.ones((len(positive), len(positive)))  # the ones give the model an intercept
        for name, table in self.tables.items():
            distances = self._distances(name, table)
            self.widths[name] = distances.mean() or 1.0
            similarities = np.exp(distances / -self.widths[name], out=distances)
            # Every view gets the same variance in its kernel's feature space.
            self.weights[name] = 1 / len(self.tables) / (1 - similarities.mean() or 1.0)
            kernel += self.weights[name] * similarities
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        self.dual_coef = solve(kernel, 2.0 * positive - 1, assume_a="pos")

    def decide(self, bags: list[np.ndarray]) -> np.ndarray:
        """Return about 1 for a standardised bag that is positive, and -1 for a negative one."""
        tables = self.views.describe(bags)
        if self.errors is not None:
            tables["errors"] = self.error_scaler.transform(self.errors.describe(bags, self.summary))
        kernel = 1 + sum(
            self.weights[name] * np.exp(self._distances(name, table) / -self.widths[name])
            for name, table in tables.items()
        )
        return kernel @ self.dual_coef

    def _distances(self, name: str, table: np.ndarray) -> np.ndarray:
        if name == "extremes":  # heavy tails, which the l1 distance forgives
            return cdist(table, self.tables[name], "cityblock")
        return euclidean_distances(table, self.tables[name], squared=True)
