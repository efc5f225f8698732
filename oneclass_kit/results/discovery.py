"""The object that a set of images has in common."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from .._progress import progress
from ..io.images import Images, ImageSet, load_images
from ..io.writing import PathLike, new_file, new_folder, place_in, write_csv
from ..vision.discovery.choice import Detector, DiscoveryRound
from .display import PAGE_SIZE, THUMBNAIL_SIDE, Picture, gallery_picture, page_of

if TYPE_CHECKING:
    import pandas as pd

_CORNERS = ["x1", "y1", "x2", "y2"]


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """What `discover` found. In a notebook it shows its template and its best boxes.

    Attributes
    ----------
    names : list of str
        One for each image.
    detections : list of ndarray of shape (k, 5)
        Each image's rows of ``x1 y1 x2 y2 score``, best first, in pixels of the upright image.
    template : ndarray or None
        The object's HoG cells, if it was described by HoG.
    history : list of DiscoveryRound
    lam, rho : float and int
        The settings that Algorithm 1 ran with.
    detector : Detector
        What `detect` searches new images with.
    images : ImageSet or None
        None after `ok.load`, as a saved discovery holds no photograph.
    template_picture : 2-D ndarray or None
        The template, drawn.
    sizes : ndarray of shape (n, 2)
        Each image's width and height, by default from `images`.
    """

    names: list[str]
    detections: list[np.ndarray]
    template: np.ndarray | None
    history: list[DiscoveryRound]
    lam: float | None
    rho: int
    detector: Detector
    images: ImageSet | None = None
    template_picture: np.ndarray | None = None
    sizes: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        images: ImageSet,
        detections: list[np.ndarray],
        detector: Detector,
        history: list[DiscoveryRound],
    ) -> "Discovery":
        """Wrap what `detector` found in `images`, for display and export."""
        template, lam, rho = detector.template, detector.lam, detector.rho
        picture = detector.picture()
        return cls(images.names, detections, template, history, lam, rho, detector, images, picture)

    def __post_init__(self) -> None:
        if self.images is not None:
            object.__setattr__(self, "sizes", self.images.sizes)

    @property
    def boxes(self) -> np.ndarray:
        """The best box of each image, of shape (n, 4)."""
        return np.array([rows[0, :4] for rows in self.detections])

    @property
    def scores(self) -> np.ndarray:
        """The score of each image's best box. Larger is more like the object."""
        return np.array([rows[0, 4] for rows in self.detections])

    @property
    def lam_(self) -> float | None:
        """`lam`, under the name that the estimators give it."""
        return self.lam

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each file that was left out, by name."""
        return self.images.skipped if self.images else {}

    def detect(self, new_images: Images) -> "Discovery":
        """Find the same object in other images, given as to `load_images`."""
        images = load_images(new_images)
        return Discovery.of(images, self.detector.detect(images), self.detector, [])

    def table(self, threshold: float | None = None) -> "pd.DataFrame":
        """Return a row of ``name x1 y1 x2 y2 score`` for each box.

        Here and in the exports, the boxes are each image's best or, with a `threshold`, all
        that score at least that.
        """
        import pandas as pd

        chosen = self._chosen(threshold)
        table = pd.DataFrame(np.vstack(chosen), columns=[*_CORNERS, "score"])
        table.insert(0, "name", np.repeat(self.names, [len(rows) for rows in chosen]))
        return table

    def page(
        self, number: int = 1, size: int = PAGE_SIZE, threshold: float | None = None
    ) -> Picture:
        """Show one page of the gallery, counted from 1, with the best scores first."""
        scores, chosen = self.scores, self._chosen(threshold)
        shown, caption = page_of(np.argsort(-scores, kind="stable"), number, size)
        tiles: list[tuple[np.ndarray, np.ndarray, str]] = []
        if self.template_picture is not None:
            tiles.append((self.template_picture, np.empty((0, 4)), "template"))
        if self.images is not None or not tiles:
            images = self._originals()
            for index, width in zip(shown, images.sizes[shown, 0], strict=True):
                thumbnail = images.read(index, THUMBNAIL_SIDE)
                title = f"{self.names[index]}\n{scores[index]:.3g}"
                tiles.append((thumbnail, chosen[index][:, :4] * thumbnail.shape[1] / width, title))
        pictures, boxes, titles = map(list, zip(*tiles, strict=True))
        return gallery_picture(pictures, titles, caption, boxes)

    def to_csv(
        self, path: PathLike, threshold: float | None = None, overwrite: bool = False
    ) -> None:
        """Write `table` as CSV."""
        write_csv(self.table(threshold), path, overwrite, self._paths())

    def to_coco(
        self,
        path: PathLike,
        threshold: float | None = None,
        category: str = "object",
        overwrite: bool = False,
    ) -> None:
        """Write the boxes of `table` as a COCO data set with one `category`."""
        sizes = self._originals().sizes if self.sizes is None else self.sizes
        images: list[dict[str, Any]] = []
        annotations: list[dict[str, Any]] = []
        for name, size, rows in zip(self.names, sizes, self._chosen(threshold), strict=True):
            width, height = size.tolist()
            images.append({"id": len(images) + 1, "file_name": name})
            images[-1].update(width=width, height=height)
            for x1, y1, x2, y2, score in rows.tolist():
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": len(images),
                        "category_id": 1,
                        "bbox": [x1, y1, x2 - x1, y2 - y1],
                        "area": (x2 - x1) * (y2 - y1),
                        "iscrowd": 0,
                        "score": float(np.nan_to_num(score)),  # JSON has no infinity
                    }
                )
        coco = {
            "info": {"description": "Boxes found by oneclass-kit"},
            "licenses": [],
            "categories": [{"id": 1, "name": category}],
            "images": images,
            "annotations": annotations,
        }
        with new_file(path, overwrite, self._paths()) as draft:
            draft.write_text(json.dumps(coco, indent=1), encoding="ascii")

    def save_crops(self, folder: PathLike, threshold: float | None = None) -> None:
        """Cut the boxes of `table` from the full-size images, as PNG files in a new folder."""
        images, chosen = self._originals(), self._chosen(threshold)
        with new_folder(folder) as draft:
            for index in progress([i for i, rows in enumerate(chosen) if len(rows)], "Cropping"):
                image = images.read(index)
                last = np.array(image.shape[1::-1]) - 1
                for box in np.rint(chosen[index][:, :4]).astype(int):
                    left, top = np.clip(box[:2], 0, last)
                    crop = image[top : max(box[3], top + 1), left : max(box[2], left + 1)]
                    path = place_in(draft, self.names[index], ".png")
                    Image.fromarray(crop).save(path, compress_level=1)

    def __repr__(self) -> str:
        skipped = f", {len(self.skipped)} skipped" if self.skipped else ""
        return f"Discovery({len(self.names)} images{skipped})"

    def _repr_png_(self) -> bytes | None:
        if self.images is None and self.template_picture is None:
            return None
        return self.page(size=PAGE_SIZE - (self.template_picture is not None)).png

    def _chosen(self, threshold: float | None) -> list[np.ndarray]:
        if threshold is None:
            return [rows[:1] for rows in self.detections]
        return [rows[rows[:, 4] >= threshold] for rows in self.detections]

    def _paths(self) -> list[Any]:
        return self.images.paths if self.images else []

    def _originals(self) -> ImageSet:
        if self.images is None:
            raise ValueError("A loaded discovery holds no images. Call .detect(images) first.")
        return self.images
