"""Algorithm 1 on bags of windows, and the detector that it leaves."""

from dataclasses import dataclass

import numpy as np

from ..._boxes import in_shares, share_of_smaller, suppress
from ..._parallel import parallel_map
from ...io.images import ImageSet
from ...models.one_class_mil import OneClassMIL, Round
from ...models.subspace import instance_errors
from ..features.hog import N_CHANNELS, hog_picture
from .windows import WindowBags, WindowFinder

MAX_DETECTIONS = 10  # in one image
SAME_OBJECT = 0.4  # two windows show one object if they share this much of the smaller


@dataclass(frozen=True, eq=False)
class DiscoveryRound:
    """One round of the search: a box in each image, of shape (n, 4), and their template."""

    boxes: np.ndarray
    template: np.ndarray | None


@dataclass(frozen=True)
class Detector:
    """All that is needed to find a discovered object in other images."""

    finder: WindowFinder
    components: np.ndarray
    template: np.ndarray
    lam: float
    rho: int

    def detect(self, images: ImageSet, n_jobs: int | None = None) -> list[np.ndarray]:
        """Return each image's rows of ``x1 y1 x2 y2 score``, best first."""
        sizes = images.sizes

        def search(index: int) -> np.ndarray:
            boxes, bag = self.finder.bag(images, index)
            errors = instance_errors(self.components, bag)
            return _detections(self.finder, boxes, bag, errors, sizes[index])

        return parallel_map(search, range(len(images)), n_jobs, "Detecting")

    def picture(self) -> np.ndarray:
        """Draw the template."""
        is_hog = self.template.shape[2] == N_CHANNELS
        return hog_picture(self.template) if is_hog else np.linalg.norm(self.template, axis=2)


def choose_windows(
    windows: WindowBags, rho: int, lam: float | None, subspace: str, n_jobs: int | None
) -> tuple[Detector, list[np.ndarray], list[DiscoveryRound]]:
    """Run Algorithm 1. Return the detector, each image's detections, and the rounds."""
    everyone = np.arange(len(windows.bags))
    teachers = everyone if windows.learn_from is None else windows.learn_from
    counts = windows.contenders or [len(bag) for bag in windows.bags]
    bags = [windows.bags[i][: int(max(counts[i], rho))] for i in teachers]
    start = [np.arange(len(bag)) == 0 for bag in bags]
    model = OneClassMIL(rho, lam, subspace, n_jobs=n_jobs, max_rank=1 if lam is None else None)
    model.fit(bags, start=start)

    # A window that the model may have learned from is scored by one that left its image out.
    errors = [np.empty(0)] * len(everyone)
    for i, left_out in zip(teachers, model.errors_, strict=True):
        errors[i] = left_out
    for i, bag in enumerate(windows.bags):
        if len(errors[i]) < len(bag):
            rest = instance_errors(model.components_, bag[len(errors[i]) :])
            errors[i] = np.r_[errors[i], rest]
    detections = [
        _detections(windows.finder, windows.windows[i], windows.bags[i], errors[i], size)
        for i, size in enumerate(windows.images.sizes)
    ]

    history = []
    for step in model.history_:
        boxes = np.array([found[0] for found in windows.windows])
        for i, chosen in zip(teachers, step.labels, strict=True):
            boxes[i] = windows.windows[i][min(np.flatnonzero(chosen), key=errors[i].__getitem__)]
        history.append(DiscoveryRound(boxes, _template(windows.finder, bags, step)))
    template = _template(windows.finder, bags, model.history_[-1])
    detector = Detector(windows.finder, model.components_, template, model.lam_, rho)
    return detector, detections, history


def _template(finder: WindowFinder, bags: list[np.ndarray], step: Round) -> np.ndarray:
    """Project the mean chosen window on one round's subspace, and lay it out as cells."""
    chosen = np.vstack([bag[labels] for bag, labels in zip(bags, step.labels, strict=True)])
    return finder.cells(step.components @ chosen.mean(axis=0) @ step.components)


def _detections(
    finder: WindowFinder, boxes: np.ndarray, bag: np.ndarray, errors: np.ndarray, size: np.ndarray
) -> np.ndarray:
    return best_of_each_object(boxes, finder.scores(in_shares(boxes, size), bag, errors))


def best_of_each_object(boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Keep the best window of each object, as rows of ``x1 y1 x2 y2 score``."""
    kept = suppress(boxes, scores, SAME_OBJECT, MAX_DETECTIONS, share_of_smaller)
    return np.column_stack([boxes[kept], scores[kept]])
