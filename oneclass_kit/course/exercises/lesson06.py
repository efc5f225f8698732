"""Checks for the exercises of lesson 06."""

from collections.abc import Callable
from functools import partial
from operator import le, lt

import numpy as np
from scipy.spatial.distance import cdist

from ..checks import Case, Exercise, cases_from


def _histogram(
    descriptors: np.ndarray, words: np.ndarray, metric: str | Callable = "euclidean"
) -> np.ndarray:
    return np.eye(len(words))[cdist(descriptors, words, metric).argmin(axis=1)].mean(axis=0)


def _histogram_cases() -> list[Case]:
    def draw(rng: np.random.Generator) -> tuple:
        n, k, d = rng.integers([3, 2, 2], [20, 8, 6])
        return rng.normal(size=(n, d)), rng.normal(size=(k, d))

    words = np.array([[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]])
    spread = np.array([[0.0, 5.0], [1.0, 0.0], [3.0, 1.0], [0.0, 3.0]])
    examples = {
        "every word in use": (spread, words),
        "one descriptor": (spread[:1], words),
        "a last word that never occurs": (spread[1:3], words),
    }
    return cases_from(_histogram, examples, draw)


_HISTOGRAM_MISTAKES: dict[str, Callable] = {
    "Every word has a bin, even an empty one at the end.": (
        lambda descriptors, words: np.trim_zeros(_histogram(descriptors, words), "b")
    ),
    "Those are counts. The histogram should sum to 1.": (
        lambda descriptors, words: len(descriptors) * _histogram(descriptors, words)
    ),
    "You measure by the ℓ1 distance. Words come from k-means, whose distance is Euclidean.": (
        partial(_histogram, metric="cityblock")
    ),
    "The word with the largest dot product need not be the nearest.": partial(
        _histogram, metric=lambda descriptor, word: -descriptor @ word
    ),
}


def _rule(
    sigma2s: np.ndarray, shares: np.ndarray, nu: float, tolerance: float, meets: Callable = le
) -> float:
    reached = meets(shares, nu + tolerance)
    return sigma2s[np.argmax(reached if reached.any() else meets(shares, shares.min() + tolerance))]


def _rule_cases() -> list[Case]:
    def draw(rng: np.random.Generator) -> tuple:
        # Sixty-fourths add up exactly, so rounding never decides a comparison.
        n = rng.integers(6, 14)
        shares = (np.sort(rng.integers(10, 28, n))[::-1] + rng.integers(-3, 4, n)) / 64
        return np.cumsum(rng.random(n)), shares, rng.integers(2, 20) / 64, rng.integers(5) / 64

    widths = np.array([0.1, 0.3, 1.0, 3.0, 10.0])
    examples = {
        "a share that falls past ν": (widths, np.array([0.9, 0.5, 0.21, 0.1, 0.05]), 0.2, 0.02),
        "no tolerance": (widths, np.array([0.9, 0.5, 0.26, 0.25, 0.125]), 0.25, 0.0),
        "a share that levels off above ν": (widths, np.array([1, 0.6, 0.41, 0.4, 0.4]), 0.1, 0.02),
    }
    return cases_from(_rule, examples, draw)


_RULE_MISTAKES: dict[str, Callable] = {
    "Your rule never uses ν. The lowest share matters only if no share comes down to ν.": (
        lambda sigma2s, shares, nu, tolerance: _rule(sigma2s, shares, -1, tolerance)
    ),
    "What does argmax return when every entry is False?": (
        lambda sigma2s, shares, nu, tolerance: sigma2s[np.argmax(shares <= nu + tolerance)]
    ),
    "If some share is within the tolerance of ν, the lowest share plays no part.": (
        lambda sigma2s, shares, nu, tolerance: _rule(
            sigma2s, shares, max(nu, shares.min()), tolerance
        )
    ),
    '"At most" includes the limit itself.': partial(_rule, meets=lt),
    "That is the position. Return the σ² there.": (
        lambda sigma2s, *rest: _rule(np.arange(len(sigma2s)), *rest)
    ),
}

EXERCISES = {
    "word_histogram": Exercise(_histogram_cases, mistakes=_HISTOGRAM_MISTAKES),
    "sigma2_rule": Exercise(_rule_cases, mistakes=_RULE_MISTAKES),
}
