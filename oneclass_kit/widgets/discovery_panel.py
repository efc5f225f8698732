"""The common object of some photographs, with sliders for λ and ρ."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .. import datasets
from ..experiments.detection_metrics import best_overlaps
from ..jobs.discovery import discover_in, salient_if_weak
from ..plots.galleries import outline
from ..plots.style import GREEN, ORANGE, SKY
from ..results.discovery import Discovery
from ..vision.discovery.proposals import window_bags
from ..vision.discovery.windows import WindowBags
from .canvas import Bitmap, axes_at, colored, picture_axes
from .controls import slider
from .lam_scale import lam_marks, lam_slider
from .pages import Pages
from .panel import Panel

MOST_RHO = 3
TEMPLATE_SIDE = 190


class DiscoveryPanel(Panel):
    """Box the object that photographs share. The windows and their features are computed once.

    The boxes that would be exported are orange, an image's other ρ best are blue, and true boxes
    are dashed green.

    Parameters
    ----------
    images : folder, list of paths or arrays, ImageSet or WindowBags, optional
        By default, built-in scenes with faces, described by HoG.
    recipe : {"best", "paper"}
    truth : list of arrays of shape (k, 4), optional
        Each image's true boxes, to show the overlap.
    lam : float, optional
        Where the slider starts; by default at the λ that `discover` chooses, which then follows ρ
        until you move it.
    rho : int
    subspace : {"rpca", "pca"}
    **options
        Further arguments of `window_bags`, such as `features` and `hint`.

    Attributes
    ----------
    model : Discovery
    windows : WindowBags
    """

    rule_label = "Choose a λ that makes L low-rank"
    rule_follows = ("rho",)

    def __init__(
        self,
        images: Any = None,
        recipe: str = "best",
        *,
        truth: Any = None,
        lam: float | None = None,
        rho: int = 1,
        subspace: str = "rpca",
        **options: Any,
    ) -> None:
        if images is None:
            scenes = datasets.face_scenes(18)
            images, truth = scenes.images, scenes.boxes
            options.setdefault("features", "hog")
        ready = isinstance(images, WindowBags)
        self.windows = images if ready else salient_if_weak(window_bags(images, recipe, **options))
        self._truth, self._widths = truth, self.windows.images.sizes[:, 0]
        self._pages = Pages(self.windows.images, rows=2, columns=6)
        self.size = (self.size[0], max(self._pages.size[1], TEMPLATE_SIDE + 40))
        first: Any = discover_in(self.windows, rho, lam, subspace)
        self._template_shape = np.shape(first.template_picture)
        shape = rho * len(self.windows.bags), self.windows.bags[0].shape[1]
        controls = {"lam": lam_slider(first.lam, *shape), "rho": slider("ρ", rho, 1, MOST_RHO)}
        super().__init__(
            controls | self._pages.controls,
            view_only=["page"],
            marks={"lam": lam_marks(*shape)},
            fixed={"subspace": subspace},
            ruled=["lam"] if lam is None else [],
        )

    @property
    def result(self) -> Discovery:
        """The discovery at the current settings, to export or save."""
        return self.model

    def lay_out(self, figure: Figure) -> None:
        self._gallery = axes_at(figure, 0, 0, *self._pages.size)
        self._gallery.set_axis_off()
        self._template = axes_at(figure, self._pages.size[0] + 20, 30, TEMPLATE_SIDE, TEMPLATE_SIDE)
        picture_axes(self._template, "template", self._template_shape)

    def solve(self, **params: Any) -> Discovery:
        return discover_in(self.windows, **params)

    def draw(self, model: Any) -> None:
        shown = self._pages.shown(np.arange(len(model.detections)))
        tiles = [self._pages.tile(index) for index in shown]
        objects = model.objects()
        for index, tile in zip(shown, tiles, strict=True):
            scale = tile.width / self._widths[index]
            if self._truth is not None:
                outline(tile, self._truth[index], scale, GREEN, dashed=True)
            outline(tile, model.detections[index][: model.rho], scale, SKY)
            outline(tile, objects[index], scale, ORANGE)
        remarks = [f"score {score:.2f}" for score in model.scores[shown]]
        self._pages.draw(self._gallery, shown, tiles, remarks)
        strokes = model.template_picture
        Bitmap(self._template, colored(strokes, 0, strokes.max() / 2))

    def measure(self, model: Any) -> dict[str, Any]:
        sizes = np.array([len(bag) for bag in self.windows.bags])
        if self.windows.learn_from is not None:
            sizes = sizes[self.windows.learn_from]
        numbers: dict[str, Any] = {
            "rank": len(model.detector.components),
            "windows chosen": int(np.minimum(sizes, model.rho).sum()),
        }
        if self._truth is not None:
            numbers["mean overlap"] = float(best_overlaps(model.boxes, self._truth).mean())
        return numbers

    def reproduce(self, arguments: str) -> str:
        return f"ok.vision.discover_in(panel.windows, {arguments})"

    def rule(self) -> dict[str, Any]:
        automatic: dict[str, Any] = self.params | {"lam": None}
        return {"lam": self.solve(**automatic).lam}
