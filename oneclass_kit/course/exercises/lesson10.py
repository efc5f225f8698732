"""Checks for the exercises of lesson 10."""

import numpy as np

from ..checks import Case, Exercise


def _margin() -> list[Case]:
    scores = np.array([0.1, 0.5, 0.9, 0.8, 0.2, 0.1, 0.3, 0.2])
    return [
        Case("one clear peak", (scores, 2), expected=0.6, advice="A peak's flanks are no rivals."),
        Case("a radius of 0", (scores, 0), expected=0.1, advice="Only the peak is left out."),
        Case("two equal peaks", (np.array([0.7, 0.1, 0.1, 0.7]), 1), expected=0.0),
        Case(
            "a peak at the very start",
            (np.array([0.9, 0.8, 0.7, 0.1, 0.4]), 2),
            expected=0.5,
            advice="A slice that starts below 0 wraps round.",
        ),
    ]


EXERCISES = {"margin": Exercise(_margin)}
