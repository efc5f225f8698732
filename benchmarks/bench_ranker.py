"""Fitting and ranking 1,000 photographs, against OpenCV's SIFT only describing them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from harness import Case
from PIL import Image

import oneclass_kit as ok

N_IMAGES = 1000


def photographs(folder: Path) -> tuple[str, list[Path], np.ndarray]:
    """Return a description, JPEG files and which of them are good."""
    if ok.datasets.has_public_data():
        # Small photographs only: on large ones SIFT slows down far more than the kit does.
        background = ok.load_images(ok.datasets.caltech("BACKGROUND_Google").images)
        junk = background[np.argsort(background.sizes.prod(axis=1))[:250]].paths
        good = ok.datasets.caltech("airplanes").images[: N_IMAGES - len(junk)]
        return "Caltech-101 photographs", good + junk, np.arange(N_IMAGES) < len(good)
    data = ok.datasets.contaminated_category(N_IMAGES)
    paths = [folder / f"{index}.jpg" for index in range(N_IMAGES)]
    for image, path in zip(data.images, paths, strict=True):
        Image.fromarray(image).resize((320, 240)).save(path)
    return "built-in pictures of 320x240", paths, data.is_good


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        what, paths, is_good = photographs(Path(folder))
        sift = cv2.SIFT_create()

        def describe_with_sift() -> None:
            for path in paths:
                sift.detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)

        def check(ranker: ok.ImageRanker, _: None) -> str:
            error = ok.experiments.equal_error_rate(is_good, ranker.scores_)
            assert error < 0.15, f"equal-error rate {error:.1%}"
            return f"equal-error rate {error:.1%}"

        yield Case(
            f"Fit and rank {N_IMAGES:,} {what}, from files, by layout",
            lambda: ok.ImageRanker(features="layout").fit(paths),
            {"OpenCV SIFT, describing only": describe_with_sift},
            target=2,
            check=check,
        )
