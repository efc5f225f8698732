"""Principal axes, and measuring vectors by how they differ from a reference set."""

from dataclasses import dataclass

import numpy as np

_MAX_AXES = 128


def principal_axes(samples: np.ndarray, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squares along the `count` strongest axes, and those axes as rows.

    The samples are not centred here. The strongest axis comes last.
    """
    wide = len(samples) < samples.shape[1]  # then a row for each sample makes the smaller matrix
    squares, vectors = np.linalg.eigh(samples @ samples.T if wide else samples.T @ samples)
    strongest = slice(-count if count else None, None)
    squares, axes = np.maximum(squares[strongest], 0), vectors[:, strongest].T
    return squares, unit_rows(axes @ samples) if wide else axes


def whitening_matrix(samples: np.ndarray, ridge: float) -> np.ndarray:
    """Return (C + r I)^(-1/2) for the second moments C, where r is `ridge` mean variances."""
    squares, axes = principal_axes(samples)
    variances = squares / len(samples)
    floor = ridge * (variances.sum() / samples.shape[1] or 1)
    damping = floor**-0.5 - (variances + floor) ** -0.5
    return np.eye(samples.shape[1], dtype=axes.dtype) * floor**-0.5 - axes.T * damping @ axes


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
        variances, axes = principal_axes(reference - mean, _MAX_AXES)
        floor = ridge * reference.var(axis=0).sum()
        strong = variances > 1e-3 * floor
        return cls(mean, axes[strong], 1 - np.sqrt(floor / (variances[strong] + floor)))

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
