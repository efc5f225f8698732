"""The low-rank and sparse parts of a matrix or a clip."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from .._progress import progress
from ..io.frames import Frames
from ..io.tables import Table
from ..io.writing import PathLike, new_folder, place_in, write_csv
from .display import gallery_picture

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
                    write_csv(self.source.frame_with_index(values), draft / f"{name}.csv")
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
