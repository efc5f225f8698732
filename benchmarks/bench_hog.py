"""HoG against OpenCV's and scikit-image's, which compute the simpler Dalal-Triggs descriptor."""

from collections.abc import Iterator

import cv2
import numpy as np
from harness import Case
from skimage.feature import hog as skimage_hog

import oneclass_kit as ok


def opencv_hog(image: np.ndarray) -> np.ndarray:
    return cv2.HOGDescriptor(image.shape[1::-1], (16, 16), (8, 8), (8, 8), 9).compute(image)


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

    sizes = [(8 * level.shape[1], 8 * level.shape[0]) for level in ok.vision.hog_pyramid(image)]

    def pyramid(describe):
        return lambda: [describe(cv2.resize(image, size)) for size in sizes]

    def our_windows():
        return ok.vision.hog_windows(image, boxes, (8, 8))

    def our_pyramid():
        return ok.vision.hog_pyramid(image)

    yield Case("HoG of 2,000 windows", our_windows, {"OpenCV": windows(window_hog)}, 2)
    yield Case("the same", our_windows, {"scikit-image": windows(scikit_image)}, 10)
    yield Case("HoG pyramid of 640x480", our_pyramid, {"OpenCV": pyramid(opencv_hog)}, 2)
    yield Case("the same", our_pyramid, {"scikit-image": pyramid(scikit_image)}, 10)
