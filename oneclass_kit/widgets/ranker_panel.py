"""A folder of images in order, with sliders for ν, σ² and where to cut."""

from copy import copy
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from .. import datasets
from ..io.images import load_images
from ..plots.style import BLUE, ORANGE
from ..results.display import page_count, page_of
from ..results.ranking import Ranking
from ..vision.ranking.ranker import ImageRanker
from .canvas import legend_above
from .controls import is_same, slider
from .gallery import Gallery
from .panel import Panel, as_arguments
from .sphere import nu_slider, sigma2_slider

VERDICTS = {"keep": BLUE, "DROP": ORANGE}
LABELS = ("good", "junk")
SMALLEST_NU = 1e-4  # stands for an estimate of 0


class RankerPanel(Panel):
    """Rank images, the most typical first. Their features are computed once.

    The gallery opens at the cut. Mark images in it as good or junk, and their look-alikes follow;
    from code, ``panel.set(marks={"a.jpg": "junk"})``. The paper's recipe takes no marks.

    Scores change with ν, σ² and the marks, so each puts the threshold back where the ranker
    would cut.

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

    size = (860, 130)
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
        self.background = background
        self._first = ImageRanker(recipe=recipe, **options)
        self._first.fit(self.images, background=background)
        self.gallery = Gallery(self.images, LABELS if recipe == "best" else (), VERDICTS)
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
        if self.gallery.n_pages > 1:
            controls["page"] = slider("page", 1, 1, self.gallery.n_pages)
        super().__init__(
            controls | {"marks": self.gallery},
            view_only=["threshold", "page"],
            marks={name: {"the ranker's own": value} for name, value in chosen.items()},
            fixed={"recipe": recipe} | options,
        )
        if "page" in controls:
            ipywidgets.link((controls["page"], "value"), (self.gallery, "page"))
            self.set(page=self.gallery.bookmarks["Go to the cut"])

    @property
    def threshold(self) -> float:
        """The lowest score that is kept."""
        own, value = self.model.threshold_, self.controls["threshold"].value
        return own if is_same(value, own) else value

    @property
    def result(self) -> Ranking:
        """The ranking at the current settings, to export. Its model cuts at `threshold`."""
        return Ranking.of(self.images, self.model.with_threshold(self.threshold))

    def lay_out(self, figure: Figure) -> None:
        self._curve = figure.subplots()
        self._curve.set(xlim=(0.5, len(self.images) + 0.5), ylim=(-0.1, 1.1))
        self._curve.set_yticks([0, 1], ["lowest", "best"])
        self._curve.set_xlabel("rank (shaded: this page)", labelpad=1)
        key = {"scores kept": {"color": BLUE}, "scores dropped": {"color": ORANGE}}
        legend_above(self._curve, key)

    def solve(self, nu: float, sigma2: float, marks: dict[str, str], **options: Any) -> ImageRanker:
        model = copy(self._first)
        if not (is_same(nu, self._own_nu) and is_same(sigma2, model.sigma2_)):
            model.set_params(nu=nu, sigma2=sigma2)
        model.refit(*([name for name in marks if marks[name] == kind] or None for kind in LABELS))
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
        page = self.controls["page"].value if "page" in self.controls else 1
        on_page = page_of(ranks, page, self.gallery.per_page)[0]
        self._curve.axvspan(on_page[0] - 0.5, on_page[-1] + 0.5, fc="k", alpha=0.1)
        for rows, color in ((kept[order], BLUE), (~kept[order], ORANGE)):
            self._curve.plot(ranks[rows], heights[rows], ".", color=color)

        verdicts = np.where(kept, *VERDICTS).tolist()
        captions = [f"{at + 1}. {v}" for at, v in zip(order.argsort(), verdicts, strict=True)]
        self.gallery.show(order, captions, verdicts)
        first_dropped = min(int(kept.sum()) + 1, len(kept))
        self.gallery.bookmarks = {"Go to the cut": page_count(first_dropped, self.gallery.per_page)}

    def measure(self, model: ImageRanker) -> dict[str, Any]:
        kept = self.result.kept
        return {"kept": int(kept.sum()), "share dropped": float(np.mean(~kept))}

    def reproduce(self, arguments: str) -> str:
        # Until a slider moves, the ranker makes its own choices, and the line leaves them to it.
        arguments = as_arguments(self.params | {"nu": self.model.nu, "sigma2": self.model.sigma2})
        data = ["panel.images"] + ["background=panel.background"] * (self.background is not None)
        data += [f"{kind}=panel.model.examples_[{kind!r}]" for kind in self.model.examples_]
        fit = f"ok.ImageRanker({arguments}).fit({', '.join(data)})"
        is_own = self.threshold == self.model.threshold_
        return f"{fit}.keep_" if is_own else f"{fit}.scores_ >= {self.threshold:.9g}"

    def rule(self) -> dict[str, Any]:
        return {"nu": self._own_nu, "sigma2": self._first.sigma2_}
