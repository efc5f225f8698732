"""Section 5.3 of Wang et al. (2012): a linear SVM on the errors of each bag's instances."""

from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from ._svm_search import best_svm
from .one_class_mil import OneClassMIL
from .subspace import absolute_residuals, measure_bags

SUMMARIES = ("histogram", "profile")
_BINS = 10
_COSTS = (0.3, 3.0, 30.0)


class BagErrors:
    """A subspace of the positive bags, and the summaries of a bag's errors against it.

    Parameters
    ----------
    bags : list of arrays
        The training bags, standardised.
    positive : boolean array
    model : OneClassMIL or None
        Not yet fitted. None is the control: no subspace, so an instance is its own error.
    """

    def __init__(
        self, bags: list[np.ndarray], positive: np.ndarray, model: OneClassMIL | None
    ) -> None:
        self.model = model
        self.components = np.empty((0, bags[0].shape[1]))
        # The SVM must learn from errors like those of new bags, so no bag is measured against a
        # subspace that it helped to fit. Negative bags take the same subspaces, in turn.
        order = np.argsort(~positive, kind="stable")
        ordered = [bags[index] for index in order]
        held_out = [self.components]
        if model is not None:
            result = model.fit(ordered[: positive.sum()]).history_[-1]
            self.components, held_out = result.components, result.held_out
        residuals = measure_bags(absolute_residuals, held_out, ordered)
        errors = np.concatenate(residuals).sum(axis=1)
        self.bin_edges = np.quantile(errors, np.arange(1, _BINS) / _BINS)
        self.training = {
            summary: self._summarise(residuals, summary)[order.argsort()] for summary in SUMMARIES
        }

    def describe(self, bags: list[np.ndarray], summary: str) -> np.ndarray:
        """Return one row for each new bag."""
        return self._summarise(measure_bags(absolute_residuals, [self.components], bags), summary)

    def _summarise(self, residuals: list[np.ndarray], summary: str) -> np.ndarray:
        if summary == "profile":
            return np.array([bag.mean(axis=0) for bag in residuals])
        bins = [self.bin_edges.searchsorted(bag.sum(axis=1)) for bag in residuals]
        return np.array([np.bincount(bag, minlength=_BINS) / len(bag) for bag in bins])


class ErrorSVM:
    """A linear SVM on whichever of the `candidates` cross-validates best."""

    def __init__(
        self, candidates: list[BagErrors], positive: np.ndarray, summary: str, random_state: Any
    ) -> None:
        tables = [candidate.training[summary] for candidate in candidates]
        scalers = [StandardScaler().fit(table) for table in tables]
        scaled = [scaler.transform(table) for scaler, table in zip(scalers, tables, strict=True)]
        kernels = [table @ table.T / table.shape[1] for table in scaled]
        best, self.svm = best_svm(kernels, positive, _COSTS, random_state)
        self.errors, self.scaler, self.table = candidates[best], scalers[best], scaled[best]
        self.summary = summary

    def decide(self, bags: list[np.ndarray]) -> np.ndarray:
        """Return the SVM's decision value for each standardised bag."""
        table = self.scaler.transform(self.errors.describe(bags, self.summary))
        return self.svm.decision_function(table @ self.table.T / table.shape[1])
