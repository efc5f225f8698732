"""Checks for the exercises of lesson 07."""

import numpy as np

from ..checks import Case, Exercise


def _detection_rate() -> list[Case]:
    scores = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4])
    hits = np.array([True, False, True, False, False, True])
    return [
        Case("room for one false positive", (scores, hits, 3, 4, 0.3), expected=2 / 3),
        Case(
            "objects that are never found",
            (scores, hits, 5, 4, 1.0),
            expected=3 / 5,
            advice="Recall counts every object, found or not.",
        ),
        Case(
            "detections out of order",
            (scores[::-1], hits[::-1], 3, 8, 0.25),
            expected=2 / 3,
            advice="A threshold keeps the highest scores.",
        ),
        Case(
            "false positives exactly at the limit",
            (scores, hits, 3, 4, 0.75),
            expected=1.0,
            advice="The limit itself is allowed.",
        ),
        Case("a false positive first, and none allowed", (scores, ~hits, 3, 4, 0.0), expected=0.0),
    ]


EXERCISES = {"detection_rate": Exercise(_detection_rate)}
