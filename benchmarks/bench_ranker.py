"""Ranking 1,000 photographs, from files to verdicts, against peers that only describe them."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from bench_dinov2 import describe_files, peer
from harness import Case
from PIL import Image

import oneclass_kit as ok

N_IMAGES, EVERY = 1000, 25  # the peers describe every 25th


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
        sift, some = cv2.SIFT_create(), paths[::EVERY]

        def describe_with_sift() -> None:
            for path in some:
                sift.detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)

        def check(ranking: ok.results.Ranking, _: object) -> str:
            error = ok.experiments.equal_error_rate(is_good, ranking.scores)
            assert error < 0.15, f"equal-error rate {error:.1%}"
            return f"equal-error rate {error:.1%}"

        peer()
        for features, name, describe in (
            ("dinov2", "transformers", partial(describe_files, some)),
            ("layout", "OpenCV SIFT", describe_with_sift),
        ):
            ok.rank_images(paths[:20], features=features)  # loads the network and compiled loops
            yield Case(
                f"`rank_images` by {features}, {N_IMAGES:,} {what}",
                partial(ok.rank_images, paths, features=features),
                {f"{name}, describing only": describe},
                2,
                check,
                (len(some), N_IMAGES),
            )
