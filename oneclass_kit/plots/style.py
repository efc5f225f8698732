"""The colours and defaults that every figure shares."""

from matplotlib.axes import Axes

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
GREY = "#777777"
COLORS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, YELLOW)


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6, 3.6)) -> Axes:
    """Return `ax`, or the axes of a new pyplot figure of `size` inches."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]
