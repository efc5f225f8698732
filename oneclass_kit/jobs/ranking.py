"""From a scraped folder to a ranked gallery."""

import warnings
from copy import copy

from .._checks import Seed, changed_options, refuse_unused
from ..io.images import Images, load_images
from ..results.ranking import Ranking
from ..vision.ranking.copies import find_originals
from ..vision.ranking.describers import Features
from ..vision.ranking.examples import Examples
from ..vision.ranking.ranker import ImageRanker


def rank_images(
    images: Images | Ranking,
    nu: float | None = None,
    good: Examples | None = None,
    junk: Examples | None = None,
    *,
    sigma2: float | None = None,
    background: Images | None = None,
    recipe: str = "best",
    features: Features | None = None,
    ranker: ImageRanker | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Ranking:
    """Order images from the most typical to the least, and mark the ones to keep.

    Parameters
    ----------
    images : folder, list, ImageSet or Ranking
        An earlier `Ranking` is revised with the `nu`, `sigma2` and examples that are given. Its
        images are not read again.
    nu : float in (0, 1], optional
        The share to drop. By default it is estimated.
    good, junk : lists of names or paths, optional
        A few examples. Three of each settle which group is wanted, or correct mistakes.
    background : folder, list or ImageSet, optional
        Unlabelled images of anything.
    ranker : ImageRanker, optional
        A fitted one, as from `ok.load`, to judge these images as it is.
    sigma2, recipe, features, random_state, n_jobs
        As for `ImageRanker`.

    Returns
    -------
    Ranking
        If the images form several large groups, or none, it says so, and so does a warning.
    """
    new = ImageRanker(recipe, features, nu, sigma2, n_jobs, random_state)
    fixed = changed_options(new, "recipe", "features", "random_state") | {"background": background}
    if isinstance(images, Ranking):
        refuse_unused("a Ranking's images are described already", ranker=ranker, **fixed)
        if images.scores is not images.model.scores_:
            raise ValueError("This Ranking came from a saved ranker. Pass its .images to fit anew.")
        revised = copy(images.model).set_params(**changed_options(new, "nu", "sigma2"))
        return Ranking.of(images.images, revised.refit(good, junk))
    if ranker is not None:
        refuse_unused("the ranker is fitted", nu=nu, sigma2=sigma2, good=good, junk=junk, **fixed)
        images = load_images(images, n_jobs)
        scores = copy(ranker).set_params(n_jobs=n_jobs).score_samples(images)
        return Ranking(images, scores, ranker, find_originals(images, n_jobs))

    images = load_images(images, n_jobs)
    ranking = Ranking.of(images, new.fit(images, background=background, good=good, junk=junk))
    if ranking.note:
        warnings.warn(ranking.note, stacklevel=2)
    return ranking
