"""Checks for the exercises of lesson 09."""

import numpy as np

from ..checks import Case, Exercise


def _precision_at() -> list[Case]:
    is_good = np.array([True, False, True, False, False, True, True])
    scores = np.arange(7.0, 0, -1)
    order = [3, 6, 0, 5, 1, 4, 2]
    return [
        Case(
            "a list with its best image first",
            (is_good, scores, 0.5),
            expected=2 / 3,
            advice="A larger score comes earlier in the list.",
        ),
        Case("the same list, shuffled", (is_good[order], scores[order], 0.5), expected=2 / 3),
        Case("a recall between two steps", (is_good, scores, 0.6), expected=3 / 6),
        Case("full recall", (is_good, scores, 1.0), expected=4 / 7),
    ]


EXERCISES = {"precision_at": Exercise(_precision_at)}
