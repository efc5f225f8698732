"""Finding the object that a set of photographs share."""

from .._checks import Seed, check_counts
from ..io.images import Images
from ..models.subspace import check_subspace_options
from ..results.discovery import Discovery
from ..vision.discovery.choice import choose_windows
from ..vision.discovery.proposals import Hint, window_bags
from ..vision.discovery.windows import WindowBags


def discover(
    images: Images,
    recipe: str = "best",
    features: str = "hog",
    rho: int = 1,
    lam: float | None = None,
    hint: Hint | None = None,
    *,
    subspace: str = "rpca",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """Find the object that most of the images have in common.

    Parameters
    ----------
    images : folder, list of paths, list of arrays or ImageSet
        At least three; twenty or more work best.
    recipe : {"best", "paper"}, default="best"
        "paper" chooses among salient windows. "best" searches all windows for a shortlist.
    features : str, default="hog"
        "hog"; or, with the `deep` extra and the best recipe, "dinov2" or a folder of its weights.
    rho : int, default=1
        How many windows of each image Algorithm 1 learns from.
    lam : float, optional
        Robust PCA's weight on the sparse part. By default, one at which L is low-rank.
    hint : dict, optional
        Maps an image's name to a box ``x1 y1 x2 y2`` around the object that you want.
    subspace : {"rpca", "pca"}, default="rpca"
    random_state : int, Generator, RandomState or None
    n_jobs : int, optional
        By default, all cores.

    Returns
    -------
    Discovery
        `boxes` and `scores` hold the best window of each image, and `detections` all of them.
    """
    check_counts(rho=rho)  # before the slow part
    check_subspace_options(lam, subspace)
    windows = window_bags(images, recipe, features, hint, random_state=random_state, n_jobs=n_jobs)
    return discover_in(windows, rho, lam, subspace, n_jobs=n_jobs)


def discover_in(
    windows: WindowBags,
    rho: int = 1,
    lam: float | None = None,
    subspace: str = "rpca",
    *,
    n_jobs: int | None = None,
) -> Discovery:
    """Run Algorithm 1 on bags of windows: the second half of `discover`, which reads no image.

    Parameters
    ----------
    windows : WindowBags
    rho, lam, subspace, n_jobs
        As in `discover`.

    Returns
    -------
    Discovery
    """
    detector, detections, history = choose_windows(windows, rho, lam, subspace, n_jobs)
    return Discovery.of(windows.images, detections, detector, history)
