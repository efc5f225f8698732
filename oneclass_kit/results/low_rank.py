"""From a matrix or a clip to its low-rank and sparse parts."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._progress import progress
from ..datasets.frames import Frames, load_frames
from ..datasets.images import ImageSet
from ..datasets.tables import Table, load_table
from ..solvers.pursuit import rpca
from .display import gallery_picture
from .exports import PathLike, new_folder, place_in, write_csv

__all__ = ["LowRankSplit", "split_low_rank"]

_FRAMES_SHOWN = 6


@dataclass(frozen=True, eq=False, repr=False)
class LowRankSplit:
    """What `split_low_rank` returns. In a notebook it shows the input and its two parts.

    Attributes
    ----------
    data, low_rank, sparse : ndarray
        Of shape (n_rows, n_columns), or (n_frames, height, width).
    rank : int
    lam : float
    source : Table, Frames or None
    """

    data: np.ndarray
    low_rank: np.ndarray
    sparse: np.ndarray
    rank: int
    lam: float
    source: Table | Frames | None

    def export(self, folder: PathLike) -> None:
        """Write both parts to a new folder: two CSV files, or two folders of PNG frames.

        A frame of the sparse part shows its absolute value.
        """
        with new_folder(folder) as draft:
            if isinstance(self.source, Table):
                for name, values in {"low_rank": self.low_rank, "sparse": self.sparse}.items():
                    write_csv(self.source.with_data(values), draft / f"{name}.csv")
                return
            numbers = [f"frame_{index:05d}" for index in range(len(self.data))]
            names = self.source.names if self.source else numbers
            for index, frame_name in enumerate(progress(names, "Writing frames")):
                for name, frame in self._pictures(index).items():
                    Image.fromarray(frame).save(place_in(draft / name, frame_name, ".png"))

    def __repr__(self) -> str:
        return f"LowRankSplit(shape {self.data.shape})"

    def _repr_png_(self) -> bytes | None:
        if self.data.ndim == 2:
            return None
        shown = np.unique(np.linspace(0, len(self.data) - 1, _FRAMES_SHOWN).astype(int))
        tiles = [self._grey(self.data[index]) for index in shown]
        titles = [f"frame {index}" for index in shown]
        for name in ("low_rank", "sparse"):
            tiles += [self._pictures(index)[name] for index in shown]
            titles += [name.replace("_", " ")] * len(shown)
        return gallery_picture(tiles, titles, "", columns=len(shown)).png

    def _pictures(self, index: int) -> dict[str, np.ndarray]:
        low_rank, sparse = self.low_rank[index], np.abs(self.sparse[index])
        return {"low_rank": self._grey(low_rank), "sparse": self._grey(sparse)}

    def _grey(self, frame: np.ndarray) -> np.ndarray:
        return np.clip(np.rint(np.nan_to_num(frame) * 255 / self._white), 0, 255).astype(np.uint8)

    @cached_property
    def _white(self) -> float:
        return max(1.0, float(np.nanmax(self.data)))


def split_low_rank(source: Any, lam: float | None = None, **options: Any) -> LowRankSplit:
    """Split a matrix, or the frames of a fixed camera, into low rank plus sparse.

    Parameters
    ----------
    source
        A table as for `load_table`, whose empty cells are filled in by the low-rank part; frames
        as for `load_frames`; or an array of shape (n_frames, height, width).
    lam : float, optional
        The weight on the sparse part. A smaller one gives a lower rank.
    **options
        For `rpca`, such as `tol`.

    Returns
    -------
    LowRankSplit
    """
    read: Table | Frames | None = None
    if _is_clip(source):
        read = load_frames(source)
        data = read.frames
    elif not isinstance(source, Table) and np.ndim(source) == 3:
        data = np.asarray(source, dtype=float)
    else:
        read = load_table(source, allow_missing=True)
        data = read.data
    parts = rpca(data.reshape(len(data), -1), lam, **options)
    low_rank, sparse = parts.low_rank.reshape(data.shape), parts.sparse.reshape(data.shape)
    return LowRankSplit(data, low_rank, sparse, parts.rank, parts.lam, read)


def _is_clip(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser().is_dir()
    if isinstance(source, list | tuple | np.ndarray) and len(source):
        return isinstance(source[0], str | os.PathLike) or np.ndim(source[0]) == 3
    return isinstance(source, Frames | ImageSet)
