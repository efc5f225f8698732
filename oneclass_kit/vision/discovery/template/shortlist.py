"""The whole search: start anywhere, grow to the object, sharpen the template, scan every image."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...._boxes import box_area, in_shares
from ...._parallel import parallel_map
from ....io.images import ImageSet
from ..windows import WindowBags
from .alignment import Alignments, align, unit_length
from .borders import inside_shared_border
from .finder import VIEWS, TemplateFinder, fit_boxes
from .framing import OUTWARD, TEMPLATE_CELLS, WHOLE, Members, agreement, clearest, reframe
from .judge import Judge
from .photo import Photo
from .pyramid import Pyramid
from .starts import best_starts
from .whitening import Whitener

START_SHAPES = ((6, 6), (4, 9), (9, 4))
GROWTH = (0.1, 0.1, 0.15, 0.2)  # the agreement that a cell needs to belong, step by step
CHANCE = 0.26  # in unrelated photographs, the best template's merit is 0.21 to 0.26
PRESENT = 0.35  # of the usual score; images without the object get about 0.2
FINE_CELLS = 150
CLOSE_CALL = 0.02  # Algorithm 1 chooses among the windows this close to the most plausible one
HINT_MARGIN = 0.06  # of the box on each side, so that the template holds the outline


def shortlist(
    images: ImageSet,
    teachers: np.ndarray,
    hints: dict[int, np.ndarray],
    rng: np.random.Generator,
    n_jobs: int | None,
    grow: bool = True,
    tilt: bool = True,
    muffle: bool = True,
) -> WindowBags:
    """Learn a template from the images numbered in `teachers`, and shortlist all the images.

    `grow`, `tilt` and `muffle` switch stages off, to show what each one buys.
    """
    photos = parallel_map(lambda i: Photo.read(images, i), teachers, n_jobs, "Reading")
    whitener = Whitener.fit(
        [p.hog(p.frame[None], p.grid(n))[0] for p in photos for n in (600, 150)]
    )
    frames = np.array([photo.frame for photo in photos])
    whole_images = Members(photos, whitener, frames, np.zeros(len(photos), bool)).cells((36, 36))
    inside = inside_shared_border(agreement(whole_images))
    photos = [photo.cropped(inside) for photo in photos]

    if hints:
        known = {teachers.tolist().index(i): box for i, box in hints.items()}
        guess = _follow_hints(photos, whitener, known, n_jobs)
    else:
        guess = _find_object(photos, whitener, GROWTH if grow else (), rng, n_jobs)
    weights, members = clearest(photos, whitener, guess)
    members, examples = _sharpen(members, n_jobs)
    if hints:
        part = (WHOLE + HINT_MARGIN) / (1 + 2 * HINT_MARGIN)
    else:
        part = members.outline() if grow else WHOLE
    areas = box_area(members.moved(part).boxes) / images.sizes[teachers[weights[0] > 0]].prod(1)
    vectors = examples.reshape(len(examples), -1)
    finder = TemplateFinder(
        whitener,
        inside,
        coarse=unit_length(unit_length(members.cells(guess.cells.shape[2:4])).sum(axis=0)),
        fine=unit_length(examples.sum(axis=0)),
        part=part,
        views=VIEWS if tilt else VIEWS[:1],
        judge=Judge(float(np.median(areas)), vectors, clutter=vectors[:0]),
    )
    found = _scan_all(images, dict(zip(teachers, photos, strict=True)), finder, muffle, n_jobs)
    by_chance = grow and not hints and guess.merit()[0] < CHANCE
    return replace(found, learn_from=teachers, present=np.inf if by_chance else PRESENT)


def _scan_all(
    images: ImageSet,
    teachers: dict[int, Photo],
    finder: TemplateFinder,
    muffle: bool,
    n_jobs: int | None,
) -> WindowBags:
    """Scan the teachers, train the judge on their shortlists, and then scan the other images."""
    sizes, everyone = images.sizes, range(len(images))
    found = parallel_map(
        lambda i: finder.search(teachers[i], sizes[i]), teachers, n_jobs, "Scanning"
    )
    peaks = dict(zip(teachers, found, strict=True))
    shares = [in_shares(boxes, sizes[i]) for i, (boxes, _) in peaks.items()]
    judge = finder.judge.trained(shares, [bag for _, bag in found]) if muffle else finder.judge
    trained = replace(finder, judge=judge)

    def finish(i: int) -> tuple[np.ndarray, np.ndarray, int]:
        boxes, bag = trained.ranked(*peaks[i], sizes[i]) if i in peaks else trained.bag(images, i)
        plausibility = judge.plausibility(in_shares(boxes, sizes[i]), bag)
        return boxes, bag, int((plausibility > plausibility[0] - CLOSE_CALL).sum())

    windows, bags, contenders = map(
        list, zip(*parallel_map(finish, everyone, n_jobs, "Scanning"), strict=True)
    )
    return WindowBags(images, windows, bags, trained, contenders=contenders)


def _find_object(
    photos: list[Photo],
    whitener: Whitener,
    growth: tuple[float, ...],
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Alignments:
    """Grow the best starts of each shape, and keep the one with the most merit."""
    pyramids = parallel_map(lambda photo: Pyramid(photo, whitener, 2500, 3), photos, n_jobs)
    starts, n_grown = [], 2 if len(photos) >= 24 else 5  # few images are quick, and less sure
    for shape in START_SHAPES:
        guesses = best_starts(pyramids, shape, rng, n_jobs)
        starts += [guesses[[k]] for k in range(min(n_grown, len(guesses.boxes)))]
    pyramids = parallel_map(lambda photo: Pyramid(photo, whitener, 2500, 4), photos, n_jobs)

    for step, bar in enumerate(growth):
        grow = partial(reframe, photos, pyramids, bar=bar, n_jobs=1)
        starts = parallel_map(grow, starts[: len(starts) - (step > 1)], n_jobs, "Growing")
        starts.sort(key=lambda guess: -guess.merit()[0])
    return max(starts, key=lambda guess: guess.merit()[0])


def _follow_hints(
    photos: list[Photo], whitener: Whitener, hints: dict[int, np.ndarray], n_jobs: int | None
) -> Alignments:
    """Start from the user's boxes, and let in the other images a few at a time."""
    pyramids = parallel_map(lambda photo: Pyramid(photo, whitener, 5000, 4), photos, n_jobs)
    hinted = list(hints)
    given = Members(
        [photos[i] for i in hinted],
        whitener,
        np.array(list(hints.values())),
        np.zeros(len(hints), bool),
    )
    given = given.moved(WHOLE + OUTWARD * HINT_MARGIN)
    windows = unit_length(given.cells(given.shape(TEMPLATE_CELLS)))
    cells = np.zeros((1, len(photos), *windows.shape[1:]), np.float32)
    weights = np.zeros((1, len(photos)), np.float32)
    for share in (0, 0.1, 0.2, 0.35, 0.5):
        cells[0, hinted], weights[0, hinted] = windows, 1 + weights.sum() / 4
        guess = align(pyramids, cells, weights, n_jobs)
        guess.boxes[0, hinted], guess.mirrored[0, hinted], guess.scores[0, hinted] = (
            given.boxes,
            False,
            1,
        )
        cells, weights = guess.cells, guess.weights(len(hints) + max(round(share * len(photos)), 2))
    return guess


def _sharpen(members: Members, n_jobs: int | None) -> tuple[Members, np.ndarray]:
    """Fit each member's box to a fine template made of the others. Return them and their cells."""
    cells = unit_length(members.cells(members.shape(FINE_CELLS)))
    for _ in range(2):

        def fit(i: int, members: Members = members, cells: np.ndarray = cells) -> Any:
            others = cells.sum(axis=0) - cells[i]
            box, side = members.boxes[[i]], members.mirrored[[i]]
            return fit_boxes(members.photos[i], members.whitener, others, box, side)

        boxes, cells = map(
            np.concatenate, zip(*parallel_map(fit, range(len(cells)), n_jobs), strict=True)
        )
        members = replace(members, boxes=boxes)
    return members, cells
