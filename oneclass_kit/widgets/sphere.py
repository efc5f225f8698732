"""What the panels with a ν and a σ² share: their sliders, numbers and plot of distances."""

from typing import Any

import ipywidgets
import numpy as np
from matplotlib.axes import Axes

from .._checks import check_nu
from ..models.svdd import SVDD
from ..models.trimmed_svdd import TrimmedSVDD
from ..plots.style import BLUE, ORANGE
from .canvas import legend_above
from .controls import log_slider, slider

SIGNS = {"ν": "≤", "support share": "≤"}
SIGMA2_REACH = 100  # the slider runs this factor to either side of a typical distance


def nu_slider(nu: float) -> ipywidgets.FloatSlider:
    """Range ν over all shares."""
    check_nu(nu)
    return slider("ν", nu, 0.01, 1.0, step=0.01)


def sigma2_slider(sigma2: float, typical: float) -> ipywidgets.FloatLogSlider:
    """Range σ² around the `typical` distance between two samples."""
    return log_slider("σ²", sigma2, typical / SIGMA2_REACH, typical * SIGMA2_REACH)


def shares(outside: float, nu: float, support: float) -> dict[str, Any]:
    """Name the three numbers that always come in this order."""
    return {"outside share": float(outside), "ν": float(nu), "support share": float(support)}


def lay_out_distances(ax: Axes) -> None:
    """Prepare `ax` for `draw_distances`."""
    ax.set(xlabel="share of samples, nearest first", ylabel="distance to the centre")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.05, 1.05))
    ax.set_yticks([0, 1], ["least", "most"])
    key = {"inside": {"color": BLUE}, "outside": {"color": ORANGE}}
    legend_above(ax, key | {"radius R": {"color": "k", "linestyle": "--"}})


def draw_distances(ax: Axes, model: SVDD | TrimmedSVDD) -> None:
    """Plot the training samples' distances from the centre, in order, against the radius."""
    scores = np.sort(model.training_scores_)[::-1]
    distances, inside = np.sqrt(np.abs(scores)), scores >= model.offset_
    radius = abs(model.offset_) ** 0.5
    least = min(distances[0], radius)
    span = max(distances[-1] - least, 1e-3 * least) or 1  # a smaller span is only rounding
    places = np.linspace(0, 1, len(scores))
    for rows, color in ((inside, BLUE), (~inside, ORANGE)):
        ax.plot(places[rows], (distances[rows] - least) / span, color=color, linewidth=3)
    ax.plot([0, 1], 2 * [(radius - least) / span], "k--", linewidth=1)
