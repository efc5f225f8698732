"""Finding the images that are one picture, resized or encoded again."""

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..._parallel import parallel_map
from ...io.images import ImageSet
from ...models.whitening import unit_rows

_SIDE = 24  # of the miniatures that are compared
_ALIKE = 0.985  # the least correlation between two copies' miniatures
_MOST_CHANGE = 48  # grey levels, at any one place: more is a difference of content
_BLOCK = 1000


def find_originals(images: ImageSet, n_jobs: int | None = None) -> np.ndarray:
    """For each image, return the index of its largest copy: its own, if it has none."""

    def miniature(index: int) -> np.ndarray:
        picture = Image.fromarray(images.read(index, 6 * _SIDE))
        return np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))

    n, distinct = len(images), images.distinct
    pairs = [np.column_stack([np.arange(n), images.first_copy])]
    pixels = np.array(parallel_map(miniature, distinct, n_jobs, "Comparing"), dtype=np.int16)
    grey = pixels.reshape(len(distinct), _SIDE**2, 3).mean(axis=2, dtype=np.float32)
    shapes = unit_rows(grey - grey.mean(axis=1, keepdims=True))
    for top in range(0, len(distinct), _BLOCK):
        alike = np.tril(shapes[top : top + _BLOCK] @ shapes[: top + _BLOCK].T > _ALIKE, top - 1)
        for row in np.flatnonzero(alike.any(axis=1)):
            others = np.flatnonzero(alike[row])
            change = np.abs(pixels[others] - pixels[top + row]).max(axis=(1, 2, 3))
            if change.min() <= _MOST_CHANGE:
                pairs.append(distinct[[[top + row, others[change.argmin()]]]])
    ends = np.concatenate(pairs).T
    _, picture = connected_components(coo_array((np.ones(ends.shape[1]), ends), (n, n)), False)
    largest_first = np.argsort(-images.sizes.prod(axis=1), kind="stable")
    return largest_first[np.unique(picture[largest_first], return_index=True)[1]][picture]
