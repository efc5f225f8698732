"""Ranking a contaminated set of images by how typical each one is."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted

from ..._checks import Seed, as_generator
from ..._progress import progress
from ...io.images import Images, ImageSet, load_images
from ...models.svdd import SVDD
from ...models.svdd_input import check_sphere_options
from ...models.svdd_rules import paper_nu_rule, paper_sigma2_rule
from ...models.trimmed_svdd import MIN_SAMPLES, TrimmedSVDD
from ...models.whitening import Whitening, unit_rows
from ..features import dinov2
from ..features.layout import LayoutFeatures, learn_layout_features
from ..features.visual_words import Codebook, learn_codebook
from .decoys import dead_leaves, mirrored_copies, turned_copies

Features = str | Callable[[list[np.ndarray]], ArrayLike]

_DEFAULT_FEATURES = {"best": "layout", "paper": "words"}
_SAMPLING = {"words": "grid", "keypoint_words": "keypoints"}
_NAMED_FEATURES = ("layout", *_SAMPLING, "dinov2")
_DEFAULT_NU = 0.5
_MAX_LEARNED = 2000  # images that shape the sphere; all of them are scored
_MAX_BACKGROUND = 500
_AMPLE_BACKGROUND = 50  # from this many, most decoys are no longer needed
_N_DEAD_LEAVES = 150
_BATCH = 32  # images in memory at once


class ImageRanker(OutlierMixin, BaseEstimator):
    """Learn what a set of images has in common, without labels, and score images by it.

    Parameters
    ----------
    recipe : {"best", "paper"}
        "paper" is Yu et al. (2008): SVDD on all the images, with its two selection rules.
        "best" whitens the features against other pictures, and fits a `TrimmedSVDD`.
    features : {"layout", "words", "keypoint_words", "dinov2"} or callable, optional
        By default "layout" (`LayoutFeatures`), or for the paper's recipe "words": 1000 words of
        PCA-SIFT on a grid. "dinov2" needs the ``deep`` extra. A callable gets a list of up to
        32 RGB arrays, and returns one vector for each.
    nu : float in (0, 1], optional
        By default 0.5, or the paper's ν rule for its recipe with a background.
    sigma2 : float, optional
        By default half the median squared distance, or the paper's σ² rule for its recipe.
    n_jobs : int, optional
    random_state : int, Generator, RandomState or None

    Attributes
    ----------
    names_ : list of str
    scores_, keep_, features_ : ndarray
        Each training image's score, verdict and vector, in the order of `names_`.
    skipped_ : dict
        The files that could not be used, with the reasons.
    threshold_ : float
        The score from which an image is kept.
    nu_, sigma2_ : float
    outside_share_, support_share_ : float
        Shares of the images that the sphere was fitted to. They enclose ν.
    sphere_ : TrimmedSVDD or SVDD

    Examples
    --------
    >>> ranker = ImageRanker().fit("scraped/guitars")  # doctest: +SKIP
    >>> [name for name, keep in zip(ranker.names_, ranker.keep_) if keep]  # doctest: +SKIP
    """

    def __init__(
        self,
        recipe: str = "best",
        features: Features | None = None,
        nu: float | None = None,
        sigma2: float | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.recipe = recipe
        self.features = features
        self.nu = nu
        self.sigma2 = sigma2
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, images: Images, y: None = None, *, background: Images | None = None) -> Self:
        """Learn from `images`, leaving out blank ones and repeated copies, and score them all.

        Parameters
        ----------
        images : folder, list or ImageSet
        y : ignored
        background : folder, list or ImageSet, optional
            Unlabelled images of anything. Some of them may show the category.
        """
        self._check_parameters()
        rng = as_generator(self.random_state)
        images = load_images(images, self.n_jobs)
        learned = _to_learn_from(images, _MAX_LEARNED, rng, "images")
        if background is not None:
            background = load_images(background, self.n_jobs)
            background = background[_to_learn_from(background, _MAX_BACKGROUND, rng, "background")]

        self.describer_ = self._learn_describer(images[learned], rng)
        features = self._describe(images)
        self.whitening_ = self.background_features_ = None
        if self.recipe == "best":
            self.whitening_ = self._learn_whitening(
                images[learned], features[learned], background, rng
            )
        elif background is not None:
            self.background_features_ = self._describe(background)
        self.features_ = self._whiten(features)
        self.names_, self.skipped_ = images.names, dict(images.skipped)
        self.blank_ = self._is_blank(images, self.features_)
        self.learned_from_ = learned[~self.blank_[learned]]
        return self.refit()

    def refit(self) -> Self:
        """Fit the sphere again after ``set_params(nu=..., sigma2=...)``, reading no image."""
        check_is_fitted(self, "features_")
        features = self.features_[self.learned_from_]
        if self.recipe == "paper":
            self.sphere_ = svdd = self._paper_sphere(features)
        else:
            nu = _DEFAULT_NU if self.nu is None else self.nu
            centred = self.whitening_ is not None or self._kind == "dinov2"
            self.sphere_ = TrimmedSVDD(nu, self.sigma2, 2.0 if centred else None).fit(features)
            svdd = self.sphere_.svdd_
        self.nu_, self.sigma2_ = self.sphere_.nu, self.sphere_.sigma2_
        self.outside_share_, self.support_share_ = svdd.outside_fraction_, svdd.support_fraction_
        self.threshold_ = self.sphere_.offset_
        scores = self.score_features(self.features_)
        lowest = min(scores.min(), self.threshold_)
        self.blank_score_ = float(lowest - (scores.max() - lowest or 1))
        self.scores_ = np.where(self.blank_, self.blank_score_, scores)
        return self

    @property
    def keep_(self) -> np.ndarray:
        """Whether each training image reaches the threshold."""
        return self.scores_ >= self.threshold_

    def with_threshold(self, threshold: float) -> Self:
        """Return the same fitted ranker, cut at another score."""
        other = copy(self)
        other.threshold_ = threshold
        return other

    def transform(self, images: Images) -> np.ndarray:
        """Return the vectors that the sphere sees, one row for each image."""
        check_is_fitted(self)
        return self._whiten(self._describe(load_images(images, self.n_jobs)))

    def score_features(self, features: np.ndarray) -> np.ndarray:
        """Score rows that `transform` returned."""
        return self.sphere_.score_samples(features)

    def score_samples(self, images: Images) -> np.ndarray:
        """Score images, in the order of ``load_images(images).names``. Larger is more typical."""
        check_is_fitted(self)
        images = load_images(images, self.n_jobs)
        features = self.transform(images)
        scores = self.score_features(features)
        return np.where(self._is_blank(images, features), self.blank_score_, scores)

    def decision_function(self, images: Images) -> np.ndarray:
        """Return each image's score above the threshold."""
        return self.score_samples(images) - self.threshold_

    def predict(self, images: Images) -> np.ndarray:
        """Label each image +1 (keep) or -1 (drop)."""
        return np.where(self.decision_function(images) >= 0, 1, -1)

    def fit_predict(
        self, images: Images, y: None = None, *, background: Images | None = None
    ) -> np.ndarray:
        """Fit, and label the same images without reading them again."""
        return np.where(self.fit(images, background=background).keep_, 1, -1)

    @property
    def _kind(self) -> str:
        if callable(self.features):
            return "callable"
        return self.features or _DEFAULT_FEATURES[self.recipe]

    def _check_parameters(self) -> None:
        if self.recipe not in _DEFAULT_FEATURES:
            raise ValueError(f'recipe must be "best" or "paper", not {self.recipe!r}.')
        named = isinstance(self.features, str) and self.features in _NAMED_FEATURES
        if not (named or self.features is None or callable(self.features)):
            raise ValueError(
                f"features must be one of {_NAMED_FEATURES} or a callable, not {self.features!r}."
            )
        check_sphere_options(_DEFAULT_NU if self.nu is None else self.nu, "rbf", self.sigma2)
        if self.features == "dinov2":
            dinov2.load()  # says what to install before any image is read

    def _learn_describer(
        self, images: ImageSet, rng: np.random.Generator
    ) -> Codebook | LayoutFeatures | None:
        if self._kind in _SAMPLING:
            sampling = _SAMPLING[self._kind]
            return learn_codebook(images, sampling=sampling, random_state=rng, n_jobs=self.n_jobs)
        return learn_layout_features(images, rng) if self._kind == "layout" else None

    def _describe(self, images: Any) -> np.ndarray:
        if self.describer_ is not None:
            return self.describer_.describe(images, self.n_jobs)
        if callable(self.features):
            return _in_batches(self.features, images)
        return dinov2_features(images)

    def _learn_whitening(
        self,
        images: ImageSet,
        features: np.ndarray,
        background: ImageSet | None,
        rng: np.random.Generator,
    ) -> Whitening | None:
        """Whiten against decoys, the background, or both; decoys suit the layout features only."""
        if self._kind != "layout":
            if background is None:
                return None
            others = self._describe(background)
            return Whitening.learn(others[_unlike(features, others, Whitening.centring(others))])
        sideways, upside_down = turned_copies(images, rng)
        decoys = self._describe(sideways + upside_down + dead_leaves(_N_DEAD_LEAVES, rng))
        whitening = Whitening.learn(decoys)
        if background is None:
            return whitening
        if len(background) >= _AMPLE_BACKGROUND:
            decoys = decoys[: len(sideways) // 2]
        others = self._describe(background)
        unlike = _unlike(features, others, whitening)
        mirrored = self._describe(mirrored_copies(background[unlike]))
        return Whitening.learn(np.concatenate([decoys, others[unlike], mirrored]))

    def _whiten(self, features: np.ndarray) -> np.ndarray:
        return features if self.whitening_ is None else self.whitening_.apply(features)

    def _is_blank(self, images: ImageSet, features: np.ndarray) -> np.ndarray:
        """An image without a keypoint counts too: its empty histogram is near every other."""
        return images.blank | (~features.any(axis=1) & (self._kind in _SAMPLING))

    def _paper_sphere(self, features: np.ndarray) -> SVDD:
        kernel = "chi2" if self._kind in _SAMPLING else "rbf"
        widths = None if self.sigma2 is None else [self.sigma2]
        if self.nu is None and self.background_features_ is not None:
            return paper_nu_rule(features, self.background_features_, kernel, sigma2s=widths).model
        nu = _DEFAULT_NU if self.nu is None else self.nu
        return paper_sigma2_rule(features, nu, kernel, widths).model


def dinov2_features(images: ImageSet) -> np.ndarray:
    """Return DINOv2's vector of each image, at unit length."""
    return unit_rows(_in_batches(dinov2.image_vectors, images, max_side=448))


def _to_learn_from(images: ImageSet, most: int, rng: np.random.Generator, what: str) -> np.ndarray:
    distinct = images.distinct
    if len(distinct) < MIN_SAMPLES:
        raise ValueError(
            f"Too few images: `{what}` holds {len(distinct)} that are neither blank nor copies, "
            f"and ranking needs at least {MIN_SAMPLES}. It works best from about 40."
        )
    return np.sort(rng.permutation(distinct)[:most])


def _unlike(features: np.ndarray, background: np.ndarray, first: Whitening) -> np.ndarray:
    """Mark the background images that a first fit would drop, and at least half of them."""
    sphere = TrimmedSVDD(unrelated=2.0).fit(first.apply(features))
    margins = sphere.decision_function(first.apply(background))
    return (margins < 0) | (margins <= np.median(margins))


def _in_batches(
    describe: Callable[[list[np.ndarray]], Any], images: ImageSet, max_side: int | None = None
) -> np.ndarray:
    parts = []
    for start in progress(range(0, len(images), _BATCH), "Describing images"):
        batch = images[start : start + _BATCH]
        vectors = np.asarray(describe([batch.read(i, max_side) for i in range(len(batch))]), float)
        if vectors.ndim != 2 or len(vectors) != len(batch):
            raise ValueError(
                f"features must return one vector for each image: given {len(batch)} images, "
                f"it returned shape {vectors.shape}."
            )
        finite = np.isfinite(vectors).all(axis=1) | batch.blank
        if not finite.all():
            raise ValueError(f"features gave NaN or infinity for {batch.names[finite.argmin()]}.")
        parts.append(np.nan_to_num(vectors, posinf=0, neginf=0))
    return np.concatenate(parts)
