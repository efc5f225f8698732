from copy import deepcopy

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import oneclass_kit as ok
from oneclass_kit.experiments import WebTrial, equal_error_rate, web_split

DATA = ok.datasets.contaminated_category(40, category="cat")
NEW = ok.datasets.contaminated_category(30, 0.5, "cat", random_state=1)


def centre_colours(images):
    return [image[52:76, 52:76].mean(axis=(0, 1)) for image in images]


@pytest.fixture(scope="module")
def ranker():
    return ok.ImageRanker().fit(DATA.images)


def test_the_default_ranks_and_keeps_new_images(ranker):
    assert equal_error_rate(NEW.is_good, ranker.score_samples(NEW.images)) < 0.1
    assert np.mean((ranker.predict(NEW.images) == 1) == NEW.is_good) >= 0.9


def test_training_images_score_the_same_when_shown_again(ranker):
    assert np.allclose(ranker.score_samples(DATA.images[:7]), ranker.scores_[:7], atol=1e-4)


def test_a_clean_set_is_kept_whole():
    good = ok.load_images(DATA.images)[DATA.is_good]
    assert np.mean(ok.ImageRanker().fit_predict(good) == 1) > 0.9


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_blanks_and_copies_change_nothing(recipe):
    images = DATA.images[:12]
    blanks = [np.full((64, 64, 3), shade, np.uint8) for shade in range(0, 250, 20)]
    plain = ok.ImageRanker(recipe).fit(images)
    flooded = ok.ImageRanker(recipe).fit(images + [images[3]] * 15 + blanks)
    assert np.allclose(flooded.scores_[:12], plain.scores_, atol=1e-4)
    assert np.allclose(flooded.scores_[12:27], plain.scores_[3], atol=1e-4)
    assert flooded.scores_[27:].max() < plain.scores_.min()
    assert flooded.predict(blanks[:1]) == [-1]


def test_a_background_may_hold_the_category():
    background = ok.datasets.contaminated_category(60, 0.8, "cat", random_state=2).images
    ranker = ok.ImageRanker().fit(DATA.images, background=background)
    assert np.mean((ranker.predict(NEW.images) == 1) == NEW.is_good) >= 0.9


def test_scores_follow_names_when_a_file_is_skipped(tmp_path):
    for index, image in enumerate(DATA.images):
        Image.fromarray(image).save(tmp_path / f"{index:02d}.bmp")
    (tmp_path / "05_empty.jpg").touch()
    with pytest.warns(UserWarning, match="05_empty"):
        from_files = ok.ImageRanker(features=centre_colours).fit(tmp_path)
    assert from_files.names_ == [f"{index:02d}.bmp" for index in range(40)]
    assert list(from_files.skipped_) == ["05_empty.jpg"]
    from_arrays = clone(from_files).fit(DATA.images)
    assert np.array_equal(from_files.scores_, from_arrays.scores_)


def test_refit_equals_a_new_fit(ranker):
    refitted = deepcopy(ranker).set_params(nu=0.9, sigma2=0.3).refit()
    assert not np.allclose(refitted.scores_, ranker.scores_, atol=1e-3)
    assert np.allclose(refitted.scores_, clone(refitted).fit(DATA.images).scores_, atol=1e-4)
    assert refitted.outside_share_ <= 0.9 <= refitted.support_share_


def test_the_paper_recipe_is_chi2_svdd_on_1000_words():
    ranker = ok.ImageRanker("paper", nu=0.5, sigma2=0.4).fit(DATA.images)
    assert ranker.features_.shape == (40, 1000)
    by_hand = ok.SVDD(0.5, "chi2", 0.4).fit(ranker.features_)
    assert np.allclose(ranker.scores_, by_hand.training_scores_, atol=1e-3)


@pytest.mark.parametrize("recipe", ["best", "paper"])
@pytest.mark.parametrize("with_background", [False, True])
def test_any_callable_serves_as_features(recipe, with_background):
    background = ok.load_images(NEW.images)[~NEW.is_good] if with_background else None
    ranker = ok.ImageRanker(recipe, centre_colours).fit(DATA.images, background=background)
    assert equal_error_rate(DATA.is_good, ranker.scores_) < 0.35


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "fast"}, "recipe must be"),
        ({"features": "sift"}, "features must be one of"),
        ({"nu": 40}, "nu is a share"),
        ({"sigma2": 0}, "sigma2 must be"),
        ({"features": lambda images: np.ones((2, 3))}, "one vector for each image"),
        ({"features": lambda images: np.full((len(images), 3), np.nan)}, "NaN.*image_000"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ok.ImageRanker(**options).fit(DATA.images)


def test_too_few_images_are_refused():
    with pytest.raises(ValueError, match="Too few images.* 2 that are neither blank nor copies"):
        ok.ImageRanker().fit(DATA.images[:2] * 10)


def test_scoring_needs_a_fit():
    with pytest.raises(NotFittedError):
        ok.ImageRanker().predict(DATA.images)


@pytest.mark.deep
def test_dinov2_ranks_as_the_protocol_reports():
    split = web_split("cat")
    split = type(split)(
        "cat", split.train[:20], None, None, split.test[:12], split.test_is_good[:12]
    )
    ranker = ok.ImageRanker(features="dinov2").fit(split.train)
    scores = ranker.score_samples(split.test)
    assert np.array_equal(scores >= ranker.threshold_, split.test_is_good)
    assert np.allclose(scores, WebTrial(split)["DINOv2"].scores, atol=1e-2)
