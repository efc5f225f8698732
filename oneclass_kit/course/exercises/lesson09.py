"""Checks for the exercises of lesson 09."""

from collections.abc import Callable

import numpy as np

from ..checks import Case, Exercise, cases_from


def _precision(is_good: np.ndarray, scores: np.ndarray, recall: float, extra: int = 0) -> float:
    wanted = int(np.ceil(recall * is_good.sum()))
    return wanted / (np.sum(scores >= np.sort(scores[is_good])[-wanted]) + extra)


def _cases() -> list[Case]:
    def draw(rng: np.random.Generator) -> tuple:
        is_good = rng.permutation(np.repeat([True, False], rng.integers(3, 12, 2)))
        return is_good, rng.normal(size=len(is_good)), rng.uniform(0.05, 1)

    is_good = np.array([True, False, True, False, False, True, True, False])
    scores, order = np.arange(8.0, 0, -1), [3, 6, 0, 5, 7, 1, 4, 2]
    examples = {
        "a list with its best image first": (is_good, scores, 0.5),
        "the same list, shuffled": (is_good[order], scores[order], 0.5),
        "a recall between two steps": (is_good, scores, 0.6),
        "full recall": (is_good, scores, 1.0),
    }
    return cases_from(_precision, examples, draw)


_MISTAKES: dict[str, Callable] = {
    "You read from the lowest score up. A larger score comes earlier.": (
        lambda is_good, scores, recall: _precision(is_good, -scores, recall)
    ),
    "You read the images as they come. Put them in order of score.": (
        lambda is_good, scores, recall: _precision(is_good, -np.arange(len(scores)), recall)
    ),
    "At index i you have read i + 1 images.": lambda is_good, scores, recall: _precision(
        is_good, scores, recall, extra=-1
    ),
    "Recall is a share of the good images, not of the whole list.": (
        lambda is_good, scores, recall: np.mean(
            is_good[np.argsort(-scores)][: int(np.ceil(recall * len(scores)))]
        )
    ),
}

EXERCISES = {"precision_at": Exercise(_cases, mistakes=_MISTAKES)}
