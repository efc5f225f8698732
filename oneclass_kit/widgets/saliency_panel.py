"""From a photograph to a bag: its salient windows, and the HoG that describes them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .. import datasets
from ..io.images import load_images
from ..plots.galleries import outline, thumbnail
from ..plots.style import ORANGE, SKY
from ..vision.features.hog import hog, hog_picture
from ..vision.features.saliency import salient_windows
from .canvas import Bitmap, colored, picture_axes
from .controls import slider
from .panel import Panel

MOST_WINDOWS = 50
WORKING_SIDE = 256  # of the copy whose HoG is drawn


class SaliencyPanel(Panel):
    """Show an image's most salient windows, the best in orange, beside its HoG picture.

    Parameters
    ----------
    image : array or path, optional
        By default, a built-in scene with a face.
    windows : int
        How many windows to show at the start.
    cell_size : int
        The side of a HoG cell, in pixels of a copy at most 256 across.

    Attributes
    ----------
    model : ndarray of shape (windows, 5)
        Rows of ``x1 y1 x2 y2 saliency``.
    image, small : ndarray
        The image, and the copy whose HoG is drawn.
    """

    size = (860, 340)

    def __init__(self, image: Any = None, *, windows: int = 10, cell_size: int = 8) -> None:
        images = load_images(datasets.face_scenes(1).images if image is None else [image])
        self.image, self.small = images[0], images.read(0, WORKING_SIDE)
        self._windows = salient_windows(self.image, max(windows, MOST_WINDOWS))
        controls = {
            "windows": slider("windows", windows, 1, len(self._windows)),
            "cell_size": slider("cell size", cell_size, 4, min(24, *self.small.shape[:2])),
        }
        super().__init__(controls, view_only=["cell_size"])

    def lay_out(self, figure: Figure) -> None:
        self._boxes, self._strokes = figure.subplots(1, 2)
        picture_axes(self._boxes, "the most salient windows", self.image.shape)
        picture_axes(self._strokes, "HoG of the whole image", self.image.shape)
        self._photograph = thumbnail(self.image, (420, 312))

    def solve(self, windows: int) -> np.ndarray:
        return self._windows[:windows]

    def draw(self, model: np.ndarray) -> None:
        picture = self._photograph.copy()
        scale = picture.width / self.image.shape[1]
        outline(picture, model[1:], scale, SKY)
        outline(picture, model[0], scale, ORANGE)
        Bitmap(self._boxes, picture)
        cells = self._cells()
        strokes = hog_picture(cells, glyph_size=max(5, picture.width // cells.shape[1]))
        Bitmap(self._strokes, colored(strokes, 0, np.quantile(strokes, 0.995)))

    def measure(self, model: np.ndarray) -> dict[str, Any]:
        return {
            "windows": len(model),
            "lowest saliency": float(model[-1, 4]),
            "HoG length": self._cells().size,
        }

    def reproduce(self, arguments: str) -> str:
        windows, cell_size = (control.value for control in self.controls.values())
        found = f"ok.vision.salient_windows(panel.image, {windows})"
        return f"{found}, ok.vision.hog(panel.small, {cell_size})"

    def _cells(self) -> np.ndarray:
        return hog(self.small, self.controls["cell_size"].value)
