"""The frames of a clip, as the rows of a matrix."""

import os
import re
from dataclasses import dataclass

import numpy as np

from .._parallel import parallel_map
from .images import Images, ImageSet, load_images

MAX_FRAME_VALUES = 25_000_000
_LUMA = np.array([0.299, 0.587, 0.114]) / 255


@dataclass(frozen=True, eq=False, repr=False)
class Frames:
    """What `load_frames` returns.

    Attributes
    ----------
    frames : ndarray of shape (n_frames, height, width)
        Grey levels from 0 to 1.
    images : ImageSet
        The originals, in the same order.
    """

    frames: np.ndarray
    images: ImageSet

    @property
    def data(self) -> np.ndarray:
        """The matrix with a frame in each row."""
        return self.frames.reshape(len(self), -1)

    @property
    def shape(self) -> tuple[int, int]:
        """A frame's height and width."""
        return self.frames.shape[1], self.frames.shape[2]

    @property
    def names(self) -> list[str]:
        """The name of each frame."""
        return self.images.names

    def __len__(self) -> int:
        return len(self.frames)

    def __repr__(self) -> str:
        return f"Frames({len(self)} of {self.shape[1]}x{self.shape[0]})"


def load_frames(
    frames: "Images | Frames", max_side: int | None = 160, n_jobs: int | None = None
) -> Frames:
    """Read the frames of a fixed camera in grey.

    Parameters
    ----------
    frames : folder or list
        As for `load_images`, and all of one size. In a folder, ``2.png`` comes before ``10.png``.
    max_side : int or None
        Larger frames are shrunk to this. In all they may hold 25 million pixels.
    n_jobs : int, optional

    Returns
    -------
    Frames
    """
    if isinstance(frames, Frames):
        return frames
    images = load_images(frames, n_jobs)
    if isinstance(frames, str | os.PathLike):
        keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in images.names]
        images = images.subset(np.argsort(keys, kind="stable"))
    if len(images) < 2:
        raise ValueError("Too few frames: there is 1, and a clip needs at least 2.")
    names, sizes = images.names, images.sizes
    if (odd := np.flatnonzero((sizes != sizes[0]).any(axis=1))).size:
        first, other = ("{}x{}".format(*sizes[index]) for index in (0, odd[0]))
        raise ValueError(
            f"Frames must be of one size, but {names[0]} is {first} and {names[odd[0]]} is {other}."
        )
    if len(images) * images.read(0, max_side)[..., 0].size > MAX_FRAME_VALUES:
        raise ValueError(
            f"These {len(images)} frames hold over {MAX_FRAME_VALUES:,} pixels. "
            "Pass a smaller max_side, or fewer frames."
        )

    def grey(index: int) -> np.ndarray:
        return images.read(index, max_side) @ _LUMA

    return Frames(np.array(parallel_map(grey, range(len(images)), n_jobs, "Reading")), images)
