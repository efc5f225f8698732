"""A seeded stand-in for the occluded faces of paper 1, whose own images are not public."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from .._checks import Seed, as_generator
from .scenes import Scenes, occlude


def occluded_faces(n_images: int = 50, occlusion: float = 0.2, random_state: Seed = 0) -> Scenes:
    """Crop, rescale and partly hide the faces of Caltech-101. Needs the public data.

    Parameters
    ----------
    n_images : int
        At most 435.
    occlusion : float in [0, 2/3]
        The mean share of a face that a patch of a background photograph hides. Each face's own
        share is between half and one and a half times this.
    random_state : int, Generator, RandomState or None

    Returns
    -------
    Scenes
    """
    from . import caltech

    portraits, backgrounds = caltech("Faces"), caltech("BACKGROUND_Google")
    if not 1 <= n_images <= len(portraits.images):
        raise ValueError(f"n_images must be from 1 to {len(portraits.images)}, not {n_images}.")
    if not 0 <= occlusion <= 2 / 3:
        raise ValueError(f"occlusion is a share between 0 and 2/3, not {occlusion}.")
    rng = as_generator(random_state)
    images, boxes = [], []
    for index in rng.choice(len(portraits.images), n_images, replace=False):
        scene, box = _crop_and_scale(_read(portraits.images[index]), portraits.boxes[index][0], rng)
        share = occlusion * rng.uniform(0.5, 1.5)
        occlude(scene, box, share, _pick_photo(backgrounds.images, rng), rng)
        images.append(np.array(scene))
        boxes.append(box[None])
    return Scenes(images, boxes)


def _read(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.convert("RGB")


def _pick_photo(paths: Sequence[Path], rng: np.random.Generator) -> np.ndarray:
    return np.asarray(_read(paths[int(rng.integers(len(paths)))]))


def _crop_and_scale(
    image: Image.Image, box: np.ndarray, rng: np.random.Generator
) -> tuple[Image.Image, np.ndarray]:
    """Trim up to 60% of each margin around `box`, then rescale by 0.6 to 1.2."""
    frame = np.array([0, 0, *image.size])
    crop = (frame + rng.uniform(0, 0.6, 4) * (box - frame)).round()
    crop_size = crop[2:] - crop[:2]
    size = (crop_size * rng.uniform(0.6, 1.2)).round().astype(int)
    moved = (box.reshape(2, 2) - crop[:2]) * size / crop_size
    return image.resize(tuple(size), box=tuple(crop)), moved.ravel()
