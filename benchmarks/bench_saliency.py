"""Salient windows against OpenCV's fast selective search, on the same photographs."""

from collections.abc import Iterator

import cv2
import numpy as np
from harness import Case

import oneclass_kit as ok


def selective_search(image: np.ndarray) -> np.ndarray:
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(np.ascontiguousarray(image[..., ::-1]))
    search.switchToSelectiveSearchFast()
    corners, sizes = np.hsplit(search.process(), 2)
    return np.hstack([corners, corners + sizes])


def case(work: str, images: list[np.ndarray], truth: list[np.ndarray] | None = None) -> Case:
    def compare_recall(ours: list[np.ndarray], theirs: list[np.ndarray]) -> str:
        our_recall = ok.experiments.window_recall(ours, truth)
        their_recall = ok.experiments.window_recall([boxes[:100] for boxes in theirs], truth)
        note = f"recall of 100 windows {our_recall:.2f}, peer {their_recall:.2f}"
        assert our_recall >= their_recall, note
        return note

    return Case(
        work,
        lambda: [ok.vision.salient_windows(image, 100) for image in images],
        {"OpenCV selective search": lambda: [selective_search(image) for image in images]},
        target=10,
        check=compare_recall if truth else None,
    )


def cases() -> Iterator[Case]:
    photographs = [ok.datasets.photograph(name) for name in ("china", "chelsea", "rocket")]
    yield case("Salient windows, 3 built-in photographs", photographs)
    if ok.datasets.has_public_data():
        sets = [ok.datasets.ethz(name) for name in ("Applelogos", "Bottles")]
        images = list(ok.load_images([path for data in sets for path in data.images[::10]]))
        truth = [boxes for data in sets for boxes in data.boxes[::10]]
        yield case(f"Salient windows, {len(images)} ETHZ photographs", images, truth)
