"""Telling the object from the look-alikes that share its shortlists."""

from dataclasses import dataclass, replace

import numpy as np

from ...._boxes import box_area
from ....models.whitening import principal_axes

SMALL_WINDOW = 0.025  # handicap for each e-fold by which a window is smaller than usual
SAME_WINDOW = 0.7  # a correlation that only a window's own copy reaches
N_CLUTTER = 10  # directions
EXAMPLES = 0.75  # the share of images whose best window becomes an example


@dataclass(frozen=True)
class Judge:
    """Scores windows against examples of the object. Boxes are in shares of the image's sides."""

    usual_area: float
    examples: np.ndarray  # (n, d): the clearest windows found
    clutter: np.ndarray  # (k, d): orthogonal directions in which false matches are strong

    def muffle(self, bag: np.ndarray) -> np.ndarray:
        """Turn the directions of clutter down to the level of the others."""
        return bag - bag @ self.clutter.T @ self.clutter

    def handicap(self, boxes: np.ndarray) -> np.ndarray:
        """Return what windows lose for being small: among so many, some match by chance."""
        return SMALL_WINDOW * np.log(np.maximum(self.usual_area / box_area(boxes), 1))

    def plausibility(self, boxes: np.ndarray, bag: np.ndarray) -> np.ndarray:
        """Correlate one image's windows with the mean example from the other images."""
        lengths = np.outer(np.linalg.norm(bag, axis=1), np.linalg.norm(self.examples, axis=1))
        is_own = (bag @ self.examples.T > SAME_WINDOW * lengths).any(axis=0)
        if is_own.mean() > 0.5:  # the object is the same everywhere, and one vote is no matter
            is_own[:] = False
        template = self.examples[~is_own].sum(axis=0)
        return bag @ template / max(np.linalg.norm(template), 1e-6) - self.handicap(boxes)

    def trained(self, boxes: list[np.ndarray], bags: list[np.ndarray]) -> "Judge":
        """Learn the clutter from the shortlists' losers, and new examples from their winners."""
        matches = [
            self.plausibility(*pair) + self.handicap(pair[0])
            for pair in zip(boxes, bags, strict=True)
        ]
        typical = np.median([match.max() for match in matches])
        is_loser = [(match < 0.6 * typical) & (match < match.max()) for match in matches]
        losers = np.vstack(bags)[np.concatenate(is_loser)]
        judge = self
        if len(losers) > 2 * N_CLUTTER:
            power, axes = principal_axes(losers, N_CLUTTER + 1)
            removed = 1 - np.sqrt(power[0] / np.maximum(power[1:], 1e-6))
            judge = replace(judge, clutter=np.sqrt(removed)[:, None] * axes[1:])
        bags = [judge.muffle(bag) for bag in bags]
        judge = replace(judge, examples=judge.muffle(judge.examples))
        for _ in range(2):
            scores = [judge.plausibility(*pair) for pair in zip(boxes, bags, strict=True)]
            clearest = np.argsort([-score.max() for score in scores])[
                : max(round(EXAMPLES * len(bags)), 3)
            ]
            judge = replace(
                judge, examples=np.array([bags[i][scores[i].argmax()] for i in clearest])
            )
        return judge
