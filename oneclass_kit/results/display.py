"""How results show themselves in a notebook."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from .. import plots

PAGE_SIZE = 24
THUMBNAIL_SIDE = 160
COLUMNS = 6


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished picture, which a notebook shows when it is a cell's last value."""

    png: bytes
    caption: str

    def __repr__(self) -> str:
        return self.caption

    def _repr_png_(self) -> bytes:
        return self.png


def gallery_picture(
    images: list[np.ndarray],
    titles: list[str],
    caption: str,
    boxes: Any = None,
    columns: int = COLUMNS,
) -> Picture:
    """Draw a gallery without touching pyplot's figures."""
    from matplotlib.figure import Figure

    sheet = plots.gallery(
        images, boxes, titles=titles, columns=columns, ax=Figure().add_subplot()
    ).images[0]
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(sheet.get_array())).save(buffer, "PNG")
    return Picture(buffer.getvalue(), caption)


def page_count(n_items: int, size: int) -> int:
    """Count the pages that `n_items` fill, which are at least one."""
    return max(1, math.ceil(n_items / size))


def page_of(items: np.ndarray, page: int, size: int) -> tuple[np.ndarray, str]:
    """Return the items on a page, counted from 1, and that page's caption."""
    if size < 1:
        raise ValueError(f"A page holds at least one image, not {size}.")
    n_pages = page_count(len(items), size)
    if not 1 <= page <= n_pages:
        raise ValueError(f"There is no page {page}. Pages run from 1 to {n_pages}.")
    return items[(page - 1) * size : page * size], f"Page {page} of {n_pages}"
