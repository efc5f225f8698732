"""Checks for the exercises of lesson 08."""

import numpy as np

from ..checks import Case, Exercise


def _standardise() -> list[Case]:
    train = [np.array([[0.0, 10.0]]), np.array([[2.0, 30.0]])]
    ragged = [np.array([[1.0], [1.0], [5.0]]), np.array([[5.0]])]
    constant = [np.array([[0.0, 7.0], [2.0, 7.0]])]
    return [
        Case(
            "a new bag far from the training bags",
            (train, np.array([[3.0, 20.0], [5.0, 0.0]])),
            [[2.0, 0.0], [4.0, -2.0]],
            "The new bag must have no say in the mean or the deviation.",
        ),
        Case(
            "training bags of different sizes",
            (ragged, np.array([[7.0], [3.0]])),
            [[2.0], [0.0]],
            "Take the statistics over all the training instances.",
        ),
        Case(
            "a feature that is constant in training",
            (constant, np.array([[3.0, 7.0], [1.0, 9.0]])),
            [[2.0, 0.0], [0.0, 2.0]],
            "Centre such a feature, but do not divide it.",
        ),
    ]


EXERCISES = {"standardise": Exercise(_standardise)}
