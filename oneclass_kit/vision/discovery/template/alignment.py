"""Alternating between a template and the window of each image that matches it best."""

from dataclasses import dataclass, fields

import numpy as np

from ...._parallel import parallel_map
from ....models.whitening import unit_rows
from .pyramid import Pyramid


@dataclass
class Alignments:
    """Several guesses at the object, all of one shape. Arrays are (guesses, images, ...)."""

    cells: np.ndarray  # the chosen windows, turned to face the same way
    boxes: np.ndarray
    mirrored: np.ndarray
    scores: np.ndarray
    margins: np.ndarray  # by how much the window beats the best one elsewhere in its image

    def __getitem__(self, which: np.ndarray | list[int]) -> "Alignments":
        return Alignments(*(getattr(self, field.name)[which] for field in fields(self)))

    def weights(self, n_members: int) -> np.ndarray:
        """Give 1 to the `n_members` images that match each guess most clearly, else 0."""
        ranks = np.argsort(np.argsort(-(self.scores + self.margins), axis=1), axis=1)
        return (ranks < n_members).astype(np.float32)

    def merit(self) -> np.ndarray:
        """Judge each guess. An edge or a corner matches well, but only an object matches once."""
        return np.sqrt(self.margins).mean(axis=1)


def align(
    pyramids: list[Pyramid], cells: np.ndarray, weights: np.ndarray, n_jobs: int | None
) -> Alignments:
    """Match each image to the weighted mean of the other images' windows, never to its own."""
    total = np.einsum("gi,gi...->g...", weights, cells)
    shape = cells.shape[2:4]

    def match(i: int) -> tuple[np.ndarray, ...]:
        others = total - weights[:, i, None, None, None] * cells[:, i]
        index, side, score, rival = pyramids[i].best(unit_length(others))
        index, mirrored = index.astype(int), side > 0
        boxes = pyramids[i].windows(shape).boxes[:, index].T
        return (
            pyramids[i].cut(shape, index, mirrored),
            boxes,
            mirrored,
            score,
            np.maximum(score - rival, 0),
        )

    by_image = parallel_map(match, range(len(pyramids)), n_jobs)
    return Alignments(*(np.stack(part, axis=1) for part in zip(*by_image, strict=True)))


def unit_length(templates: np.ndarray) -> np.ndarray:
    """Scale each (rows, columns, channels) template to length one."""
    size = np.prod(templates.shape[-3:])
    return unit_rows(templates.reshape(-1, size)).reshape(templates.shape)
