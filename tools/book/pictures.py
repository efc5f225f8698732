"""The folder of pictures that the pages share."""

import hashlib
import io
from html import escape
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

FOLDER = "pictures"


def store(picture: Image.Image, root: Path) -> dict:
    """Write `picture` under `root`, once however often it comes. Return its ``<img>``'s fields."""
    picture = picture.convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    stream = io.BytesIO()
    on_white.convert("RGB").save(stream, "webp", quality=80, method=2)
    address = f"{FOLDER}/{hashlib.sha256(stream.getvalue()).hexdigest()[:12]}.webp"
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    (root / address).write_bytes(stream.getvalue())
    return {"src": address, "width": picture.width, "height": picture.height}


def opened(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png))


def drawn(figure: Figure) -> Image.Image:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi="figure")
    return Image.open(stream)


def tag(fields: dict, alt: str) -> str:
    """Write the ``<img>`` of a stored picture."""
    attributes = fields | {"alt": alt, "loading": "lazy"}
    return f"<img {' '.join(f'{k}={_quoted(v)}' for k, v in attributes.items())}>"


def _quoted(value: object) -> str:
    return f'"{escape(str(value))}"'
