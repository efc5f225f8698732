"""χ² distances between all pairs of 1000-bin histograms."""

from functools import partial

import cv2
import numpy as np
from harness import Case
from sklearn.metrics.pairwise import additive_chi2_kernel

import oneclass_kit as ok


def histograms(n, words):
    """Draw normalised histograms of `words` visual words each, some words commoner than others."""
    rng = np.random.default_rng(0)
    return rng.multinomial(words, rng.dirichlet(np.full(1000, 5.0)), n) / words


def with_opencv(H):
    rows = list(H.astype(np.float32))
    upper = np.zeros((len(H), len(H)))
    for i, row in enumerate(rows):
        upper[i, :i] = [cv2.compareHist(row, other, cv2.HISTCMP_CHISQR_ALT) for other in rows[:i]]
    return (upper + upper.T) / 4


def with_scikit_learn(H):
    return -additive_chi2_kernel(H) / 2


def same_distances(ours, theirs):
    difference = np.abs(ours - theirs).max()
    assert difference < 1e-6, f"by {difference:.0e}"
    return f"within {difference:.0e}"


def cases():
    for n in (120, 2000):
        for words in (100, 20_000):
            H = histograms(n, words)
            peers = {
                "OpenCV": partial(with_opencv, H),
                "scikit-learn": partial(with_scikit_learn, H),
            }
            work = f"χ², n = {n:,}, {np.mean(H > 0):.0%} of 1000 bins filled"
            yield Case(work, partial(ok.chi2_distance, H), peers, 20, same_distances)
