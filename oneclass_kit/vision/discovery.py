"""Finding the object that a set of photographs share."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import models
from .._boxes import box_area, shared_area
from .._parallel import parallel_map
from ..datasets import ImageSet, load_images
from ..results.discovery import Discovery, DiscoveryRound
from .bags_of_windows import WindowBags, WindowFinder
from .oriented_gradients import N_CHANNELS, hog_picture
from .salient_bags import salient_bags

__all__ = ["discover", "discover_in", "window_bags"]

MIN_IMAGES = 3
MOST_OBLONG = 8  # a longer strip has no room for a template, so it is only scanned
MOST_TEACHERS = 60  # the model is learned from this many images, so time grows linearly
MAX_DETECTIONS = 10  # in one image
SAME_OBJECT = 0.4  # two windows show one object if they share this much of the smaller


def discover(
    images: Any,
    recipe: str = "best",
    features: str = "hog",
    rho: int = 1,
    lam: float | None = None,
    hint: dict[str, Any] | None = None,
    *,
    subspace: str = "rpca",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """Find the object that most of the images have in common.

    Parameters
    ----------
    images : folder, list of paths, list of arrays or ImageSet
        At least three; twenty or more work best.
    recipe : {"best", "paper"}, default="best"
        "paper" chooses among salient windows. "best" searches all windows for a shortlist.
    features : str, default="hog"
        "hog"; or, with the `deep` extra and the best recipe, "dinov2" or a folder of its weights.
    rho : int, default=1
        How many windows of each image Algorithm 1 learns from.
    lam : float, optional
        Robust PCA's weight on the sparse part. By default, one at which L is low-rank.
    hint : dict, optional
        Maps an image's name to a box ``x1 y1 x2 y2`` around the object that you want.
    subspace : {"rpca", "pca"}, default="rpca"
    random_state : int or None, default=0
    n_jobs : int, optional
        By default, all cores.

    Returns
    -------
    Discovery
        `boxes` and `scores` hold the best window of each image, and `detections` all of them.
    """
    models.OneClassMIL(rho, lam, subspace)._check_options()  # before the slow part
    windows = window_bags(images, recipe, features, hint, random_state=random_state, n_jobs=n_jobs)
    return discover_in(windows, rho, lam, subspace, n_jobs=n_jobs)


def window_bags(
    images: Any,
    recipe: str = "best",
    features: str = "hog",
    hint: dict[str, Any] | None = None,
    *,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> WindowBags:
    """Turn images into bags of windows: the first, slower half of `discover`.

    Parameters
    ----------
    images, recipe, features, hint, random_state, n_jobs
        As in `discover`.
    **options
        For the paper's recipe, `n_windows` and `cell_size`. For the best one on HoG, `grow`,
        `tilt` and `muffle`, which switch its stages off when False.

    Returns
    -------
    WindowBags
    """
    if recipe not in ("best", "paper"):
        raise ValueError(f'recipe must be "best" or "paper", not {recipe!r}.')
    if features not in ("hog", "dinov2") and not Path(str(features)).is_dir():
        raise ValueError(
            f'features must be "hog", "dinov2" or a folder of DINOv2 weights, not {features!r}.'
        )
    if recipe == "paper" and (features != "hog" or hint):
        raise ValueError('The paper\'s recipe takes no hint and only HoG. Use recipe="best".')
    images = load_images(images)
    sizes = images.sizes[images.distinct]
    usable = images.distinct[sizes.max(axis=1) <= MOST_OBLONG * sizes.min(axis=1)]
    if len(usable) < MIN_IMAGES:
        raise ValueError(
            f"Discovery compares images, so give at least {MIN_IMAGES} that are not blank, copies "
            f"of each other, or over {MOST_OBLONG} times as long as wide; there are {len(usable)}."
        )
    hints = _checked_hints(images, hint or {})
    rng = np.random.default_rng(random_state)
    others = rng.permutation(np.setdiff1d(usable, images.first_copy[list(hints)]))
    teachers = np.sort(np.r_[list(hints), others[:MOST_TEACHERS]]).astype(int)
    if recipe == "paper":
        found = salient_bags(images, n_jobs=n_jobs, **options)
    elif features == "hog":
        from .search.shortlist import shortlist

        found, is_weak = shortlist(images, teachers, hints, rng, n_jobs, **options)
        if is_weak:
            salient = replace(salient_bags(images, n_jobs=n_jobs), learn_from=teachers)
            if _lies_inside(found, discover_in(salient, n_jobs=n_jobs).boxes):
                return salient
    else:
        from .patch_bags import patch_bags

        found = patch_bags(images, teachers, hints, None if features == "dinov2" else str(features))
    return replace(found, learn_from=teachers)


def _lies_inside(rigid: WindowBags, boxes: np.ndarray) -> bool:
    """Tell whether a rigid pattern is a piece of what `boxes` frame, like a plane's tail."""
    pieces = np.array([windows[0] for windows in rigid.windows])
    return bool(np.mean(shared_area(pieces, boxes).diagonal() > 0.6 * box_area(pieces)) >= 0.5)


def _checked_hints(images: ImageSet, hint: dict[str, Any]) -> dict[int, np.ndarray]:
    """Key the hints by image number, and cut each box to its image."""
    names, hints = list(images.names), {}
    for name, box in hint.items():
        if name not in names:
            raise ValueError(
                f"The hint names {name!r}, which is not among the images. "
                f"Use one of their names, such as {names[0]!r}."
            )
        index, corners = names.index(name), np.asarray(box, dtype=float).ravel()
        width, height = images.sizes[index]
        if len(corners) == 4:
            corners = corners.clip(0, [width, height, width, height])
        if len(corners) != 4 or not (corners[2:] - corners[:2] >= 4).all():
            raise ValueError(
                f"The hint for {name!r} is {box}. Give x1 y1 x2 y2 in pixels, with at least 4 "
                f"pixels a side inside the image, which is {width} wide and {height} high."
            )
        hints[index] = corners
    return hints


def discover_in(
    windows: WindowBags,
    rho: int = 1,
    lam: float | None = None,
    subspace: str = "rpca",
    *,
    n_jobs: int | None = None,
) -> Discovery:
    """Run Algorithm 1 on bags of windows: the second half of `discover`, which reads no image.

    Parameters
    ----------
    windows : WindowBags
    rho, lam, subspace, n_jobs
        As in `discover`.

    Returns
    -------
    Discovery
    """
    everyone = np.arange(len(windows.bags))
    teachers = everyone if windows.learn_from is None else windows.learn_from
    counts = windows.contenders or [len(bag) for bag in windows.bags]
    bags = [windows.bags[i][: int(max(counts[i], rho))] for i in teachers]
    start = [np.arange(len(bag)) == 0 for bag in bags]
    model = models.OneClassMIL(rho=rho, lam=lam, subspace=subspace, n_jobs=n_jobs, max_rank=1)
    model.fit(bags, start=start)

    # A window that the model may have learned from is scored by one that left its image out.
    errors = [np.empty(0)] * len(everyone)
    for i, left_out in zip(teachers, model.errors_, strict=True):
        errors[i] = left_out
    for i, bag in enumerate(windows.bags):
        if len(errors[i]) < len(bag):
            rest = models.instance_errors(model.components_, bag[len(errors[i]) :])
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
    return detector.result(windows.images, detections, history)


@dataclass(frozen=True)
class Detector:
    """All that is needed to find a discovered object in other images."""

    finder: WindowFinder
    components: np.ndarray
    template: np.ndarray
    lam: float
    rho: int

    def __call__(self, images: Any, n_jobs: int | None = None) -> Discovery:
        images = load_images(images)

        def search(index: int) -> np.ndarray:
            boxes, bag = self.finder.bag(images, index)
            errors = models.instance_errors(self.components, bag)
            return _detections(self.finder, boxes, bag, errors, images.sizes[index])

        return self.result(
            images, parallel_map(search, range(len(images)), n_jobs, "Detecting"), []
        )

    def result(
        self, images: Any, detections: list[np.ndarray], history: list[DiscoveryRound]
    ) -> Discovery:
        """Wrap the detections of `images` for display and export."""
        is_hog = self.template.shape[2] == N_CHANNELS
        picture = hog_picture(self.template) if is_hog else np.linalg.norm(self.template, axis=2)
        return Discovery(
            names=list(images.names),
            detections=detections,
            template=self.template,
            template_picture=picture,
            history=history,
            lam=self.lam,
            rho=self.rho,
            detector=self,
            images=images,
        )


def _template(finder: WindowFinder, bags: list[np.ndarray], step: Any) -> np.ndarray:
    """Project the mean chosen window on one round's subspace, and lay it out as cells."""
    chosen = np.vstack([bag[labels] for bag, labels in zip(bags, step.labels, strict=True)])
    return finder.cells(step.components @ chosen.mean(axis=0) @ step.components)


def _detections(
    finder: WindowFinder, boxes: np.ndarray, bag: np.ndarray, errors: np.ndarray, size: np.ndarray
) -> np.ndarray:
    return best_of_each_object(boxes, finder.scores(boxes / np.tile(size, 2), bag, errors))


def best_of_each_object(boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Keep the best window of each object, as rows of ``x1 y1 x2 y2 score``."""
    areas = box_area(boxes)
    remaining, kept = np.argsort(-scores, kind="stable"), list[int]()
    while len(remaining) and len(kept) < MAX_DETECTIONS:
        best, others = remaining[0], remaining[1:]
        kept.append(best)
        shared = shared_area(boxes[[best]], boxes[others])[0]
        remaining = others[shared < SAME_OBJECT * np.minimum(areas[best], areas[others])]
    return np.column_stack([boxes[kept], scores[kept]])
