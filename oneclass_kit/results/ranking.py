"""Images in order of how typical they are."""

import shutil
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from .._progress import progress
from ..io.images import ImageSet
from ..io.writing import PathLike, new_folder, place_in, write_csv
from ..vision.ranking.ranker import ImageRanker
from .display import PAGE_SIZE, THUMBNAIL_SIDE, Picture, gallery_picture, page_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Scored images and a threshold. In a notebook it shows the first page of its gallery.

    Attributes
    ----------
    images : ImageSet
    scores : ndarray of shape (n,)
        In the order of `names`. Larger is more typical.
    model : ImageRanker
        The fitted ranker, for `ok.save` and for new images.
    """

    images: ImageSet
    scores: np.ndarray
    model: ImageRanker
    _thumbnails: dict[int, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.scores) != len(self.images):
            raise ValueError(f"There are {len(self.scores)} scores for {len(self.images)} images.")

    @property
    def names(self) -> list[str]:
        """The name of each image."""
        return self.images.names

    @property
    def threshold(self) -> float:
        """The lowest score that is kept."""
        return self.model.threshold_

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each file that was left out, by name."""
        return self.images.skipped

    @property
    def order(self) -> np.ndarray:
        """The indices of the images, most typical first."""
        return np.argsort(-self.scores, kind="stable")

    @property
    def kept(self) -> np.ndarray:
        """Whether each image reaches the threshold. A blank one never does."""
        return (self.scores >= self.threshold) & ~self.images.blank

    def with_threshold(self, threshold: float) -> "Ranking":
        """Return the same ranking, cut at another score."""
        return replace(self, model=self.model.with_threshold(threshold))

    def table(self) -> "pd.DataFrame":
        """Return ``rank name score kept duplicate_of``, most typical first."""
        import pandas as pd

        names = self.names
        copies = [names[i] if i != own else "" for own, i in enumerate(self.images.first_copy)]
        columns = {"name": names, "score": self.scores, "kept": self.kept, "duplicate_of": copies}
        table = pd.DataFrame(columns).iloc[self.order].reset_index(drop=True)
        table.insert(0, "rank", np.arange(1, len(table) + 1))
        return table

    def page(self, number: int = 1, size: int = PAGE_SIZE) -> Picture:
        """Show one page of the gallery, counted from 1, with the most typical first."""
        shown, caption = page_of(self.order, number, size)
        names, verdicts = self.names, np.where(self.kept, "keep", "DROP")
        for index in set(shown) - set(self._thumbnails):
            self._thumbnails[index] = self.images.read(index, THUMBNAIL_SIDE)
        titles = [f"{names[i]}\n{verdicts[i]} {self.scores[i]:.3g}" for i in shown]
        return gallery_picture([self._thumbnails[index] for index in shown], titles, caption)

    def to_csv(self, path: PathLike, overwrite: bool = False) -> None:
        """Write `table` as CSV."""
        write_csv(self.table(), path, overwrite, self.images.paths)

    def copy_kept(self, folder: PathLike) -> None:
        """Copy the kept files, with their subfolders, to a new folder. Arrays become PNG files."""
        names, paths = self.names, self.images.paths
        with new_folder(folder) as draft:
            for index in progress(np.flatnonzero(self.kept), "Copying"):
                if original := paths[index]:
                    shutil.copy2(original, place_in(draft, names[index]))
                else:
                    Image.fromarray(self.images[index]).save(place_in(draft, names[index], ".png"))

    def __repr__(self) -> str:
        skipped = f", {len(self.skipped)} skipped" if self.skipped else ""
        return f"Ranking({len(self.images)} images{skipped})"

    def _repr_png_(self) -> bytes:
        return self.page().png
