"""Checks for the exercises of lesson 10."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..checks import Case, Exercise, cases_from


def _margin(
    scores: np.ndarray,
    radius: int,
    is_rival: Callable = lambda offset, radius: abs(offset) > radius,
    summary: Callable = np.max,
) -> float:
    peak = scores.argmax()
    rivals = [score for at, score in enumerate(scores) if is_rival(at - peak, radius)]
    return scores[peak] - summary(rivals)


def _cases() -> list[Case]:
    def draw(rng: np.random.Generator) -> tuple:
        # A running sum gives a peak high flanks, as matches have. Cosines may all be negative.
        scores = np.convolve(rng.normal(size=rng.integers(14, 30)), np.ones(3) / 9, "valid")
        return scores - rng.choice([0, 0.6]), rng.integers(5)

    scores = np.array([0.1, 0.5, 0.9, 0.8, 0.2, 0.1, 0.3, 0.2])
    examples = {
        "one clear peak": (scores, 2),
        "a radius of 0": (scores, 0),
        "a rival just beyond the radius": (scores, 1),
        "two equal peaks": (np.array([0.7, 0.1, 0.1, 0.7]), 1),
        "a peak at the very start": (np.array([0.9, 0.8, 0.7, 0.1, 0.4]), 2),
        "a peak at the very end": (np.array([0.4, 0.1, 0.7, 0.8, 0.9]), 2),
        "negative scores": (scores - 1, 2),
    }
    return cases_from(_margin, examples, draw)


_MISTAKES: dict[str, Callable] = {
    "You take the runner-up, which is usually the peak's own flank. Use the radius.": (
        lambda scores, radius: _margin(scores, 0)
    ),
    "A position exactly `radius` away is no rival: it must be further.": partial(
        _margin, is_rival=lambda offset, radius: abs(offset) >= radius
    ),
    "You look only to the right of the peak. A rival may lie on either side.": partial(
        _margin, is_rival=lambda offset, radius: offset > radius
    ),
    "You subtract the mean of the far scores. The rival is the best of them.": partial(
        _margin, summary=np.mean
    ),
    "Scores may be negative, so a 0 in place of the near ones can pass for the rival.": partial(
        _margin, summary=partial(np.max, initial=0)
    ),
    "That is the rival's score. Subtract it from the best.": (
        lambda scores, radius: scores.max() - _margin(scores, radius)
    ),
}

EXERCISES = {"margin": Exercise(_cases, mistakes=_MISTAKES)}
