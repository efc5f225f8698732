"""HoG against OpenCV's and scikit-image's, which compute the simpler Dalal-Triggs descriptor."""

from collections.abc import Iterator

import cv2
import numpy as np
from harness import Case
from skimage.feature import hog as skimage_hog

import oneclass_kit as ok


def cases() -> Iterator[Case]:
    image = cv2.resize(ok.datasets.photograph("china"), (640, 480))
    rng = np.random.default_rng(0)
    corners = rng.integers(0, 250, (2000, 2))
    boxes = np.hstack([corners, corners + rng.integers(40, 220, (2000, 2))])
    window_hog = cv2.HOGDescriptor((64, 64), (16, 16), (8, 8), (8, 8), 9).compute

    def scikit_image(image: np.ndarray) -> np.ndarray:
        return skimage_hog(image, cells_per_block=(2, 2), channel_axis=2)

    # Ours averages when it shrinks. Of OpenCV's ways, the one that aliases is the faster peer.
    def windows(describe):
        return lambda: [describe(cv2.resize(image[t:b, x:r], (64, 64))) for x, t, r, b in boxes]

    def our_windows():
        return ok.vision.hog_windows(image, boxes, (8, 8))

    yield Case("HoG of 2,000 windows", our_windows, {"OpenCV": windows(window_hog)}, 2)
    yield Case("the same", our_windows, {"scikit-image": windows(scikit_image)}, 10)
