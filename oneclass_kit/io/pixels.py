"""Turning one image file or array, however it is stored, into upright 8-bit RGB."""

import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

MAX_PIXELS = 80_000_000
MIN_SIDE = 16
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM", "GIF", "AVIF", "HEIF")
_QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
_WHITE_LEVELS = (255, 4095, 65535)  # of 8, 12 and 16 bits


def check_size(width: int, height: int) -> None:
    """Refuse an image that is too small to describe, or too large to decode."""
    if min(width, height) < MIN_SIDE:
        raise ValueError(f"too small: {width}x{height}, and each side needs {MIN_SIDE} pixels")
    if width * height > MAX_PIXELS:
        raise ValueError(f"too large: {width}x{height} is over the limit of {MAX_PIXELS:,} pixels")


def open_image(path: Path) -> Image.Image:
    """Read a file's header, and check its size before any pixel is decoded."""
    try:
        image = Image.open(path, formats=_readable_formats())
    except Image.DecompressionBombError:
        raise ValueError(f"too large: over the limit of {MAX_PIXELS:,} pixels") from None
    try:
        check_size(*image.size)
    except ValueError:
        image.close()
        raise
    return image


def decode(path: Path, shrink: float = 1) -> tuple[Image.Image, tuple[int, int]]:
    """Return a file as upright RGB, and its full upright size.

    A JPEG may come up to `shrink` times smaller, which is several times faster.
    """
    with open_image(path) as image:
        width, height = image.size
        if image.format not in ("JPEG", "MPO"):
            ImageOps.exif_transpose(image, in_place=True)
            return to_rgb(image), image.size
        if image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            width, height = height, width
        image.draft(None, (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))
        ImageOps.exif_transpose(image, in_place=True)
        return to_rgb(image), (width, height)


def to_rgb(image: Image.Image) -> Image.Image:
    """Convert from any of Pillow's modes. Transparent parts are laid over white."""
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(to_bytes(np.asarray(image)))
    elif image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL import ImageCms

        inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    elif image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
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
    pixels = to_bytes(pixels)
    if pixels.shape[2:] == (3,):
        return pixels
    return np.asarray(to_rgb(Image.fromarray(pixels)))


def to_bytes(pixels: np.ndarray) -> np.ndarray:
    """Scale to 0-255 from the smallest usual range that holds the values."""
    if pixels.dtype == np.uint8:
        return pixels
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
    return np.clip(np.rint(pixels * np.float32(255 / white)), 0, 255).astype(np.uint8)


@cache
def _readable_formats() -> tuple[str, ...]:
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.init()
    return tuple(name for name in FORMATS if name in Image.OPEN)
