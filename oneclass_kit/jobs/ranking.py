"""From a scraped folder to a ranked gallery."""

from .._checks import Seed
from ..io.images import Images, load_images
from ..results.ranking import Ranking
from ..vision.ranking.ranker import Features, ImageRanker


def rank_images(
    images: Images,
    nu: float | None = None,
    *,
    sigma2: float | None = None,
    background: Images | None = None,
    recipe: str = "best",
    features: Features | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Ranking:
    """Order images from the most typical to the least, and mark the ones to keep.

    Parameters
    ----------
    images : folder, list or ImageSet
    nu, sigma2, recipe, features, random_state, n_jobs
        As for `ImageRanker`.
    background : folder, list or ImageSet, optional
        Unlabelled images of anything.

    Returns
    -------
    Ranking
    """
    images = load_images(images, n_jobs)
    ranker = ImageRanker(recipe, features, nu, sigma2, n_jobs, random_state)
    return Ranking(images, ranker.fit(images, background=background).scores_, ranker)
