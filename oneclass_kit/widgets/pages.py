"""A gallery that is shown a page at a time, from thumbnails that are read once."""

from collections.abc import Sequence

import ipywidgets
import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from .._parallel import parallel_map
from ..io.images import ImageSet
from ..plots.galleries import GAP, LINE_HEIGHT, contact_sheet, thumbnail
from ..results.display import page_count, page_of
from .canvas import Bitmap
from .controls import slider

SIDE = 100


class Pages:
    """Thumbnails of `images`, laid out in `rows` and `columns` under two lines of text."""

    def __init__(self, images: ImageSet, rows: int, columns: int) -> None:
        self._names, self._columns, self._per_page = images.names, columns, rows * columns
        self._thumbnails = parallel_map(
            lambda i: np.asarray(thumbnail(images.read(i, 2 * SIDE), (SIDE, SIDE))),
            range(len(images)),
            description="Thumbnails",
        )
        self._cell = (SIDE, max(len(small) for small in self._thumbnails))
        rows = min(rows, page_count(len(images), columns))
        self.size = (columns * (SIDE + GAP), rows * (self._cell[1] + 2 * LINE_HEIGHT + GAP))
        n_pages = page_count(len(images), self._per_page)
        self.controls: dict[str, ipywidgets.ValueWidget] = (
            {"page": slider("page", 1, 1, n_pages)} if n_pages > 1 else {}
        )

    def shown(self, order: np.ndarray) -> np.ndarray:
        """Return the part of `order` that is on the current page."""
        page = self.controls["page"].value if self.controls else 1
        return page_of(order, page, self._per_page)[0]

    def tile(self, index: int) -> Image.Image:
        """Return a fresh copy of one thumbnail, to draw on."""
        return Image.fromarray(self._thumbnails[index])

    def draw(
        self, ax: Axes, indices: np.ndarray, tiles: Sequence[Image.Image], remarks: Sequence[str]
    ) -> None:
        """Fill `ax` with `tiles`, each under its image's name and a remark."""
        names = (" ".join(self._names[index].split()) for index in indices)
        titles = [f"{name}\n{remark}" for name, remark in zip(names, remarks, strict=True)]
        page = Image.new("RGB", self.size, "white")
        page.paste(contact_sheet(tiles, titles, self._columns, self._cell))
        Bitmap(ax, page)
