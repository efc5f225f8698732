"""Checks for the exercises of lesson 03."""

import numpy as np

from ..checks import Case, Exercise


def _best_instances() -> list[Case]:
    errors = np.array([0.9, 0.2, 0.7, 0.4])
    return [
        Case(
            "rho = 1",
            (errors, 1),
            np.array([False, True, False, False]),
            "Return one True or False for each instance. A small error is a good fit.",
        ),
        Case(
            "rho = 2",
            (errors, 2),
            np.array([False, True, False, True]),
            "argsort lists positions in order of error; it does not give each position's place.",
        ),
        Case(
            "rho above the size of the bag",
            (errors[:2], 3),
            np.array([True, True]),
            "A bag that small is taken whole.",
        ),
        Case(
            "tied errors",
            (np.array([0.5, 0.5, 0.5]), 2),
            verify=lambda marks: None if np.sum(marks) == 2 else "exactly rho must be marked.",
        ),
    ]


EXERCISES = {"best_instances": Exercise(_best_instances)}
