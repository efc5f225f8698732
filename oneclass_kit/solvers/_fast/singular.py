"""Shrinking the singular values of a wide matrix that changes little from call to call."""

import numpy as np

_SPARE = 4  # directions followed beyond the rank, so that a rising singular value is seen


class SingularShrinker:
    """Soft-threshold singular values without a full SVD.

    The singular values of a wide M come from the small matrix ``M M'``. When few of them survive,
    even that is wasteful: one step of subspace iteration from the last call's directions will do.
    The step is inexact, but its error vanishes as M settles, and the duality gap does not trust it.

    Attributes
    ----------
    left, values : ndarray
        The last result is ``(left * values) @ right()``, with the largest value first.
    guess : ndarray or None
        Rows that nearly span the leading right singular vectors. None asks for an exact step.
    """

    def __init__(self, guess: np.ndarray | None) -> None:
        self.guess = guess

    def shrink(self, M: np.ndarray, threshold: float) -> None:
        """Lower each singular value of `M` by `threshold`, stopping at zero, in place."""
        frame = None if self.guess is None else np.linalg.qr(M @ self.guess.T)[0]
        reduced = M if frame is None else frame.T @ M
        squares, vectors = np.linalg.eigh(reduced @ reduced.T)
        sigma = np.sqrt(np.maximum(squares[::-1], 0))
        rank = int(np.count_nonzero(sigma > threshold))
        followed = 2 * rank if rank == len(sigma) else rank + _SPARE
        iterate = 2.5 * followed < len(M)
        vectors = np.ascontiguousarray(vectors[:, ::-1][:, : followed if iterate else rank])
        self._rows = rows = vectors.T @ reduced  # right singular vectors times their values
        self._sigma = sigma[:rank]
        self.left = vectors[:, :rank] if frame is None else frame @ vectors[:, :rank]
        self.values = self._sigma - threshold
        self.guess = rows if iterate else None
        if iterate and len(rows) < followed:
            self.guess = np.vstack([rows, sketch(M, followed - len(rows))])
        np.matmul(self.left * (self.values / self._sigma), rows[:rank], out=M)

    def right(self) -> np.ndarray:
        """Return the right singular vectors of the last result, as rows."""
        return self._rows[: len(self._sigma)] / self._sigma[:, None]


def sketch(M: np.ndarray, count: int) -> np.ndarray:
    """Return `count` fixed pseudo-random mixtures of the rows of `M`."""
    return np.random.default_rng(count).standard_normal((count, len(M)), dtype=M.dtype) @ M


def spectral_norm(M: np.ndarray) -> float:
    """Return the largest singular value of a wide matrix."""
    return float(np.sqrt(np.linalg.eigvalsh(M @ M.T).max(initial=0)))
