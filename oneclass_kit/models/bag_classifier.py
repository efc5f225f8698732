"""What every classifier of bags shares: checks, scaling and class labels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .bags import BagScaler, check_bag_labels, check_bags

MAX_BAGS = 10_000  # the kernel between the bags then takes 800 MB


class BagClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A two-class classifier of bags, on features standardised as in the training bags."""

    def fit(self, bags: Iterable[ArrayLike], y: ArrayLike) -> Self:
        """Learn from labelled bags.

        Parameters
        ----------
        bags : list of arrays of shape (n_instances, d)
        y : array-like of shape (n_bags,)
            Two classes. The one that sorts last (1, True, "yes") is the positive one.
        """
        checked = check_bags(bags)
        if len(checked) > MAX_BAGS:
            raise ValueError(
                f"{len(checked):,} bags are over the limit. Fit on {MAX_BAGS:,} of them."
            )
        self.classes_, positive = check_bag_labels(y, len(checked))
        self.n_features_in_ = checked[0].shape[1]
        self.scaler_ = BagScaler(checked)
        self._fit(self.scaler_(checked), positive)
        return self

    def decision_function(self, bags: Iterable[ArrayLike]) -> np.ndarray:
        """Return one score a bag, above 0 for ``classes_[1]``."""
        return self._decide(self._standardise(bags))

    def predict(self, bags: Iterable[ArrayLike]) -> np.ndarray:
        """Return the class of each bag."""
        is_positive = self.decision_function(bags) > 0
        return self.classes_[is_positive.astype(int)]

    def _standardise(self, bags: Iterable[ArrayLike]) -> list[np.ndarray]:
        check_is_fitted(self)
        return self.scaler_(check_bags(bags, self.n_features_in_))

    @abstractmethod
    def _fit(self, bags: list[np.ndarray], positive: np.ndarray) -> None:
        """Learn from standardised bags."""

    @abstractmethod
    def _decide(self, bags: list[np.ndarray]) -> np.ndarray:
        """Score standardised bags."""
