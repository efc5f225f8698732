"""Checks for the exercises of lesson 07."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..checks import Case, Exercise, cases_from


def _rate(
    scores: np.ndarray,
    hits: np.ndarray,
    n_objects: int,
    n_images: int,
    fppi: float,
    allowed: Callable = lambda false, n, fppi: false / n <= fppi,
) -> float:
    false_above = np.sum(scores[~hits] > scores[hits, None], axis=1)
    return np.sum(allowed(false_above, n_images, fppi)) / n_objects


def _cases() -> list[Case]:
    def draw(rng: np.random.Generator) -> tuple:
        hits = rng.permutation(np.repeat([True, False], rng.integers(3, 12, 2)))
        n_objects, n_images = hits.sum() + rng.integers(4), rng.integers(3, 12)
        return rng.normal(size=len(hits)), hits, n_objects, n_images, rng.random()

    scores = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4])
    hits = np.array([True, False, True, False, False, True])
    examples = {
        "room for one false positive": (scores, hits, 3, 4, 0.3),
        "objects that are never found": (scores, hits, 5, 4, 1.0),
        "detections out of order": (scores[::-1], hits[::-1], 3, 8, 0.125),
        "false positives exactly at the limit": (scores, hits, 3, 4, 0.75),
        "a false positive first, and none allowed": (scores, ~hits, 3, 4, 0.0),
    }
    return cases_from(_rate, examples, draw)


_MISTAKES: dict[str, Callable] = {
    "Recall counts every object, found or not.": (
        lambda scores, hits, n_objects, *rest: _rate(scores, hits, hits.sum(), *rest)
    ),
    "A threshold keeps the highest scores, not the lowest.": (
        lambda scores, *rest: _rate(-scores, *rest)
    ),
    "The detections come in no particular order. Sort the hits by score.": (
        lambda scores, *rest: _rate(-np.arange(len(scores)), *rest)
    ),
    "The limit itself is allowed.": partial(_rate, allowed=lambda false, n, fppi: false / n < fppi),
    "The limit is on false positives per image.": partial(
        _rate, allowed=lambda false, n, fppi: false <= fppi
    ),
}

EXERCISES = {"detection_rate": Exercise(_cases, mistakes=_MISTAKES)}
