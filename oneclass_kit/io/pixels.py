"""Turning one image file or array, however it is stored, into upright 8-bit RGB."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

MAX_PIXELS = 80_000_000
MIN_SIDE = 16
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM", "GIF", "AVIF", "HEIF")
_QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
_WHITE_LEVELS = (255, 4095, 65535)  # of 8, 12 and 16 bits
_NEARLY_WHITE = 230  # within a tenth of the range
_TIFF_SIGNATURES = (b"II", b"MM")
_BITS = ExifTags.Base.BitsPerSample
_DEEP_COLOUR = re.compile(r"RGB[AX]?;16[BLN]")  # Pillow's names for such pixels in a file


def check_size(width: int, height: int) -> None:
    """Refuse an image that is too small to describe, or too large to decode."""
    if min(width, height) < MIN_SIDE:
        raise ValueError(f"too small: {width}x{height}, and each side needs {MIN_SIDE} pixels")
    if width * height > MAX_PIXELS:
        raise ValueError(f"too large: {width}x{height} is over the limit of {MAX_PIXELS:,} pixels")


def decode(path: Path, shrink: float = 1) -> tuple[Image.Image, tuple[int, int]]:
    """Return a file as upright RGB, and its full upright size.

    A JPEG may come up to `shrink` times smaller, which is several times faster.
    """
    if (deep := deep_pixels(path)) is not None:
        return Image.fromarray(array_to_rgb(deep)), (deep.shape[1], deep.shape[0])
    with _opened(path) as image:
        width, height = image.size
        if image.format not in ("JPEG", "MPO"):
            ImageOps.exif_transpose(image, in_place=True)
            return to_rgb(image), image.size
        if image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            width, height = height, width
        image.draft(None, (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))
        ImageOps.exif_transpose(image, in_place=True)
        return to_rgb(image), (width, height)


def deep_pixels(path: Path) -> np.ndarray | None:
    """Return the upright, unscaled values of a file with over 8 bits a channel; else None."""
    with path.open("rb") as file:
        signature = file.read(2)
    if signature not in (*_TIFF_SIGNATURES, b"\x89P", b"P2", b"P5"):  # nor PNG, nor PGM
        return None
    try:
        with _opened(path) as image:
            if image.mode.startswith(("I", "F")):
                return np.asarray(ImageOps.exif_transpose(image))
            tags = getattr(image, "tag_v2", {})
            if tags.get(ExifTags.Base.PlanarConfiguration) == 2 and tags[_BITS][0] > 8:
                return _tiff_pixels(path)
            if not (image.tile and _DEEP_COLOUR.search(str(image.tile[0].args))):
                return None
            high = np.asarray(ImageOps.exif_transpose(image), dtype=np.uint16)
    except UnidentifiedImageError:
        if signature not in _TIFF_SIGNATURES:
            raise
        return _tiff_pixels(path)
    # Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low one.
    with _opened(path) as image:
        for at, tile in enumerate(image.tile):
            mode, *others = [tile.args] if isinstance(tile.args, str) else tile.args or ()
            swapped = mode[:-1] + ("L" if mode.endswith("B") else "B")
            image.tile[at] = type(tile)(*tile[:3], (swapped, *others))
        return high << 8 | np.asarray(ImageOps.exif_transpose(image))


def to_rgb(image: Image.Image) -> Image.Image:
    """Convert from any of Pillow's modes.

    Transparent parts are laid over white, or over black if that alone shows the rest.
    """
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(to_bytes(np.asarray(image)))
    elif image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL import ImageCms

        inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    elif image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer)
        if np.min(image.getextrema()) >= _NEARLY_WHITE and layer.getbbox():
            image = Image.alpha_composite(Image.new("RGBA", layer.size, "black"), layer)
    return image.convert("RGB")


def array_to_rgb(pixels: np.ndarray) -> np.ndarray:
    """Convert a grey, grey-alpha, RGB or RGBA array of any numeric type."""
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim not in (2, 3) or (pixels.ndim == 3 and pixels.shape[2] > 4):
        raise ValueError(
            f"its shape is {pixels.shape}; give (height, width) or (height, width, channels)"
        )
    check_size(pixels.shape[1], pixels.shape[0])
    if pixels.shape[2:] in ((2,), (4,)):  # opacity has a range of its own
        layers = np.dstack([to_bytes(pixels[..., :-1]), to_bytes(pixels[..., -1])])
        return np.asarray(to_rgb(Image.fromarray(layers)))
    pixels = to_bytes(pixels)
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def to_bytes(pixels: np.ndarray) -> np.ndarray:
    """Scale to 0-255 from the smallest usual range that holds the values."""
    if pixels.dtype == np.uint8:
        return pixels
    scaled = pixels * np.float32(255 / white_level(pixels))
    return np.clip(np.rint(scaled), 0, 255).astype(np.uint8)


def white_level(pixels: np.ndarray) -> int:
    """Return the top of the smallest usual range that holds the values."""
    if pixels.dtype.kind not in "biuf":
        raise ValueError(f"its type is {pixels.dtype}; give numbers")
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise ValueError("it holds NaN or infinity; fill those pixels in")
    # Resampling and noise push floats a little out of their range, which is clipped.
    levels, slack = (_WHITE_LEVELS, 1.0) if pixels.dtype.kind in "iu" else ((1, 255, 65535), 1.5)
    white = next((level for level in levels if high <= level * slack), None)
    if white is None or low < white * (1 - slack):
        raise ValueError(
            f"its values run from {low:g} to {high:g}; scale them to 0-1, 0-255 or 0-65535"
        )
    return white


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Read a file's header, and check its size before any pixel is decoded."""
    with path.open("rb") as file:  # given a path, Pillow maps a rotated TIFF with the wrong width
        try:
            image = Image.open(file, formats=_readable_formats())
        except Image.DecompressionBombError:
            raise ValueError(f"too large: over the limit of {MAX_PIXELS:,} pixels") from None
        check_size(*image.size)
        yield image


def _tiff_pixels(path: Path) -> np.ndarray:
    """Read the kinds of TIFF that Pillow cannot: floats in colour, and channels in planes."""
    import tifffile

    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        check_size(page.imagewidth, page.imagelength)
        pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        orientation = int(page.tags.valueof("Orientation", 1))
    # The eight orientations: as stored or transposed, then mirrored, turned over or flipped.
    pixels = pixels.swapaxes(0, 1) if orientation in _QUARTER_TURNS else pixels
    return np.flip(pixels, [(), (1,), (0, 1), (0,)][(orientation - 1) % 4])


@cache
def _readable_formats() -> tuple[str, ...]:
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.init()
    return tuple(name for name in FORMATS if name in Image.OPEN)
