"""Photographs as bags of windows: what both recipes of discovery hand to Algorithm 1."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...io.images import ImageSet


class WindowFinder(Protocol):
    """How a recipe makes and judges windows. A frozen dataclass of arrays, so it can be saved."""

    def bag(self, images: ImageSet, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Return one image's windows, (n, 4) in full-size pixels, and their features, (n, d)."""

    def scores(self, windows: np.ndarray, bag: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Turn one bag's l1 errors into scores that compare across images; larger is better.

        Here `windows` are in shares of the image's width and height.
        """

    def cells(self, vector: np.ndarray) -> np.ndarray:
        """Lay a feature vector out as (rows, columns, channels)."""


@dataclass(frozen=True, repr=False)
class WindowBags:
    """The windows of each image and their features, computed once.

    Attributes
    ----------
    images : ImageSet
    windows : list of ndarray of shape (n_windows, 4)
        Each image's boxes, the most promising first: Algorithm 1 starts from that one.
    bags : list of ndarray of shape (n_windows, n_features)
    finder : WindowFinder
        Makes the same kind of bag from a new image.
    learn_from : ndarray of int, or None
        The numbers of the images that shape the model, if not all. The others are still searched.
    contenders : list of int, or None
        How many of each bag's leading windows Algorithm 1 may choose from, if not all.
        It is always offered at least rho.
    """

    images: ImageSet
    windows: list[np.ndarray]
    bags: list[np.ndarray]
    finder: WindowFinder
    learn_from: np.ndarray | None = None
    contenders: list[int] | None = None

    def __repr__(self) -> str:
        return f"WindowBags({len(self.bags)} images)"
