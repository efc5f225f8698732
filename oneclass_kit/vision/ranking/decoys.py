"""Pictures that stand in for background images, or add to them."""

import numpy as np
from PIL import Image, ImageDraw

from ...io.images import ImageSet
from ..features.layout import SIDE, thumbnail

_MAX_TURNED = 120


def turned_copies(
    images: ImageSet, rng: np.random.Generator
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return up to 120 of the images on their sides, and the same ones upside down.

    They have the grain, contrast and borders of the real images, but not the category's layout.
    """
    greys = [thumbnail(images, index) for index in rng.permutation(len(images))[:_MAX_TURNED]]
    sideways = [grey.T[::-1, ::-1] if i % 2 else grey.T for i, grey in enumerate(greys)]
    return sideways, [grey[::-1] for grey in greys]


def mirrored_copies(images: ImageSet) -> list[np.ndarray]:
    """Return each image in a mirror. A mirrored background is as much background again."""
    return [thumbnail(images, index)[:, ::-1] for index in range(len(images))]


def dead_leaves(n_images: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Paint grey ellipses and rectangles over one another, most of them small.

    Such pictures have edges like those of photographs, and no subject. They tell a category of
    textures from the rest, which turned copies cannot.
    """
    return [_heap_of_leaves(rng) for _ in range(n_images)]


def _heap_of_leaves(rng: np.random.Generator) -> np.ndarray:
    n_leaves, side = int(np.exp(rng.uniform(2, 6))), 2 * SIDE
    centres = rng.uniform(0, side, (n_leaves, 2))
    radii = 8 / rng.uniform(0.03, 1, (n_leaves, 1)) * rng.lognormal(0, 0.6, (n_leaves, 2))
    boxes = np.hstack([centres - radii, centres + radii]).tolist()
    ground, *shades = rng.integers(256, size=n_leaves + 1).tolist()
    picture = Image.new("L", (side, side), ground)
    pen = ImageDraw.Draw(picture)
    for index, (box, shade) in enumerate(zip(boxes, shades, strict=True)):
        (pen.ellipse if index % 2 else pen.rectangle)(box, fill=shade)
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
