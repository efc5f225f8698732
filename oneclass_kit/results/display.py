"""How results show themselves in a notebook."""

import io
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE_SIZE = 24
THUMBNAIL_SIDE = 200
_TITLE_LENGTH = 22


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished figure, which a notebook shows when it is a cell's last value."""

    png: bytes
    caption: str

    @classmethod
    def of(cls, figure: "Figure", caption: str) -> "Picture":
        """Draw `figure`."""
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=80, bbox_inches="tight")
        return cls(buffer.getvalue(), caption)

    def __repr__(self) -> str:
        return self.caption

    def _repr_png_(self) -> bytes:
        return self.png


def page_of(items: Any, page: int, size: int) -> tuple[Any, str]:
    """Return the items on a page, counted from 1, and that page's caption."""
    if size < 1:
        raise ValueError(f"A page holds at least one image, not {size}.")
    n_pages = max(1, math.ceil(len(items) / size))
    if not 1 <= page <= n_pages:
        raise ValueError(f"There is no page {page}. Pages run from 1 to {n_pages}.")
    return items[(page - 1) * size : page * size], f"Page {page} of {n_pages}"


def short_name(name: str) -> str:
    """Keep the end of a name that is too long for a thumbnail's title."""
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= _TITLE_LENGTH else "…" + name[1 - _TITLE_LENGTH :]
