"""From a scraped folder to a ranked gallery."""

from typing import Any

from .. import vision
from ..datasets.images import load_images
from ..results.ranking import Ranking

__all__ = ["rank_images"]


def rank_images(images: Any, *, background: Any = None, **options: Any) -> Ranking:
    """Order images from the most typical to the least, and mark the ones to keep.

    Parameters
    ----------
    images : folder, list or ImageSet
    background : folder, list or ImageSet, optional
        Unlabelled images of anything.
    **options
        For `ImageRanker`, such as `nu`, `sigma2` and `features`.

    Returns
    -------
    Ranking
    """
    images = load_images(images, options.get("n_jobs"))
    ranker = vision.ImageRanker(**options).fit(images, background=background)
    return Ranking(images, ranker.scores_, ranker.threshold_, ranker)
