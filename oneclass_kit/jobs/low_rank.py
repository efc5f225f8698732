"""From a matrix or a clip to its low-rank and sparse parts."""

import os
from pathlib import Path
from typing import TypeGuard

import numpy as np

from ..io.frames import Frames, load_frames
from ..io.images import Images, ImageSet
from ..io.sheet import Cells
from ..io.tables import Table, load_table
from ..results.low_rank import LowRankSplit
from ..solvers.pursuit import RPCAResult, rpca


def split_low_rank(
    source: Cells | Table | Images | Frames,
    lam: float | None = None,
    *,
    tol: float = 1e-5,
    max_iter: int = 5000,
    warm_start: RPCAResult | None = None,
) -> LowRankSplit:
    """Split a matrix, or the frames of a fixed camera, into low rank plus sparse.

    Parameters
    ----------
    source
        A table as for `load_table`, whose empty cells are filled in by the low-rank part; frames
        as for `load_frames`; or an array of shape (n_frames, height, width).
    lam : float, optional
        The weight on the sparse part. A smaller one gives a lower rank.
    tol, max_iter, warm_start
        As for `rpca`.

    Returns
    -------
    LowRankSplit
    """
    read: Table | Frames | None = None
    if _is_clip(source):
        read = load_frames(source)
        data = read.frames
    elif isinstance(source, np.ndarray | list | tuple) and np.ndim(source) == 3:
        data = np.asarray(source, dtype=float)
    else:
        read = load_table(source, allow_missing=True)
        data = read.data
    parts = rpca(
        data.reshape(len(data), -1), lam, tol=tol, max_iter=max_iter, warm_start=warm_start
    )
    low_rank, sparse = parts.low_rank.reshape(data.shape), parts.sparse.reshape(data.shape)
    return LowRankSplit(data, low_rank, sparse, parts.rank, parts.lam, read)


def _is_clip(source: object) -> TypeGuard[Images | Frames]:
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser().is_dir()
    if isinstance(source, list | tuple | np.ndarray) and len(source):
        return isinstance(source[0], str | os.PathLike) or np.ndim(source[0]) == 3
    return isinstance(source, Frames | ImageSet)
