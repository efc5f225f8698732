"""The numbers and rules on the map of ν and σ²."""

from collections.abc import Callable
from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from .. import models
from ..models.svdd_grid import SVDDTuner
from ..models.svdd_rules import NUS, Selection
from .landscape import Landscape, Setting

WIDTHS = 17  # as `select_svdd` tries, so that its choice is the lowest cell


class SphereSurvey:
    """Fit SVDD at each cell, beside the cross-validation that `select_svdd` does on that grid."""

    def __init__(
        self, tuner: SVDDTuner, background: ArrayLike | None, good: ArrayLike | None
    ) -> None:
        self._background, self._good = background, good
        self._sigma2s = tuner.sigma2_grid(WIDTHS).tolist()
        rules: dict[str, Callable[[], Setting]] = {"select_svdd": lambda: self._sound().params}
        if background is not None:
            rules["paper 2's rules"] = lambda: (
                models.paper_nu_rule(self._X, background, self._kernel).params
            )
        self.landscape = Landscape({"sigma2": self._sigma2s, "nu": NUS}, self._numbers, rules)
        self.use(tuner)

    def use(self, tuner: SVDDTuner) -> None:
        """Start the map again, on the rows of `tuner`."""
        self._tuner, self._X, self._kernel = tuner, tuner.distances.X, tuner.distances.kernel
        self._selection: Selection | None = None
        self.landscape.reset()

    def errors(self, model: models.SVDD) -> dict[str, float]:
        """Return the mistakes of `model` on the rows that it has not seen, if any were given."""
        kinds = {"background accepted": (self._background, 1), "good lost": (self._good, -1)}
        return {
            name: float(np.mean(model.predict(rows) == wrong))
            for name, (rows, wrong) in kinds.items()
            if rows is not None
        }

    def _sound(self) -> Selection:
        if self._selection is None:
            self._selection = models.select_svdd(
                self._X, self._background, self._kernel, NUS, self._sigma2s
            )
        return self._selection

    def _numbers(self, nu: float, sigma2: float) -> dict[str, float]:
        sound, cell = self._sound(), (list(NUS).index(nu), self._sigma2s.index(sigma2))
        assert sound.target_rejection is not None
        numbers = {"held-out rejected": sound.target_rejection[cell]}
        if sound.background_acceptance is not None:
            error = sound.target_rejection[cell] + sound.background_acceptance[cell]
            numbers = {"cross-validated error": error} | numbers
        model = copy(self._tuner).fit(nu, sigma2)
        shares = {
            "support share": model.support_fraction_,
            "outside share": model.outside_fraction_,
        }
        return numbers | self.errors(model) | shares
