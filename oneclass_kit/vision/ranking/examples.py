"""A user's examples of good images and of junk: finding them, and mending the scores near them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...io.writing import PathLike
from ...solvers.kernels import Distances, cross_distances

Examples = PathLike | Iterable[PathLike]  # names of images in the folder, or paths of any

SAME_IMAGE = 1e-9  # a squared distance
_NEAREST = 3  # known images that have a say about another
_SHARPNESS = 4  # at twice the usual squared distance to a neighbour, 6% of a shift is left


def listed(examples: Examples | None, names: list[str]) -> list[str] | None:
    """Return the examples as text, after checking that each is among `names`, or is a file."""
    if examples is None:
        return None
    several = [examples] if isinstance(examples, str | os.PathLike) else examples
    found = [os.fspath(example) for example in several]
    for example in found:
        if example not in names and not Path(example).expanduser().is_file():
            raise ValueError(
                f"The example {example!r} is neither a file nor one of the images. "
                f"Give a path, or a name such as {names[0]!r}."
            )
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Corrections:
    """Shifts of score at some vectors, which fade with the distance from them.

    This is Shepard's interpolation, with a shift of 0 taken to lie one `spacing` from everywhere.
    """

    vectors: np.ndarray
    shifts: np.ndarray
    spacing: float

    @classmethod
    def among(cls, folder: np.ndarray, vectors: np.ndarray, shifts: np.ndarray) -> "Corrections":
        """Let shifts reach about as far as an image of `folder` is from its nearest neighbour.

        Of two shifts at one vector, the first holds.
        """
        nearest = np.sort(Distances(folder, "rbf").among(np.arange(len(folder))), axis=1)[:, 1]
        is_first = ~np.tril(cross_distances(vectors, vectors) < SAME_IMAGE, -1).any(axis=1)
        return cls(vectors[is_first], shifts[is_first], float(np.median(nearest)) or 1.0)

    def at(self, vectors: np.ndarray) -> np.ndarray:
        """Return the shift for each of `vectors`."""
        distances = cross_distances(vectors, self.vectors) / self.spacing + 1e-4
        nearest = np.argsort(distances, axis=1)[:, :_NEAREST]
        weights = np.take_along_axis(distances, nearest, axis=1) ** -_SHARPNESS
        return (weights * self.shifts[nearest]).sum(axis=1) / (weights.sum(axis=1) + 1)
