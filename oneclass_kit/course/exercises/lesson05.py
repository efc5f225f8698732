"""Checks for the exercises of lesson 05."""

import numpy as np

from ...models.svdd import SVDD
from ..checks import Case, Exercise


def _distances_to_centre() -> list[Case]:
    X, Z = np.split(np.random.default_rng(0).normal(size=(9, 2)), [6])
    model = SVDD(0.5, "linear").fit(X)
    return [
        Case(
            "one training sample, which is then the centre",
            (np.ones(1), np.ones((1, 1)), np.array([[1.0], [0.25]]), np.ones(2)),
            expected=[0.0, 1.5],
        ),
        Case(
            "two unlike samples of equal weight, and a point like neither",
            (np.full(2, 0.5), np.eye(2), np.zeros((1, 2)), np.ones(1)),
            expected=[1.5],
            advice="The centre's own squared length is not 1.",
        ),
        Case(
            "the linear kernel, with unequal weights",
            (model.alpha_, X @ X.T, Z @ X.T, np.sum(Z**2, axis=1)),
            expected=-model.score_samples(Z),
            advice="Each sample counts by its weight, and k(z, z) need not be 1.",
        ),
    ]


def _shares() -> list[Case]:
    return [
        Case(
            "every support vector at the cap",
            (np.array([0.5, 0, 0.5, 0]), 0.5),
            expected=(0.5, 0.5),
        ),
        Case(
            "some support vectors under the cap",
            (np.array([0.4, 0.4, 0.15, 0.05, 0]), 0.5),
            expected=(0.4, 0.8),
            advice="A support vector under the cap is on the sphere, not beyond it.",
        ),
        Case(
            "a cap that no weight reaches",
            (np.array([0.5, 0.5, 0, 0]), 0.3),
            expected=(0.0, 0.5),
            advice="The cap comes from ν and n, and need not be the largest weight.",
        ),
    ]


EXERCISES = {"distances_to_centre": Exercise(_distances_to_centre), "shares": Exercise(_shares)}
