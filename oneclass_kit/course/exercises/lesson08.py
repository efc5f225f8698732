"""Checks for the exercises of lesson 08."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..checks import Case, Exercise, cases_from


def _standardise(
    bags: list[np.ndarray], new_bag: np.ndarray, ddof: int = 0, if_constant: float = 1
) -> np.ndarray:
    rows = np.vstack(bags)
    deviation = np.where(np.ptp(rows, axis=0), rows.std(axis=0, ddof=ddof), if_constant)
    return (new_bag - rows.mean(axis=0)) / deviation


def _cases() -> list[Case]:
    def draw(rng: np.random.Generator) -> tuple:
        d = rng.integers(2, 6)
        centre, scale = rng.integers(-5, 6, d), 10 ** rng.uniform(-2, 2, d) * (rng.random(d) < 0.8)
        bags = [rng.normal(centre, scale, (n, d)) for n in rng.integers(1, 6, rng.integers(2, 5))]
        return bags, rng.normal(centre, 3, (rng.integers(1, 5), d))

    train = [np.array([[0.0, 10.0]]), np.array([[2.0, 30.0]])]
    ragged = [np.array([[1.0], [1.0], [5.0]]), np.array([[5.0]])]
    constant = [np.array([[0.0, 7.0], [2.0, 7.0]])]
    examples = {
        "a new bag far from the training bags": (train, np.array([[3.0, 20.0], [5.0, 0.0]])),
        "training bags of different sizes": (ragged, np.array([[7.0], [3.0]])),
        "a feature that is constant in training": (constant, np.array([[3.0, 7.0], [1.0, 9.0]])),
    }
    return cases_from(_standardise, examples, draw)


_MISTAKES: dict[str, Callable] = {
    "That is the leak: the new bag must have no say in the mean or the deviation.": (
        lambda bags, new_bag: _standardise([*bags, new_bag], new_bag)
    ),
    "You use the new bag's own statistics. Use those of the training bags.": (
        lambda bags, new_bag: _standardise([new_bag], new_bag)
    ),
    "A constant feature is divided by zero. Centre it, but do not divide it.": partial(
        _standardise, if_constant=0
    ),
    "A constant feature comes out as 0. Centre it, and keep what is left.": partial(
        _standardise, if_constant=np.inf
    ),
    "Your deviation divides by n - 1, and np.std by n.": partial(_standardise, ddof=1),
}

EXERCISES = {"standardise": Exercise(_cases, mistakes=_MISTAKES)}
