"""Margins and frames, which many images share although they are no object."""

import numpy as np

WIDEST_FRAME = 1 / 6  # of the side


def inside_plain_border(pixels: np.ndarray) -> np.ndarray:
    """Return the part of one picture within its plain margins, in shares of its sides."""
    grey = pixels[:, :, 1].astype(np.int16)
    height, width = grey.shape
    columns = grey[_plain_lines(grey) : height - _plain_lines(grey[::-1])].T
    left, right = _plain_lines(columns), width - _plain_lines(columns[::-1])
    rows = grey[:, left:right]  # a side margin can hide a plain top one
    top, bottom = _plain_lines(rows), height - _plain_lines(rows[::-1])
    return np.array([left / width, top / height, right / width, bottom / height])


def inside_shared_border(agreed: np.ndarray) -> np.ndarray:
    """Return the part within outer lines of cells on which whole images agree from end to end."""

    def depth(lines: np.ndarray) -> float:
        outer = lines[: int(WIDEST_FRAME * len(lines))]
        shared = np.flatnonzero(np.quantile(outer, 0.25, axis=1) > 0.3)
        return (shared[-1] + 2) / len(lines) if len(shared) else 0.0  # one more, for its edge

    return np.array(
        [depth(agreed.T), depth(agreed), 1 - depth(agreed.T[::-1]), 1 - depth(agreed[::-1])]
    )


def _plain_lines(lines: np.ndarray) -> int:
    """Count the leading lines that are plain, if they end in a straight edge."""
    corner = lines.shape[1] // 8
    lines = lines[: len(lines) // 3, corner : lines.shape[1] - corner : 2]
    if lines.size == 0:
        return 0
    differs = (np.abs(lines - lines[:, lines.shape[1] // 2, None]) > 16).mean(axis=1)
    depth = int(np.argmax(differs > 0.05))
    if depth == 0 or depth + 2 >= len(lines):
        return 0
    is_edge = (np.abs(lines[depth + 2] - lines[max(depth - 2, 0)]) > 16).mean() > 0.5
    return depth + 1 if is_edge else 0
