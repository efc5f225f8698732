"""Thousands of single windows as guesses at the object, thinned out round by round."""

import numpy as np

from ...._boxes import box_area, paired_iou, suppress
from ...._parallel import parallel_map
from .alignment import Alignments, align, unit_length
from .pyramid import Pyramid

# Each trial keeps this many windows, and tries them on this many more images.
TRIALS = ((900, 6), (240, 10))
# Each round keeps this many guesses, and averages this share of the images into each template.
ROUNDS = ((48, 0.0), (32, 0.1), (14, 0.25), (7, 0.5))


def best_starts(
    pyramids: list[Pyramid], shape: tuple[int, int], rng: np.random.Generator, n_jobs: int | None
) -> Alignments:
    """Return the few windows of one shape that best recur across the images, aligned."""
    seeds, homes = _draw_windows(pyramids, shape, TRIALS[0][0], rng)
    order = _try_out(pyramids, seeds, homes, rng, n_jobs)[: ROUNDS[0][0]]
    weights = (homes[order, None] == np.arange(len(pyramids))).astype(np.float32)
    cells = weights[:, :, None, None, None] * seeds[order, None]
    guesses = align(pyramids, cells, weights, n_jobs)
    at_home = weights > 0  # nothing else could be matched there, so the seed stands
    guesses.cells[at_home], guesses.scores[at_home] = seeds[order], 1
    for n_kept, share in ROUNDS[1:]:
        guesses = guesses[distinct(guesses)[:n_kept]]
        weights = guesses.weights(max(round(share * len(pyramids)), 3))
        guesses = align(pyramids, guesses.cells, weights, n_jobs)
    return guesses[distinct(guesses)]


def distinct(guesses: Alignments) -> np.ndarray:
    """Order the guesses by merit, dropping each that chose the same windows as a better one."""
    return suppress(guesses.boxes, guesses.merit(), 0.4, overlap=_same_windows)


def _same_windows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the share of images in which two guesses' boxes overlap by more than half."""
    return (paired_iou(first, second) > 0.5).mean(axis=-1)


def _draw_windows(
    pyramids: list[Pyramid], shape: tuple[int, int], count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw windows of all sizes, favouring large ones and those with unusual structure."""
    seeds, homes = [], []
    for i, pyramid in enumerate(pyramids):
        windows = pyramid.windows(shape)
        valid = np.flatnonzero(windows.gain)
        odds = box_area(windows.boxes.T[valid]) ** 0.75 / windows.gain[valid].astype(float) ** 6
        index = valid[np.argsort(rng.exponential(size=len(valid)) / odds)[: count // len(pyramids)]]
        seeds.append(pyramid.cut(shape, index, np.zeros(len(index), bool)))
        homes.append(np.full(len(index), i))
    return unit_length(np.concatenate(seeds)), np.concatenate(homes)


def _try_out(
    pyramids: list[Pyramid],
    seeds: np.ndarray,
    homes: np.ndarray,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> np.ndarray:
    """Order the seeds by how clearly they match in a few other images."""
    order, untried = np.arange(len(seeds)), rng.permutation(len(pyramids))
    evidence = np.zeros(len(seeds))
    for n_kept, n_images in TRIALS:
        order = order[:n_kept]

        def margins(i: int, order: np.ndarray = order) -> np.ndarray:
            _, _, score, rival = pyramids[i].best(seeds[order], mirror=False)
            return np.where(homes[order] == i, 0, np.clip(score - rival, 0, 0.15))

        evidence[order] += sum(parallel_map(margins, untried[:n_images], n_jobs))
        order, untried = order[np.argsort(-evidence[order], kind="stable")], untried[n_images:]
    return order
