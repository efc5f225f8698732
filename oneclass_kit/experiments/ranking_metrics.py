"""How good a ranking of images is, in the terms of paper 2."""

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["equal_error_rate", "precision_at_recall", "ranking_curve"]


def equal_error_rate(is_good: ArrayLike, scores: ArrayLike) -> float:
    """Return the error where the share of good images dropped equals the share of junk kept.

    Parameters
    ----------
    is_good : array-like of bool
    scores : array-like
        Larger is more typical. The ROC is interpolated, so tied scores count as a coin toss.
    """
    good, junk = _counts_above(is_good, scores)
    if not junk[-1]:
        raise ValueError("An equal-error rate needs both good images and junk.")
    dropped, kept = np.r_[1, 1 - good / good[-1]], np.r_[0, junk / junk[-1]]
    return float(np.interp(0, kept - dropped, kept))


def ranking_curve(is_good: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return recall and precision as the threshold falls through each different score."""
    good, junk = _counts_above(is_good, scores)
    return good / good[-1], good / (good + junk)


def precision_at_recall(is_good: ArrayLike, scores: ArrayLike, recall: float = 0.15) -> float:
    """Return the share of good images in the shortest top list that reaches this recall."""
    if not 0 < recall <= 1:
        raise ValueError(f"recall is a share in (0, 1], not {recall!r}.")
    recalls, precisions = ranking_curve(is_good, scores)
    return float(precisions[np.argmax(recalls >= recall - 1e-12)])


def _counts_above(is_good: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Count the good images and the junk at or above each different score, highest first."""
    good, values = np.asarray(is_good) > 0, np.asarray(scores, dtype=float)
    if good.ndim != 1 or good.shape != values.shape or np.isnan(values).any():
        raise ValueError("Give one label and one score, not NaN, for each image.")
    if not good.any():
        raise ValueError("A ranking cannot be judged without any good image.")
    _, level = np.unique(-values, return_inverse=True)
    return np.bincount(level, good).cumsum(), np.bincount(level, ~good).cumsum()
