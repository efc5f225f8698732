"""Checks for the exercises of lesson 06."""

import numpy as np

from ..checks import Case, Exercise


def _word_histogram() -> list[Case]:
    words = np.array([[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]])
    spread = np.array([[0.0, 5.0], [1.0, 0.0], [3.0, 1.0], [0.0, 3.0]])
    return [
        Case("every word in use", (spread, words), expected=[0.25, 0.25, 0.5]),
        Case("one descriptor", (spread[:1], words), expected=[0, 0, 1]),
        Case(
            "a last word that never occurs",
            (spread[1:3], words),
            expected=[0.5, 0.5, 0],
            advice="Every word has a bin, even an empty one.",
        ),
    ]


def _sigma2_rule() -> list[Case]:
    widths = np.array([0.1, 0.3, 1.0, 3.0, 10.0])
    falling, level = np.array([0.9, 0.5, 0.21, 0.2, 0.2]), np.array([1, 0.6, 0.41, 0.4, 0.4])
    return [
        Case("a share that reaches ν", (widths, falling, 0.2, 0.02), expected=1.0),
        Case("no tolerance", (widths, falling, 0.2, 0.0), expected=3.0),
        Case(
            "a share that levels off above ν",
            (widths, level, 0.1, 0.02),
            expected=1.0,
            advice="What does argmax return when every entry is False?",
        ),
    ]


EXERCISES = {"word_histogram": Exercise(_word_histogram), "sigma2_rule": Exercise(_sigma2_rule)}
