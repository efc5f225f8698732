"""From images to bags of windows, by whichever way of finding them suits the recipe."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..._checks import Seed, as_generator, refuse_unused
from ...io.images import Images, ImageSet, load_images
from .learned import region_bags
from .salient import salient_bags
from .template.shortlist import shortlist
from .windows import WindowBags

Hint = Mapping[str, ArrayLike]  # for an image's name, a box round the object

MIN_IMAGES = 3
MOST_OBLONG = 8  # a longer strip has no room for a template, so it is only scanned
MOST_TEACHERS = 60  # the model is learned from this many images, so time grows linearly


def window_bags(
    images: Images,
    recipe: str = "best",
    features: str | None = None,
    hint: Hint | None = None,
    *,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    n_windows: int | None = None,
    cell_size: int | None = None,
    grow: bool = True,
    tilt: bool = True,
    muffle: bool = True,
) -> WindowBags:
    """Turn images into bags of windows: the first, slower half of `discover`.

    Parameters
    ----------
    images, recipe, features, hint, random_state, n_jobs
        As in `discover`.
    n_windows, cell_size : int, optional
        For the paper's recipe: windows an image, by default 150, and pixels a cell, by default 8.
    grow, tilt, muffle : bool
        For the best recipe on HoG: False switches that stage off.

    Returns
    -------
    WindowBags
    """
    if recipe not in ("best", "paper"):
        raise ValueError(f'recipe must be "best" or "paper", not {recipe!r}.')
    if features not in (None, "hog", "dinov2") and not Path(str(features)).is_dir():
        raise ValueError(
            f'features must be "hog", "dinov2" or a folder of DINOv2 weights, not {features!r}.'
        )
    if recipe == "paper" and (features not in (None, "hog") or hint):
        raise ValueError('The paper\'s recipe takes no hint and only HoG. Use recipe="best".')
    features = os.fspath(features or ("hog" if recipe == "paper" else "dinov2"))
    salient = {"n_windows": n_windows, "cell_size": cell_size}
    salient_options = {name: value for name, value in salient.items() if value is not None}
    stages = {"grow": grow, "tilt": tilt, "muffle": muffle}
    stages_off = {name: False for name, is_on in stages.items() if not is_on}
    if recipe == "best":
        refuse_unused("the best recipe makes its own windows", **salient_options)
    if recipe == "paper" or features != "hog":
        refuse_unused("only the best recipe on HoG has that stage", **stages_off)
    images = load_images(images)
    sizes = images.sizes[images.distinct]
    usable = images.distinct[sizes.max(axis=1) <= MOST_OBLONG * sizes.min(axis=1)]
    if len(usable) < MIN_IMAGES:
        raise ValueError(
            f"Discovery compares images, so give at least {MIN_IMAGES} that are not blank, copies "
            f"of each other, or over {MOST_OBLONG} times as long as wide; there are {len(usable)}."
        )
    hints = _checked_hints(images, hint or {})
    rng = as_generator(random_state)
    others = rng.permutation(np.setdiff1d(usable, images.first_copy[list(hints)]))
    teachers = np.sort(np.r_[list(hints), others[:MOST_TEACHERS]]).astype(int)
    if recipe == "paper":
        found = replace(salient_bags(images, n_jobs=n_jobs, **salient_options), learn_from=teachers)
    elif features == "hog":
        found = shortlist(images, teachers, hints, rng, n_jobs, grow, tilt, muffle)
    else:
        model = None if features == "dinov2" else features
        found = region_bags(images, teachers, hints, model, rng, n_jobs)
    settings = {
        "recipe": recipe,
        "features": features,
        "hint": {images.names[i]: box.tolist() for i, box in hints.items()},
        "random_state": random_state if isinstance(random_state, int | np.integer) else None,
    }
    return replace(found, settings=settings | salient_options | stages_off)


def _checked_hints(images: ImageSet, hint: Hint) -> dict[int, np.ndarray]:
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
                f"The hint for {name!r} is {box!r}. Give x1 y1 x2 y2 in pixels, with at least 4 "
                f"pixels a side inside the image, which is {width} wide and {height} high."
            )
        hints[index] = corners
    return hints
