"""Cutting an image into segments, and pricing the use of one segment in place of another."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import find_objects
from scipy.spatial.distance import cdist
from skimage.color import rgb2lab
from skimage.segmentation import felzenszwalb

__all__ = ["Segments", "segment"]

_SIDE = 300
_LAB_RANGE = np.array([[0, -80, -80], [100, 80, 80]], dtype=np.float32)
_LAB_BINS = np.array([8, 16, 16])


@dataclass(frozen=True, repr=False)
class Segments:
    """The segments of a reduced copy of an image. Lengths are in that copy's pixels.

    Attributes
    ----------
    labels : ndarray of shape (height, width)
        Each pixel's segment.
    areas : ndarray of shape (n,)
    boxes : ndarray of shape (n, 4)
    histograms : ndarray of shape (n, n_colours)
        Pixel counts over the Lab bins that occur in the image.
    """

    labels: np.ndarray
    areas: np.ndarray
    boxes: np.ndarray
    histograms: np.ndarray

    def __len__(self) -> int:
        return len(self.areas)

    def __repr__(self) -> str:
        return f"Segments({len(self)} in {self.labels.shape[1]} x {self.labels.shape[0]} pixels)"

    def costs(self) -> np.ndarray:
        """Return the cost ``s + (1 - s) a`` of one pixel of each segment in place of each other.

        `a` is the distance between colour histograms and `s` the Hausdorff distance between
        boxes, both scaled to [0, 1].
        """
        shares = self.histograms / self.areas[:, None]
        appearance = cdist(shares, shares, "cityblock") / 2
        spatial = cdist(self.boxes, self.boxes, "chebyshev") / max(self.labels.shape)
        return spatial + (1 - spatial) * appearance

    def border_shares(self) -> np.ndarray:
        """Return the share of the image's border that each segment covers."""
        border = np.concatenate([*self.labels[[0, -1]], *self.labels.T[[0, -1]]])
        return np.bincount(border, minlength=len(self)) / len(border)

    def group_boxes(self) -> np.ndarray:
        """Merge neighbours, small and alike ones first, and return the box of every group."""
        touching = np.zeros((len(self), len(self)), dtype=bool)
        touching[self.labels[1:], self.labels[:-1]] = True
        touching[self.labels[:, 1:], self.labels[:, :-1]] = True
        return _merge(touching | touching.T, self.histograms.copy(), self.boxes.copy())


def segment(image: np.ndarray, side=_SIDE, k=200, sigma=0.5, min_size=100) -> Segments:
    """Segment a copy of an image, at most 300 pixels long, by Felzenszwalb's graph method.

    Parameters
    ----------
    image : ndarray of shape (height, width, 3)
        RGB, uint8.

    Returns
    -------
    Segments
    """
    small = Image.fromarray(image)
    small.thumbnail((side, side), Image.Resampling.BILINEAR)
    pixels = np.asarray(small)
    labels = felzenszwalb(pixels, scale=k, sigma=sigma, min_size=min_size)
    areas = np.bincount(labels.ravel()).astype(float)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in find_objects(labels + 1)]
    return Segments(labels, areas, np.array(boxes, dtype=float), _lab_histograms(pixels, labels))


def _lab_histograms(pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    lab = rgb2lab(pixels / np.float32(255)).reshape(-1, 3)
    low, high = _LAB_RANGE
    bins = ((lab - low) * (_LAB_BINS / (high - low))).astype(int)
    colours = np.ravel_multi_index(tuple(bins.T), tuple(_LAB_BINS), mode="clip")
    colours = (np.bincount(colours) > 0).cumsum()[colours] - 1  # leave out the empty bins
    shape = (labels.max() + 1, colours.max() + 1)
    counts = np.bincount(labels.ravel() * shape[1] + colours, minlength=shape[0] * shape[1])
    return counts.reshape(shape).astype(float)


def _merge(touching, histograms, boxes):
    n = len(boxes)
    areas = histograms.sum(1)
    total = areas.sum()
    np.fill_diagonal(touching, False)

    def sim(i):
        j = np.flatnonzero(touching[i])
        out = np.full(n, -np.inf)
        u = np.hstack(
            [np.minimum(boxes[j, :2], boxes[i, :2]), np.maximum(boxes[j, 2:], boxes[i, 2:])]
        )
        out[j] = (
            np.minimum(histograms[j] / areas[j, None], histograms[i] / areas[i]).sum(1) * CW
            - (u[:, 2] - u[:, 0]) * (u[:, 3] - u[:, 1]) / total
        )
        return out

    S = np.array([sim(i) for i in range(n)])
    out = list(boxes.copy())
    for _ in range(n - 1):
        i, j = divmod(S.argmax(), n)
        histograms[i] += histograms[j]
        areas[i] += areas[j]
        boxes[i] = np.r_[
            np.minimum(boxes[i, :2], boxes[j, :2]), np.maximum(boxes[i, 2:], boxes[j, 2:])
        ]
        touching[i] |= touching[j]
        touching[:, i] |= touching[:, j]
        touching[j] = touching[:, j] = False
        touching[i, i] = False
        S[j] = S[:, j] = -np.inf
        S[i] = S[:, i] = sim(i)
        out.append(boxes[i].copy())
    return np.array(out)


CW = 0.3
