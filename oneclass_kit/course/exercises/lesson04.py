"""Checks for the exercises of lesson 04."""

import numpy as np

from ..checks import Case, Exercise


def _case(
    description: str, degrees: list, lengths: list, sums: dict[int, float], advice: str
) -> Case:
    gradients = np.array(lengths) * np.exp(1j * np.radians(degrees))
    expected = [sums.get(k, 0.0) for k in range(18)]
    return Case(description, (gradients.real, gradients.imag), expected=expected, advice=advice)


def _direction_histogram() -> list[Case]:
    return [
        _case("gradients on bin centres", [0, 40, 40], [1, 2, 3], {0: 1, 2: 5}, "Add up lengths."),
        _case("angles between centres", [15, 27], [1, 2], {1: 3}, "Take the nearest centre."),
        _case("opposite gradients", [60, 240], [1, 2], {3: 1, 12: 2}, "There are 360 degrees."),
        _case(
            "a 2 x 2 cell with angles near 360 degrees",
            [[355, 340], [5, 180]],
            [[1, 2], [3, 4]],
            {0: 4, 9: 4, 17: 2},
            "Angles wrap round, and a cell has rows and columns.",
        ),
    ]


EXERCISES = {"direction_histogram": Exercise(_direction_histogram)}
