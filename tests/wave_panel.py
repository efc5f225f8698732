"""A small panel with every kind of control, for the tests of the book's recordings."""

import ipywidgets
import numpy as np

from oneclass_kit.widgets import Gallery, Panel, log_slider, slider


class Wave(Panel):
    """`height` follows `n`, the range of `point` ends at `n`, and the highest `height` fails."""

    size = (160, 100)
    rule_label = "Use 1/n"
    rule_follows = ("n",)

    def __init__(self):
        self.gallery = Gallery([np.eye(16)], rows=1)
        controls = {
            "height": log_slider("height", 0.5, 0.1, 2),
            "n": slider("n", 2, 2, 6),
            "shape": ipywidgets.Dropdown(options=["sin", "cos"], description="shape"),
            "flip": ipywidgets.Checkbox(description="flip"),
            "point": slider("point", 0, 0, 1),
            "marks": self.gallery,
        }
        super().__init__(controls, view_only=["point"], ruled=["height"])

    def lay_out(self, figure):
        self._ax = figure.add_subplot(xlim=(0, 6), ylim=(-2, 2), xticks=[], yticks=[])

    def solve(self, height, n, shape, flip, marks):
        self.move_range("point", 0, n, n)
        if height > 1.9:
            raise ValueError("<too high>")
        return (-height if flip else height) * getattr(np, shape)(np.arange(n + 1))

    def draw(self, model):
        self._ax.fill_between(range(len(model)), model)
        self._ax.axvline(self.controls["point"].value)

    def measure(self, model):
        return {"point": self.controls["point"].value}

    def rule(self):
        return {"height": 1 / self.params["n"]}
