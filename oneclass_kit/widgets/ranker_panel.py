"""A folder of images in order, with sliders for ν, σ² and where to cut."""

from copy import copy
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from .. import datasets
from ..io.images import load_images
from ..plots.style import BLUE, ORANGE
from ..results.ranking import Ranking
from ..vision.ranking.ranker import ImageRanker
from .canvas import axes_at, legend_above
from .controls import is_same, slider
from .pages import Pages
from .panel import Panel
from .sphere import nu_slider, sigma2_slider

CURVE_HEIGHT = 120
SMALLEST_NU = 1e-4  # stands for an estimate of 0


class RankerPanel(Panel):
    """Rank images, the most typical first. Their features are computed once.

    Scores change their scale with ν and σ², so moving either puts the threshold back where the
    ranker would cut.

    Parameters
    ----------
    images : folder, list of paths or arrays, or ImageSet, optional
        By default, built-in faces mixed with junk.
    recipe : {"best", "paper"}
    nu, sigma2 : float, optional
        Where the sliders start; by default at what `ImageRanker` chooses.
    background : images, optional
        Unlabelled images of other things.
    **options
        Further arguments of `ImageRanker`, such as `features`.

    Attributes
    ----------
    model : ImageRanker
    """

    rule_label = "Use the ranker's own ν and σ²"

    def __init__(
        self,
        images: Any = None,
        recipe: str = "best",
        *,
        nu: float | None = None,
        sigma2: float | None = None,
        background: Any = None,
        **options: Any,
    ) -> None:
        if images is None:  # the built-in images need no download
            images = datasets.contaminated_category(48).images
            options = ({"features": "layout"} if recipe == "best" else {}) | options
        self.images = load_images(images)
        self._has_background = background is not None
        self._first = ImageRanker(recipe=recipe, **options)
        self._first.fit(self.images, background=background)
        self._pages = Pages(self.images, rows=2, columns=8)
        self.size = (self.size[0], self._pages.size[1] + CURVE_HEIGHT)
        self._own_nu = max(self._first.nu_, SMALLEST_NU)
        chosen = self.rule()
        controls = {
            "nu": nu_slider(chosen["nu"] if nu is None else nu),
            "sigma2": sigma2_slider(
                chosen["sigma2"] if sigma2 is None else sigma2, chosen["sigma2"]
            ),
            "threshold": slider("threshold", 0.0, 0.0, 1.0),
        }
        controls["threshold"].readout_format = ".5g"  # scores may differ only in late digits
        super().__init__(
            controls | self._pages.controls,
            view_only=["threshold", "page"],
            marks={name: {"the ranker's own": value} for name, value in chosen.items()},
            fixed={"recipe": recipe} | options,
        )

    @property
    def threshold(self) -> float:
        """The lowest score that is kept."""
        value, own = self.controls["threshold"].value, self.model.threshold_
        return own if is_same(value, own) else value

    @property
    def result(self) -> Ranking:
        """The ranking at the current settings, to export. Its model cuts at `threshold`."""
        return Ranking.of(self.images, self.model.with_threshold(self.threshold))

    def lay_out(self, figure: Figure) -> None:
        self._curve = axes_at(figure, 60, 22, self.size[0] - 75, CURVE_HEIGHT - 66)
        self._curve.set(xlim=(0.5, len(self.images) + 0.5), ylim=(-0.1, 1.1))
        self._curve.set_yticks([0, 1], ["lowest", "best"])
        self._curve.set_xlabel("rank (shaded: this page)", labelpad=1)
        key = {"scores kept": {"color": BLUE}, "scores dropped": {"color": ORANGE}}
        legend_above(self._curve, key)
        self._gallery = axes_at(figure, 6, CURVE_HEIGHT, *self._pages.size)
        self._gallery.set_axis_off()

    def solve(self, nu: float, sigma2: float, **options: Any) -> ImageRanker:
        model = self._first
        if not (is_same(nu, self._own_nu) and is_same(sigma2, model.sigma2_)):
            model = copy(model).set_params(nu=nu, sigma2=sigma2).refit()
        scores = model.scores_[~model.blank_]
        low, high = min(scores.min(), model.threshold_), max(scores.max(), model.threshold_)
        margin = (high - low) / 100 or 1e-6
        self.move_range("threshold", low - margin, high + margin, model.threshold_)
        return model

    def draw(self, model: ImageRanker) -> None:
        ranking, control = self.result, self.controls["threshold"]
        order, kept = ranking.order, ranking.kept
        ranks = 1 + np.arange(len(order))
        heights = np.interp(model.scores_[order], (control.min, control.max), (0, 1))
        on_page = self._pages.shown(ranks)
        self._curve.axvspan(on_page[0] - 0.5, on_page[-1] + 0.5, fc="k", alpha=0.1)
        for rows, color in ((kept[order], BLUE), (~kept[order], ORANGE)):
            self._curve.plot(ranks[rows], heights[rows], ".", color=color)

        shown = self._pages.shown(order)
        tiles = [self._pages.tile(i) if kept[i] else _faded(self._pages.tile(i)) for i in shown]
        remarks = [f"{rank}. {'keep' if kept[order[rank - 1]] else 'DROP'}" for rank in on_page]
        self._pages.draw(self._gallery, shown, tiles, remarks)

    def measure(self, model: ImageRanker) -> dict[str, Any]:
        kept = self.result.kept
        return {"kept": int(kept.sum()), "share dropped": float(np.mean(~kept))}

    def reproduce(self, arguments: str) -> str:
        data = "images, background=background" if self._has_background else "images"
        return f"ok.ImageRanker({arguments}).fit({data}).scores_ >= {self.threshold:.9g}"

    def rule(self) -> dict[str, Any]:
        return {"nu": self._own_nu, "sigma2": self._first.sigma2_}


def _faded(tile: Image.Image) -> Image.Image:
    return Image.blend(tile, Image.new("RGB", tile.size, "white"), 0.5)
