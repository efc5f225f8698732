"""The χ² distance between histograms."""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import as_samples
from ._fast.chi2 import chi2_between


def chi2_distance(X: ArrayLike, Y: ArrayLike | None = None) -> np.ndarray:
    """Compute χ²(x, y) = ½ Σₖ (xₖ - yₖ)² / (xₖ + yₖ) between rows, with 0/0 = 0.

    Parameters
    ----------
    X : array-like of shape (n, n_bins)
        Non-negative histograms. They are not normalised here.
    Y : array-like of shape (m, n_bins), optional
        By default `X`, which takes half the time.

    Returns
    -------
    ndarray of shape (n, m)
        Exactly 0 between equal rows, and at most 1 between rows that sum to 1.
    """
    first = as_samples(X, "X", histograms=True)
    second = first if Y is None else as_samples(Y, "Y", histograms=True)
    if first.shape[1] != second.shape[1]:
        raise ValueError(
            f"X has {first.shape[1]} bins and Y has {second.shape[1]}: use one codebook for both."
        )
    return chi2_between(first, second)
