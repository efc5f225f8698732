"""Measuring vectors by how they differ from a reference set."""

from dataclasses import dataclass

import numpy as np

__all__ = ["Whitening", "unit_rows"]

_MAX_AXES = 128


@dataclass(frozen=True, eq=False, repr=False)
class Whitening:
    """Subtract a reference set's mean, damp the directions in which it varies, and normalise.

    Afterwards two unrelated vectors are nearly at right angles, and two that differ from the
    reference in the same way are not.
    """

    mean: np.ndarray
    axes: np.ndarray
    damping: np.ndarray

    @classmethod
    def learn(cls, reference: np.ndarray, ridge: float = 1.5) -> "Whitening":
        """Approximate (covariance + r I)^(-1/2), where r is `ridge` mean eigenvalues."""
        mean = reference.mean(axis=0)
        centred = reference - mean
        variances, mixes = np.linalg.eigh(centred @ centred.T)  # small: a row for each sample
        floor = ridge * variances.mean()
        top = np.flatnonzero(variances > 1e-3 * floor)[-_MAX_AXES:]
        axes = (mixes[:, top] / np.sqrt(variances[top])).T @ centred
        return cls(mean, axes, 1 - np.sqrt(floor / (variances[top] + floor)))

    @classmethod
    def centring(cls, reference: np.ndarray) -> "Whitening":
        """Only subtract the mean, and damp nothing."""
        return cls(reference.mean(axis=0), reference[:0].copy(), np.empty(0, reference.dtype))

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Return the rows of `X`, whitened and of unit length."""
        centred = X - self.mean
        centred -= (centred @ self.axes.T * self.damping) @ self.axes
        return unit_rows(centred)


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
    return X / np.where(lengths > 0, lengths, 1)[:, None]
