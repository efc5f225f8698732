"""Paper 1's bags: the HoG descriptors of each image's salient windows."""

from dataclasses import dataclass

import numpy as np

from .._parallel import parallel_map
from ..datasets import ImageSet
from .bags_of_windows import WindowBags
from .oriented_gradients import N_CHANNELS, hog_windows
from .saliency import salient_windows


@dataclass(frozen=True)
class SalientFinder:
    n_windows: int
    cell_size: int

    def bag(self, images: ImageSet, index: int) -> tuple[np.ndarray, np.ndarray]:
        image = images[index]
        boxes = salient_windows(image, self.n_windows)[:, :4]
        side = 48 // self.cell_size
        bag = hog_windows(image, boxes, shape=(side, side), cell_size=self.cell_size)
        return boxes, bag

    def scores(self, windows: np.ndarray, bag: np.ndarray, errors: np.ndarray) -> np.ndarray:
        return 1 - errors

    def cells(self, vector: np.ndarray) -> np.ndarray:
        return vector.reshape(48 // self.cell_size, -1, N_CHANNELS)


def salient_bags(
    images: ImageSet, n_windows: int = 100, cell_size: int = 8, n_jobs: int | None = None
) -> WindowBags:
    finder = SalientFinder(n_windows, cell_size)
    made = parallel_map(lambda i: finder.bag(images, i), range(len(images)), n_jobs, "Windows")
    return WindowBags(images, [boxes for boxes, _ in made], [bag for _, bag in made], finder)
