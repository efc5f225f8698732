"""Checks for the exercises of lesson 02."""

import numpy as np

from ...solvers.l1 import l1_regression
from ..checks import Case, Exercise


def _best_multiple() -> list[Case]:
    def case(description: str, b: list[float], x: list[float], advice: str) -> Case:
        expected = l1_regression([b], [x]).coef[0, 0]
        return Case(description, (np.array(b, float), np.array(x, float)), expected, advice=advice)

    return [
        case("a row of ones", [1, 1, 1, 1, 1], [22, 58, 19, 21, 20], "Think of the thermometers."),
        case("unequal entries", [1, 5, 1], [1, 35, 2], "Some votes pull harder than others."),
        case("negative entries", [1, -4, 2], [1, -20, 6], "A force is never negative."),
        case("a zero entry", [0, 2, 1, 2], [0, 2, 3, 10], "Can w change that entry's error?"),
    ]


def _best_row() -> list[Case]:
    B = np.ones((1, 3))
    close, far, faint = [5, 5, 6], [1, -4, 9], [0.01, -0.02, 0]
    return [
        Case("rows of similar size", (B, np.array([far, close], float)), expected=1),
        Case(
            "a bag with a faint row",
            (B, np.array([faint, far, close])),
            expected=2,
            advice="A small error is not the same as a small share.",
        ),
        Case(
            "a bag with a row of zeros",
            (B, np.array([far, close, [0, 0, 0]], float)),
            expected=1,
            advice="What share does your code give to the zeros?",
        ),
    ]


EXERCISES = {"best_multiple": Exercise(_best_multiple), "best_row": Exercise(_best_row)}
