"""Learning which DINOv2 patches are the common object.

Sky and road recur from image to image just as the object does, but they also reach the border.
So a patch is hot if it finds a better match inside the other images than on their borders.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..._boxes import in_pixels
from ...models.whitening import principal_axes, unit_rows

TEACHES = 0.65  # an image teaches if its peak has this much of the usual heat
N_PROBES = 5000  # patches that are matched to every image; a regression extends that to the rest
LONE = 0.05  # the share of patches, the least like their neighbours, that are never probes
N_AXES = 96  # along which patches are compared
RIDGE = 3  # times the mean variance
N_ROUNDS = 3
SURE = 0.75  # of an image's peak: patches this hot join a hint as examples
PEAK = 4  # patches; an image's peak is the heat that so many reach
_BESIDE = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], dtype=bool)


@dataclass(frozen=True)
class Heat:
    """A linear map of patches, on which the usual border is 0 and the usual peak is 1."""

    weights: np.ndarray
    offset: float

    def __call__(self, grid: np.ndarray) -> np.ndarray:
        """Return the heat of (rows, columns, features) patches."""
        heat = grid @ self.weights + np.float32(self.offset)
        # No patch is hot on its own.
        return np.minimum(heat, ndimage.maximum_filter(heat, footprint=_BESIDE, mode="mirror"))


def learn_heat(
    grids: list[np.ndarray], hints: dict[int, np.ndarray], rng: np.random.Generator
) -> tuple[Heat, np.ndarray]:
    """Return the heat, and whether each image shows the object.

    `hints` maps numbers of grids to boxes, in shares of the sides. Each round learns from the
    images in which the last round saw the object.
    """
    patches = np.vstack([grid.reshape(-1, grid.shape[2]) for grid in grids])
    owner = np.repeat(np.arange(len(grids)), [grid[:, :, 0].size for grid in grids])
    support = np.concatenate([_likeness_to_neighbours(grid).ravel() for grid in grids])
    drawn = rng.permutation(np.flatnonzero(support >= np.quantile(support, LONE)))[:N_PROBES]
    centre = patches[drawn].mean(axis=0)
    axes = principal_axes(patches[drawn] - centre, N_AXES)[1].T
    points = unit_rows(patches @ axes - centre @ axes)

    probes = np.ascontiguousarray(points[drawn].T)

    def preference(image: int, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """How much better each probe from another image matches inside than outside."""
        own = points[owner == image]
        best = [(own[part.ravel()] @ probes).max(axis=0, initial=0) for part in (inside, outside)]
        return (best[0] - best[1]) * (owner[drawn] != image)

    borders = [~ndimage.binary_erosion(np.ones(grid.shape[:2])) for grid in grids]
    if hints:
        inside = {i: _covered(grids[i].shape[:2], box) for i, box in hints.items()}
        votes = {i: preference(i, part, ~part) for i, part in inside.items()}
    else:
        votes = {i: preference(i, ~border, border).clip(0) for i, border in enumerate(borders)}
    shown = np.ones(len(grids), bool)
    for turn in range(N_ROUNDS):
        target = np.mean([vote for i, vote in votes.items() if shown[i]], axis=0)
        if turn == N_ROUNDS - 1:  # whatever the other images hold is to be cold
            target *= shown[owner[drawn]]
        weights = ridge_regression(patches[drawn], target, RIDGE)
        maps = [Heat(weights, 0)(grid) for grid in grids]
        cold = np.median(np.concatenate([m[b] for m, b in zip(maps, borders, strict=True)]))
        peaks = np.array([peak(m) for m in maps]) - cold
        usual = max(np.median(peaks[shown]), 1e-9)
        # At first, any object is warm. The warmer half of the images teach which one is meant.
        shown = peaks >= min(usual * (TEACHES if turn else 1), np.sort(peaks)[-3])
        shown[list(hints)] = True
        if hints and turn < N_ROUNDS - 1:
            for i in np.setdiff1d(np.flatnonzero(shown), list(hints)):
                warm = maps[i] - cold > SURE * peaks[i]
                votes[i] = preference(i, warm, ~ndimage.binary_dilation(warm, iterations=2))
    return Heat((weights / usual).astype(np.float32), float(-cold / usual)), shown


def ridge_regression(samples: np.ndarray, target: np.ndarray, ridge: float) -> np.ndarray:
    """Return the weights that predict `target` up to a constant; `ridge` is in mean variances."""
    centred = samples - samples.mean(axis=0)
    moments = centred.T @ centred
    moments[np.diag_indices_from(moments)] += ridge * moments.diagonal().mean() + 1e-9
    return np.linalg.solve(moments, target.astype(samples.dtype) @ centred)


def peak(heat: np.ndarray) -> float:
    """Return the heat that a few patches reach."""
    return float(np.sort(heat, axis=None)[-PEAK:][0])


def _likeness_to_neighbours(grid: np.ndarray) -> np.ndarray:
    """Expose the lone patches that the network uses as scratch space. They match in all images."""
    padded = np.pad(grid, ((1, 1), (1, 1), (0, 0)), mode="reflect")
    beside = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    return np.einsum("rcf,rcf->rc", grid, beside)


def _covered(shape: tuple[int, ...], box: np.ndarray) -> np.ndarray:
    """Mark the patches nearest to a box that is given in shares of the image's sides."""
    covered = np.zeros(shape, bool)
    left, top, right, bottom = np.rint(in_pixels(box, shape[::-1])).astype(int)
    covered[min(top, bottom - 1) : bottom or 1, min(left, right - 1) : right or 1] = True
    return covered
