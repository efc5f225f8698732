"""One photograph, ready to be described at any place and scale."""

import numpy as np
from PIL import Image

from ...._boxes import in_pixels
from ....io.images import ImageSet
from ...features.hog import hog_of_boxes
from ...features.resampling import Resampler
from .borders import inside_plain_border
from .whitening import Whitener

READ_SIDE = 640  # pixels: larger photographs are reduced as they are read
CELL = 6  # pixels


class Photo:
    """A reduced copy of a picture. Boxes are in the pixels of the full-size image.

    Parameters
    ----------
    pixels : ndarray of shape (height, width, 3)
    frame : ndarray of shape (4,)
        The box that these pixels fill.
    tilt : float
        The degrees, anticlockwise, by which they were turned about their centre.
    """

    def __init__(self, pixels: np.ndarray, frame: np.ndarray, tilt: float = 0) -> None:
        self.pixels, self.frame, self.tilt = pixels, frame, tilt
        self._to_full = np.tile((frame[2:] - frame[:2]) / pixels.shape[1::-1], 2)
        self._picture = Resampler(pixels)

    @classmethod
    def read(cls, images: ImageSet, index: int) -> "Photo":
        """Read one image, without any plain border."""
        whole = np.r_[0.0, 0.0, images.sizes[index]]
        photo = cls(images.read(index, max_side=READ_SIDE), whole)
        return photo.cropped(inside_plain_border(photo.pixels))

    def cropped(self, part: np.ndarray) -> "Photo":
        """Keep a part of the picture, given in shares of its sides: ``0 0 1 1`` is all of it."""
        corners = np.rint(in_pixels(part, self.pixels.shape[1::-1])).astype(int)
        left, top, right, bottom = corners
        if (bottom - top, right - left) == self.pixels.shape[:2]:
            return self
        frame = np.tile(self.frame[:2], 2) + corners * self._to_full
        return Photo(self.pixels[top:bottom, left:right], frame)

    def tilted(self, degrees: float) -> "Photo":
        """Turn the picture within its frame."""
        turned = Image.fromarray(self.pixels).rotate(degrees, Image.Resampling.BILINEAR)
        return Photo(np.asarray(turned), self.frame, degrees)

    def untilt(self, boxes: np.ndarray) -> np.ndarray:
        """Move boxes to where they lay before the picture was turned."""
        cos, sin = np.cos(np.radians(self.tilt)), np.sin(np.radians(self.tilt))
        offset = (boxes[:, :2] + boxes[:, 2:] - self.frame[:2] - self.frame[2:]) / 2
        return boxes + np.tile(offset @ [[cos, sin], [-sin, cos]] - offset, 2)

    def hog(self, boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Return the HoG of (n, 4) boxes, each stretched to `shape` cells."""
        inside = (boxes - np.tile(self.frame[:2], 2)) / self._to_full
        return hog_of_boxes(self._picture, inside, shape, CELL)

    def cells(
        self, whitener: Whitener, boxes: np.ndarray, mirrored: np.ndarray, shape: tuple[int, ...]
    ) -> np.ndarray:
        """Return the whitened cells of boxes, mirrored where asked, and blank off the picture."""
        rows, columns = shape
        step = (boxes[:, 2:] - boxes[:, :2]) / (columns, rows)
        with_neighbours = self.hog(boxes + np.hstack([-step, step]), (rows + 2, columns + 2))
        cells = whitener(with_neighbours)[:, 1:-1, 1:-1]
        x = boxes[:, :1] + step[:, :1] * (np.arange(columns) + 0.5)
        y = boxes[:, 1:2] + step[:, 1:] * (np.arange(rows) + 0.5)
        left, top, right, bottom = self.frame
        on_picture = ((top < y) & (y < bottom))[:, :, None] & ((left < x) & (x < right))[:, None]
        cells = cells * on_picture[..., None]
        cells[mirrored] = whitener.mirror(cells[mirrored])
        return cells

    def grid(self, n_cells: float, stretch: float = 1.0) -> tuple[int, int]:
        """Return the rows and columns of about `n_cells` cells, each `stretch` as wide as high."""
        width, height = self.frame[2:] - self.frame[:2]
        return grid_shape(n_cells, width / height / stretch)


def grid_shape(n_cells: float, aspect: float) -> tuple[int, int]:
    """Return the rows and columns of a grid of about `n_cells`, `aspect` times as wide as high."""
    return max(round((n_cells / aspect) ** 0.5), 2), max(round((n_cells * aspect) ** 0.5), 2)
