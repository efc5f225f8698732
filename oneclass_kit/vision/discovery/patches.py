"""Discovery on DINOv2 patches: learn which patches are the object, and box their blobs.

The patches already know a wing from the sky, so no rigid template is needed.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..._boxes import box_area, in_pixels, in_shares, suppress
from ..._progress import progress
from ...io.images import ImageSet
from ...models.whitening import principal_axes
from ..features import dinov2
from ..features.resampling import resample
from .windows import WindowBags

SIDE = 420  # pixels: 30 patches
RIDGE = 20  # times the mean variance; with less, the classifier learns where the border is
N_ROUNDS = 12
OBJECT, BACKGROUND = 0.58, 0.4  # levels of the heat map, on which 0 is a typical border patch
LEVELS = (0.6, 0.5, 0.7)  # at which blobs are cut out
N_BLOBS = 5  # at each level
N_PARTS = 16  # directions in which the object's patches differ
GRID = 4  # a window is described by GRID x GRID cells


@dataclass(frozen=True)
class PatchFinder:
    """Maps patches to heat, and describes each warm blob by the layout of its parts."""

    model: str | None
    weights: np.ndarray  # heat = patch @ weights + offset
    offset: float
    centre: np.ndarray  # the object's mean patch
    parts: np.ndarray  # (features, N_PARTS), scaled so that they weigh about as much as the heat

    def bag(self, images: ImageSet, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Return one image's windows and their features."""
        return self.describe(_patches(images, index, self.model), images.sizes[index])

    def describe(self, patches: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Do the same from patches that are already computed. The heaviest blob comes first."""
        heat = (patches @ self.weights + self.offset).astype(np.float32)
        windows = np.vstack([_blobs(heat, level) for level in LEVELS])
        windows = windows[suppress(windows, -np.arange(len(windows)), 0.9)]
        warmth = np.clip((heat - 0.3) / 0.5, 0, 1)[:, :, None]
        cells = np.dstack([warmth, (patches - self.centre) @ self.parts * warmth])
        planes = np.ascontiguousarray(cells.transpose(2, 0, 1), dtype=np.float32)
        in_patches = in_pixels(windows, heat.shape[::-1])
        bag = np.array([resample(planes, box, GRID, GRID).ravel() for box in in_patches])
        return in_pixels(windows, size), bag

    def scores(self, windows: np.ndarray, bag: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Prefer windows that fit the subspace, hold something warm, and are no fragment."""
        warmest = bag[:, : GRID * GRID].max(axis=1)
        return (1 - errors) + warmest + 0.05 * np.log(box_area(windows))

    def cells(self, vector: np.ndarray) -> np.ndarray:
        """Lay a feature vector out as (rows, columns, channels)."""
        return vector.reshape(-1, GRID, GRID).transpose(1, 2, 0)


def patch_bags(
    images: ImageSet, teachers: np.ndarray, hints: dict[int, np.ndarray], model: str | None
) -> WindowBags:
    """Learn the object's patches from the images numbered in `teachers`, and box all images."""
    sizes = images.sizes
    grids = {i: _patches(images, i, model) for i in progress(teachers, "DINOv2")}
    shares = {i: in_shares(box, sizes[i]) for i, box in hints.items()}
    finder = _learn(grids, shares, model)
    found = [
        finder.describe(grids[i], sizes[i]) if i in grids else finder.bag(images, i)
        for i in progress(range(len(images)), "Boxing")
    ]
    windows, bags = map(list, zip(*found, strict=True))
    return WindowBags(images, windows, bags, finder)


def _learn(
    grids: dict[int, np.ndarray], hints: dict[int, np.ndarray], model: str | None
) -> PatchFinder:
    """Alternate between a linear discriminant and the patches that it calls object."""
    X = np.vstack([grid.reshape(-1, grid.shape[2]) for grid in grids.values()])
    owner = np.concatenate([np.full(grid[:, :, 0].size, i) for i, grid in grids.items()])
    on_border = np.concatenate(
        [~ndimage.binary_erosion(np.ones(g.shape[:2])).ravel() for g in grids.values()]
    )
    covariance = np.cov(X.T, dtype=np.float32)
    covariance += RIDGE * covariance.diagonal().mean() * np.eye(len(covariance), dtype=np.float32)

    def mean(chosen: np.ndarray) -> np.ndarray:
        """Average the chosen patches, with one vote for each image."""
        votes = chosen / np.maximum(np.bincount(owner, chosen), 1)[owner]
        return (votes / max(votes.sum(), 1)).astype(np.float32) @ X

    # Without a hint, all we know is that the object is rarer on the border than elsewhere.
    is_object, is_background = np.ones(len(X), bool), on_border
    if hints:
        is_object = np.concatenate([_covered(g.shape[:2], hints.get(i)) for i, g in grids.items()])
        is_background = np.isin(owner, list(hints)) & ~is_object | on_border
    for _ in range(2 if hints else N_ROUNDS):  # few rounds keep it from straying from a hint
        weights = np.linalg.solve(covariance, mean(is_object) - mean(is_background))
        heat = X @ weights
        cold = np.median(heat[on_border])
        hot = np.median([np.sort(heat[owner == i])[-5:][0] for i in grids])
        scale = 1 / max(hot - cold, 1e-9)
        heat = (heat - cold) * scale
        is_object, is_background = (
            heat > min(OBJECT, np.sort(heat)[-3]),
            (heat < BACKGROUND) | on_border,
        )
    parts = principal_axes(X[is_object] - X[is_object].mean(axis=0), N_PARTS)[1].T
    return PatchFinder(
        model, weights * scale, float(-cold * scale), mean(is_object), 2 * parts.astype(np.float32)
    )


def _patches(images: ImageSet, index: int, model: str | None) -> np.ndarray:
    grid = dinov2.patch_grid(images.read(index, max_side=2 * SIDE), SIDE, model)
    return grid / np.linalg.norm(grid, axis=2, keepdims=True)


def _covered(shape: tuple[int, ...], box: np.ndarray | None) -> np.ndarray:
    """Mark the patches nearest to a box that is given in shares of the image's sides."""
    covered = np.zeros(shape, bool)
    if box is not None:
        left, top, right, bottom = np.rint(in_pixels(box, shape[::-1])).astype(int)
        covered[min(top, bottom - 1) : bottom or 1, min(left, right - 1) : right or 1] = True
    return covered.ravel()


def _blobs(heat: np.ndarray, level: float) -> np.ndarray:
    """Box the heaviest blobs above `level`, in shares of the sides. There is always one."""
    rows, columns = heat.shape
    smooth = resample(heat[None], np.array([0.0, 0.0, columns, rows]), 3 * rows, 3 * columns)[0]
    excess = smooth - min(level, smooth.max() - 0.05)
    labels, _ = ndimage.label(excess > 0)
    mass = np.bincount(labels.ravel(), excess.ravel())[1:]
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)])
    return in_shares(boxes[np.argsort(-mass)[:N_BLOBS]], smooth.shape[::-1])
