"""Checks for the exercises of lesson 01."""

import numpy as np

from ...solvers.pursuit import rpca
from ..checks import Case, Exercise


def _pursuit_cost() -> list[Case]:
    X = np.array([[3.0, 0], [0, -4]])
    noisy = np.random.default_rng(0).normal(size=(6, 9))
    best = rpca(noisy, 0.4)
    return [
        Case("L = X", (X, X, 0.5), expected=7.0, advice="The nuclear norm is a plain sum."),
        Case("L = 0", (X, 0 * X, 0.5), expected=3.5, advice="Every entry of S counts, by size."),
        Case("a wide matrix", (noisy, best.low_rank, 0.4), expected=best.objective),
    ]


def _dual_floor() -> list[Case]:
    X, ones = np.array([[1.0, 2], [3, 4]]), np.ones((2, 2))
    return [
        Case("a Y that meets both conditions", (X, ones / 10, 0.5), expected=1.0),
        Case("a Y with too large a singular value", (X, ones, 1.0), expected=5.0),
        Case(
            "a Y with an entry too far below zero",
            (X, np.diag([-0.8, 0.4]), 0.2),
            expected=0.2,
            advice="There are two conditions, and the one on entries is about their size.",
        ),
        Case("a Y that breaks both conditions", (X, 3 * ones, 0.25), expected=2.5),
    ]


EXERCISES = {"pursuit_cost": Exercise(_pursuit_cost), "dual_floor": Exercise(_dual_floor)}
