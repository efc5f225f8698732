"""A map of a number over two of a panel's sliders."""

import math
import time
from collections.abc import Callable, Mapping, Sequence

import anywidget
import ipywidgets
import matplotlib
import numpy as np
import traitlets
from matplotlib.axes import Axes

from ..plots.style import axes_or_new
from .part import static

Setting = Mapping[str, float]
BURST_SECONDS = 0.05  # of work for one request, and so about the longest that a drag must wait
PAUSE_SECONDS = 3.0  # after a slower cell, the map waits to be told to go on
SYMBOLS = {"★": "*", "▲": "^", "■": "s", "◆": "D"}


class Landscape(anywidget.AnyWidget):
    """A map over two sliders, to give to a `Panel`. The page fills it in, and a click goes there.

    Parameters
    ----------
    grid : dict of str to sequence of float
        Two sliders' names, across and then up, each with its rising values.
    survey : callable
        Takes one cell's setting as keywords, and returns a dict of numbers. It must not change
        the panel.
    rules : dict of str to callable, optional
        Up to four labels, each with a function that returns the setting which a rule picks.

    Attributes
    ----------
    shown : str
        The name of the number on the map; at first, the first that `survey` returns.
    choices : dict
        The setting of each rule that has been asked so far.
    """

    _esm, _css = static("landscape.js"), static("parts.css")
    grid: traitlets.List = traitlets.List().tag(sync=True)
    cells: traitlets.List = traitlets.List().tag(sync=True)
    choices = traitlets.Dict().tag(sync=True)
    current = traitlets.Dict().tag(sync=True)
    shown = traitlets.Unicode().tag(sync=True)
    paused = traitlets.Bool().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)
    remaining = traitlets.Int().tag(sync=True)
    symbols = traitlets.List(list(SYMBOLS)).tag(sync=True)
    colors: traitlets.List = traitlets.List().tag(sync=True)

    def __init__(
        self,
        grid: Mapping[str, Sequence[float] | np.ndarray],
        survey: Callable[..., Mapping[str, float]],
        rules: Mapping[str, Callable[[], Setting]] | None = None,
    ) -> None:
        self._values = {name: [float(v) for v in values] for name, values in grid.items()}
        if len(grid) != 2 or any(len(v) < 2 or min(np.diff(v)) <= 0 for v in grid.values()):
            raise ValueError("grid must name two sliders, each with two or more rising values.")
        self._survey, self._rules = survey, dict(rules or {})
        if len(self._rules) > len(SYMBOLS):
            raise ValueError(f"A map shows at most {len(SYMBOLS)} rules. Leave some out.")
        (across, xs), (up, ys) = self._values.items()
        self._settings = [{across: x, up: y} for y in ys for x in xs]
        shades = matplotlib.colormaps["viridis"](np.linspace(0, 1, 64))
        super().__init__(colors=list(map(matplotlib.colors.to_hex, shades)))
        self.reset()

    def follow(
        self, controls: Mapping[str, ipywidgets.ValueWidget], go_to: Callable[[Setting], None]
    ) -> None:
        """Join a panel, which calls this: show where its sliders are, and pass it the clicks."""
        if unknown := self._values.keys() - controls.keys():
            raise ValueError(f"The map's {sorted(unknown)} must be among {list(controls)}.")
        self.grid = [
            {"name": name, "label": controls[name].description, "values": values}
            | {"log": isinstance(controls[name], ipywidgets.FloatLogSlider)}
            for name, values in self._values.items()
        ]

        def locate(_: object = None) -> None:
            self.current = {name: controls[name].value for name in self._values}

        locate()
        for name in self._values:
            controls[name].observe(locate, "value")
        self.on_msg(lambda _, ask, __: go_to(ask["go"]) if "go" in ask else self._answer())

    def reset(self) -> None:
        """Forget the map, because the data have changed."""
        with self.hold_sync():
            self.cells, self.choices, self.error = [], {}, ""
            self.remaining = len(self._settings) + len(self._rules)

    def fill(self) -> dict[str, np.ndarray]:
        """Finish the map now, and return each number as an array indexed by (up, across)."""
        with self.hold_sync():
            while self.remaining:
                self._step()
        shape = [len(values) for values in self._values.values()][::-1]
        return {
            name: np.array([cell.get(name) for cell in self.cells], float).reshape(shape)
            for name in self.cells[0]
        }

    def plot(self, name: str | None = None, ax: Axes | None = None) -> Axes:
        """Finish the map, and draw the number `name` with Matplotlib; by default the one shown."""
        numbers, name = self.fill(), name or self.shown
        if name not in numbers:
            raise ValueError(f"The map has no number {name!r}. Use one of {list(numbers)}.")
        ax = axes_or_new(ax)
        places = [(np.log if axis["log"] else np.array)(axis["values"]) for axis in self.grid]
        edges = [
            np.convolve(np.pad(p, 1, "reflect", reflect_type="odd"), [0.5, 0.5], "valid")
            for p in places
        ]
        x, y = (np.exp(e) if a["log"] else e for e, a in zip(edges, self.grid, strict=True))
        ax.figure.colorbar(ax.pcolormesh(x, y, numbers[name]), ax=ax, label=name)
        for side, axis in zip("xy", self.grid, strict=True):
            ax.set(
                **{
                    f"{side}label": axis["label"],
                    f"{side}scale": "log" if axis["log"] else "linear",
                }
            )
        markers = dict(zip(self.choices, SYMBOLS.values(), strict=False)) | {"current": "o"}
        for label, setting in (self.choices | {"current": self.current}).items():
            place = (setting[name] for name in self._values)
            ax.plot(*place, markers[label], color="w", mec="k", ms=9, label=label, clip_on=False)
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
        return ax

    def _step(self) -> None:
        if len(self.cells) < len(self._settings):
            numbers = self._survey(**self._settings[len(self.cells)]).items()
            cell = {name: float(v) if math.isfinite(v) else None for name, v in numbers}
            self.cells, self.shown = [*self.cells, cell], self.shown or next(iter(cell))
        else:
            label, rule = list(self._rules.items())[len(self.choices)]
            setting = rule()
            self.choices = self.choices | {label: {k: float(setting[k]) for k in self._values}}
        self.remaining -= 1

    def _answer(self) -> None:
        """Do a little of the work for the page, which asks again once it has the answer."""
        start = time.perf_counter()
        with self.hold_sync():
            try:
                while self.remaining and time.perf_counter() - start < BURST_SECONDS:
                    self._step()
            except Exception as error:  # no cell is there to raise in
                self.error = f"{type(error).__name__}: {error}"
            # The first answer may include compiling, or work that all the cells share.
            if self.remaining and len(self.cells) > 1:
                self.paused |= time.perf_counter() - start > PAUSE_SECONDS
        self.send({})
