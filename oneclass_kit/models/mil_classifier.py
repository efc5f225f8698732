"""Telling positive bags from negative ones."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._parallel import parallel_map
from ._bag_classifier import BagClassifier
from ._bag_kernels import BagViews, ViewRidge
from ._bags import check_choice, check_counts
from ._error_svm import SUMMARIES, BagErrors, ErrorSVM
from .one_class_mil import OneClassMIL

__all__ = ["MILClassifier"]

_RHOS = (1, 3)
_FOLDS = 3


class MILClassifier(BagClassifier):
    """Classify bags of instances, given one label a bag.

    Parameters
    ----------
    recipe : {"best", "paper"}
        "paper" is section 5.3 of Wang et al. (2012): `OneClassMIL` on the positive bags, a
        summary of each bag's l1 errors, and a linear SVM. "best" is kernel ridge regression on
        each feature's extremes in a bag, on their ranks, and on the bag's nearness to a sample of
        training instances.
    subspace : {"auto", "rpca", "pca", None}
        "auto" is "rpca" for the paper's recipe and None for the best, where a subspace did not
        raise the accuracy on the benchmarks. With None, the paper's recipe is the control, in
        which an instance is its own error.
    rho : int, optional
        Positive instances a bag. By default the paper's recipe cross-validates 1 and 3, and
        the best takes 1.
    lam : float, optional
        See `OneClassMIL`. Like `rho`, it matters only with a subspace.
    summary : {"histogram", "profile"}
        A bag's errors as the paper's histogram, or as the mean absolute residual of each feature.
    n_init : int
        Random starts of `OneClassMIL`.
    random_state : int, RandomState or None
    n_jobs : int, optional
        Values of `rho` to try at once.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    one_class_ : OneClassMIL or None
        Fitted on the standardised positive bags. None without a subspace, as are the next two.
    rho_ : int or None
    lam_ : float or None
    """

    def __init__(
        self,
        recipe: str = "best",
        subspace: str | None = "auto",
        rho: int | None = None,
        lam: float | None = None,
        summary: str = "histogram",
        n_init: int = 2,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.subspace = subspace
        self.rho = rho
        self.lam = lam
        self.summary = summary
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def variant(self, recipe: str, summary: str) -> Self:
        """Return a fitted copy with another recipe or summary, and the same subspaces.

        The subspaces take most of the time, so this is the quick way to compare.
        """
        check_is_fitted(self)
        other = copy(self).set_params(recipe=recipe, summary=summary, subspace=self._subspace())
        other._check_options()
        other._fit_rule()
        return other

    def describe(self, bags: Iterable[ArrayLike]) -> np.ndarray:
        """Return the `summary` of each bag's errors, one row a bag."""
        standardised = self._standardise(bags)
        if self._rule.errors is None:
            raise ValueError('This model measures no errors. Fit it with subspace="rpca".')
        return self._rule.errors.describe(standardised, self._rule.summary)

    def _check_options(self) -> None:
        check_choice("recipe", self.recipe, ("best", "paper"))
        check_choice("subspace", self.subspace, ("auto", "rpca", "pca", None))
        check_choice("summary", self.summary, SUMMARIES)
        if self.rho is not None:
            check_counts(rho=self.rho)

    def _subspace(self) -> str | None:
        if self.subspace == "auto":
            return "rpca" if self.recipe == "paper" else None
        return self.subspace

    def _fit(self, bags: list[np.ndarray], positive: np.ndarray) -> None:
        self._check_options()
        self._bags, self._positive, self._candidates = bags, positive, []
        if subspace := self._subspace():
            rhos = (self.rho,) if self.rho else _RHOS if self.recipe == "paper" else (1,)
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            options = {
                "n_init": self.n_init,
                "max_iter": 100,
                "n_folds": _FOLDS,
                "random_state": seed,
                "n_jobs": 1,
            }
            self._candidates = parallel_map(
                lambda model: BagErrors(bags, positive, model),
                [OneClassMIL(rho, self.lam, subspace, **options) for rho in rhos],
                self.n_jobs,
            )
        self._fit_rule()

    def _fit_rule(self) -> None:
        bags, positive = self._bags, self._positive
        self._rule: ErrorSVM | ViewRidge
        if self.recipe == "paper":
            candidates = self._candidates or [BagErrors(bags, positive, None)]
            self._rule = ErrorSVM(candidates, positive, self.summary, self.random_state)
        else:
            views = BagViews(bags, positive, self.random_state)
            errors = self._candidates[0] if self._candidates else None
            self._rule = ViewRidge(views, positive, errors, self.summary)
        model = self.one_class_ = self._rule.errors.model if self._rule.errors else None
        self.rho_: int | None = model.rho if model else None
        self.lam_: float | None = model.lam_ if model else None

    def _decide(self, bags: list[np.ndarray]) -> np.ndarray:
        return self._rule.decide(bags)
