"""The frames of a clip, as the rows of a matrix."""

import math
import os
import re
from dataclasses import dataclass

import numpy as np
from PIL import Image

from .._checks import check_counts
from .._parallel import parallel_map
from .images import Images, ImageSet, load_images
from .pixels import white_level

MAX_FRAME_VALUES = 25_000_000
_USUAL_SIDE = 160
_LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True, eq=False, repr=False)
class Frames:
    """What `load_frames` returns.

    Attributes
    ----------
    frames : ndarray of shape (n_frames, height, width)
        Grey levels from 0 to 1, on one scale for the whole clip.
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
    frames: "Images | Frames", max_side: int | None = _USUAL_SIDE, n_jobs: int | None = None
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
        if max_side in (_USUAL_SIDE, max(frames.shape)):
            return frames
        frames = frames.images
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
    check_clip_size(len(images), shrunk_shape((sizes[0, 1], sizes[0, 0]), max_side))

    def grey(index: int) -> tuple[np.ndarray, int]:
        if (stored := images.deep(index)) is None:
            return images.read(index, max_side) @ _LUMA, 255
        stored = np.atleast_3d(stored)
        levels = stored[..., :3] @ _LUMA if stored.shape[2] > 2 else stored[..., 0]
        return shrunk(levels, max_side), white_level(stored)

    levels, whites = zip(*parallel_map(grey, range(len(images)), n_jobs, "Reading"), strict=True)
    clip = np.array(levels)
    # One scale for the clip: a typical frame's, stretched to hold the brightest pixel.
    white = max(sorted(whites)[len(whites) // 2], clip.max())
    return Frames(np.maximum(clip, 0) / white, images)


def check_clip_size(n_frames: int, shape: tuple[int, ...]) -> None:
    """Refuse a clip that is too large to split."""
    if n_frames * math.prod(shape) > MAX_FRAME_VALUES:
        raise ValueError(
            f"These {n_frames} frames hold over {MAX_FRAME_VALUES:,} pixels. Pass fewer frames, "
            f"or max_side={math.isqrt(MAX_FRAME_VALUES // n_frames)} or less."
        )


def shrunk_shape(shape: tuple[int, ...], max_side: int | None) -> tuple[int, ...]:
    """Return a frame's height and width once no side is longer than `max_side`."""
    if max_side is not None:
        check_counts(max_side=max_side)
    shrink = max(1, max(shape) / max_side) if max_side else 1
    return tuple(max(1, round(side / shrink)) for side in shape)


def shrunk(frame: np.ndarray, max_side: int | None) -> np.ndarray:
    """Return a grey frame as floats, with no side longer than `max_side`."""
    height, width = shrunk_shape(frame.shape, max_side)
    if (height, width) != frame.shape:
        image = Image.fromarray(frame.astype(np.float32))
        frame = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
    return frame.astype(float)
