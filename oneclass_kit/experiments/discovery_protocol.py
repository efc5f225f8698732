"""Paper 1's sections 5.1 and 5.2: discovering occluded faces, apple logos and bottles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import datasets
from .._parallel import parallel_map
from ..results import Discovery
from ..vision.bags_of_windows import WindowBags
from ..vision.discovery import best_of_each_object, discover, discover_in, window_bags
from ..vision.saliency import salient_windows
from ._markdown import markdown_table
from .detection_metrics import (
    DetectionCurve,
    best_overlaps,
    detection_curve,
    share_correct,
    window_recall,
)

__all__ = [
    "Comparison",
    "average_precision_table",
    "compare_methods",
    "detection_rate_table",
    "overlap_table",
    "window_recall_table",
]

ETHZ_CLASSES = ("Applelogos", "Bottles")
PRINTED_OVERLAP = {"saliency": 40.94, "PCA": 65.88, "RPCA": 79.28}  # Table 1
PRINTED_AP = {  # Figure 4
    "Applelogos": {"saliency": 0.532, "PCA": 0.843, "RPCA": 0.826},
    "Bottles": {"saliency": 0.406, "PCA": 0.734, "RPCA": 0.780},
}
PRINTED_DETECTION_RATES = {  # Table 2, at 0.3 and 0.4 false positives per image
    "Ferrari et al., supervised": {"Applelogos": "0.777 / 0.832", "Bottles": "0.798 / 0.816"},
    "RPCA": {"Applelogos": "0.800 / 0.864", "Bottles": "0.709 / 0.763"},
}
_BAG_SIZES = (1, 3, 10, 30, 100, 150)
_NOT_PRINTED = "-"


@dataclass(frozen=True, repr=False)
class Comparison:
    """What each method finds in one set of images.

    The methods are "saliency" alone, Algorithm 1 on the salient windows with "PCA" and with
    "RPCA" (which is ``recipe="paper"``), and ``recipe="best"``, named "best".

    Attributes
    ----------
    truth : list of ndarray of shape (n_objects, 4)
    windows : WindowBags
        The salient windows.
    detections : dict
        By method, each image's rows of ``x1 y1 x2 y2 score``, best first.
    discoveries : dict
        By method, its `Discovery`. Saliency has none.
    """

    truth: list[np.ndarray]
    windows: WindowBags
    detections: dict[str, list[np.ndarray]]
    discoveries: dict[str, Discovery]

    def boxes(self, method: str) -> np.ndarray:
        """Return each image's most confident box."""
        return np.array([rows[0, :4] for rows in self.detections[method]])

    def overlaps(self, method: str) -> np.ndarray:
        """Return the overlap of each image's most confident box with the truth."""
        return best_overlaps(self.boxes(method), self.truth)

    def curve(self, method: str) -> DetectionCurve:
        """Return precision, recall and false positives at every threshold."""
        return detection_curve(self.detections[method], self.truth)


def compare_methods(data: Any, best: bool = True, n_jobs: int | None = None) -> Comparison:
    """Run every method, with its defaults, on the same images.

    Parameters
    ----------
    data : object with `images` and `boxes`
        As from `ethz`, `occluded_faces` or `face_scenes`. No method sees the boxes.
    best : bool, default=True
        Whether to run ``recipe="best"`` too.
    n_jobs : int, optional

    Returns
    -------
    Comparison
    """
    images = datasets.load_images(data.images)
    windows = window_bags(images, "paper", n_jobs=n_jobs)
    discoveries = {
        method: discover_in(windows, subspace=method.lower(), n_jobs=n_jobs)
        for method in ("PCA", "RPCA")
    }
    if best:
        discoveries["best"] = discover(images, n_jobs=n_jobs)

    def by_saliency(index: int) -> np.ndarray:
        found = salient_windows(images[index], len(windows.windows[index]))
        return best_of_each_object(found[:, :4], found[:, 4])

    detections = {"saliency": parallel_map(by_saliency, range(len(images)), n_jobs, "Saliency")}
    detections |= {method: found.detections for method, found in discoveries.items()}
    return Comparison(list(data.boxes), windows, detections, discoveries)


def overlap_table(*repeats: Comparison) -> str:
    """Lay out Table 1 in Markdown, with a column for each set of images."""
    rows = []
    for method in repeats[0].detections:
        means = [100 * repeat.overlaps(method).mean() for repeat in repeats]
        printed = f"{PRINTED_OVERLAP[method]:.1f}" if method in PRINTED_OVERLAP else _NOT_PRINTED
        rows.append([method, printed, *(f"{mean:.1f}" for mean in means)])
    measured = [f"Set {k + 1}" for k in range(len(repeats))] if repeats[1:] else ["Measured"]
    return markdown_table(["Mean overlap, %", "Printed", *measured], rows)


def average_precision_table(comparisons: Mapping[str, Comparison]) -> str:
    """Lay out Figure 4's average precisions in Markdown, given a comparison for each set's name."""
    rows = []
    for name, comparison in comparisons.items():
        for method in comparison.detections:
            curve, printed = comparison.curve(method), PRINTED_AP.get(name, {}).get(method)
            right = share_correct(comparison.boxes(method), comparison.truth)
            figures = printed, curve.average_precision(101), curve.average_precision(11), right
            rows.append(
                [name, method, *(_NOT_PRINTED if x is None else f"{x:.3f}" for x in figures)]
            )
    header = ["Images", "Method", "Printed AP", "AP, 101 steps", "AP, 11 steps", "Best box right"]
    return markdown_table(header, rows)


def detection_rate_table(comparisons: Mapping[str, Comparison]) -> str:
    """Lay out Table 2 in Markdown, given a comparison for each set's name."""
    rows = [
        [f"printed: {method}", *(rates.get(name, _NOT_PRINTED) for name in comparisons)]
        for method, rates in PRINTED_DETECTION_RATES.items()
        if rates.keys() & comparisons.keys()
    ]
    for method in next(iter(comparisons.values())).detections:
        curves = [comparison.curve(method) for comparison in comparisons.values()]
        rates = [f"{c.detection_rate(0.3):.3f} / {c.detection_rate(0.4):.3f}" for c in curves]
        rows.append([method, *rates])
    return markdown_table(["Detection rate at 0.3 / 0.4 FPPI", *comparisons], rows)


def window_recall_table(comparisons: Mapping[str, Comparison]) -> str:
    """Lay out in Markdown the share of objects that the first salient windows frame."""
    rows = []
    for name, comparison in comparisons.items():
        shortlists = ([boxes[:n] for boxes in comparison.windows.windows] for n in _BAG_SIZES)
        rows.append([name, *(f"{window_recall(w, comparison.truth):.2f}" for w in shortlists)])
    return markdown_table(["Windows an image", *map(str, _BAG_SIZES)], rows)


def _halves_table(comparisons: Mapping[str, Comparison]) -> str:
    """Score apart the images that the paper's recipe was developed on, and the others."""
    rows = []
    for name, comparison in comparisons.items():
        found, truth = comparison.detections["RPCA"], comparison.truth
        curves = (detection_curve(found[first::2], truth[first::2]) for first in (0, 1))
        rows.append([name, *(f"{curve.average_precision():.3f}" for curve in curves)])
    return markdown_table(["AP of RPCA", "1st, 3rd, ... image", "2nd, 4th, ... image"], rows)


def tables(n_jobs: int | None = None) -> dict[str, str]:
    """Run both experiments on the public data, and return their tables in Markdown by name."""
    # The paper's recipe was developed on the occluded faces of seed 1, so that seed is left out.
    stand_ins = (datasets.occluded_faces(random_state=seed) for seed in (0, 2, 3))
    faces = [compare_methods(data, n_jobs=n_jobs) for data in stand_ins]
    ethz = {name: compare_methods(datasets.ethz(name), n_jobs=n_jobs) for name in ETHZ_CLASSES}
    return {
        "occluded-faces": overlap_table(*faces),
        "ethz-ap": average_precision_table(ethz),
        "ethz-halves": _halves_table(ethz),
        "ethz-detection-rates": detection_rate_table(ethz),
        "window-recall": window_recall_table(ethz | {"Occluded faces": faces[0]}),
    }
