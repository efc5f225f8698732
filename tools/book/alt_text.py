"""Words for a figure, taken from its titles, axes and legends."""

import re
from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

MOST_LISTED = 8


def describe(figure: Figure) -> str:
    """Say what each of the figure's axes shows. An unlabelled figure gives an empty text."""
    parts = [figure.get_suptitle(), *map(_describe_axes, figure.axes)]
    parts += [f"Key: {listed(t.get_text() for t in key.texts)}" for key in figure.legends]
    return plain(". ".join(dict.fromkeys(filter(None, parts))))


def plain(text: str) -> str:
    """Drop the signs of LaTeX and Markdown that a screen reader would spell out."""
    return " ".join(re.sub(r"[$`{}]|\\,?", " ", text).split()).replace(" ,", ",").replace(" .", ".")


def listed(labels: Iterable[object]) -> str:
    """Join the first few different labels."""
    words = list(dict.fromkeys(filter(None, (" ".join(str(x).split()) for x in labels))))
    return "; ".join(words[:MOST_LISTED]) + ("; and more" if len(words) > MOST_LISTED else "")


def _describe_axes(ax: Axes) -> str:
    x, y = ax.get_xlabel(), ax.get_ylabel()
    if ax.get_label() == "<colorbar>":
        return f"Colour shows {x or y}" if x or y else ""
    parts = [ax.get_title("left") or ax.get_title()]
    parts += [label for image in ax.images if not (label := image.get_label()).startswith("_")]
    if x or y:
        kind = "bar chart" if any(isinstance(c, BarContainer) for c in ax.containers) else "plot"
        parts.append(f"{kind} of {' against '.join(filter(None, (y, x)))}")
    if key := ax.get_legend():
        parts.append(f"showing {listed(text.get_text() for text in key.texts)}")
    return " ".join(", ".join(filter(None, parts)).split())
