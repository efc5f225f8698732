"""DINOv2's vectors, against the forward pass alone of transformers in float32."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import torch
from harness import Case
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

import oneclass_kit as ok
from oneclass_kit.models.whitening import unit_rows
from oneclass_kit.vision import dinov2

N_IMAGES, BATCH = 32, 8


@cache
def peer() -> tuple:
    return tuple(kind.from_pretrained(dinov2.MODEL) for kind in (AutoImageProcessor, AutoModel))


def forward(pixels: torch.Tensor) -> np.ndarray:
    """Return the class tokens. Batches make better use of the threads."""
    with torch.inference_mode():
        return torch.cat([peer()[1](batch).pooler_output for batch in pixels.split(BATCH)]).numpy()


def processed(images: list, **options: object) -> torch.Tensor:
    return peer()[0](images, return_tensors="pt", **options).pixel_values


def describe_files(paths: list, **options: object) -> np.ndarray:
    """Read photographs, and run transformers' processor and model on them."""
    return forward(processed([Image.open(path).convert("RGB") for path in paths], **options))


def cases() -> Iterator[Case]:
    if ok.datasets.has_public_data():
        sources = ok.datasets.caltech("BACKGROUND_Google").images[:N_IMAGES]
    else:
        sources = ok.datasets.face_scenes(N_IMAGES).images
    images = [dinov2.resized(image, 224, 224) for image in ok.load_images(sources)]
    pixels = processed(images, do_resize=False)
    dinov2.image_vectors(images[:1])

    def check(ours: np.ndarray, theirs: np.ndarray) -> str:
        cosines = np.sum(unit_rows(ours) * unit_rows(theirs), axis=1)
        note = f"cosine {cosines.mean():.4f}, at least {cosines.min():.4f}"
        assert cosines.min() >= 0.99, note
        return note

    yield Case(
        f"DINOv2's vectors of {N_IMAGES} images of 224x224",
        partial(dinov2.image_vectors, images),
        {"transformers, forward pass": partial(forward, pixels)},
        2,
        check,
    )
