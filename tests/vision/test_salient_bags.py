import numpy as np
import pytest

import oneclass_kit as ok
from oneclass_kit.experiments import share_correct


@pytest.fixture(scope="module")
def cups():
    return ok.datasets.object_scenes(20, random_state=3)


@pytest.mark.parametrize("cell_size", [4, 7, 24])
def test_bags_match_their_windows_and_the_finder_remakes_them(cups, cell_size):
    made = ok.vision.window_bags(cups.images[:3], "paper", n_windows=9, cell_size=cell_size)
    windows, bag = made.finder.bag(made.images, 1)
    assert len(windows) == len(bag) == 9 and np.isfinite(bag).all()
    np.testing.assert_allclose(bag, made.bags[1], atol=1e-5)
    assert made.finder.cells(bag[0]).shape == (48 // cell_size, 48 // cell_size, 31)


def test_blanks_and_copies_do_not_capture_the_model(cups):
    blanks = [np.full((150, 200, 3), level, np.uint8) for level in (0, 90, 180, 255)]
    found = ok.discover([*cups.images, *blanks, *[ok.datasets.photograph("coins")] * 6], "paper")
    assert share_correct(found.boxes[:20], cups.boxes) >= 0.8
    assert found.scores[20:].max() < np.median(found.scores[:20])

    larger = ok.datasets.object_scenes(5, random_state=4)
    boxes = found.detect([image.repeat(5, 0).repeat(5, 1) for image in larger.images]).boxes
    assert share_correct(boxes / 5, larger.boxes) >= 0.8


def test_a_long_thin_image_is_searched_too(cups):
    strip = np.tile(cups.images[0][:16], (1, 30, 1))
    made = ok.vision.window_bags([*cups.images[:3], strip], "paper", n_windows=5)
    assert np.isfinite(made.bags[3]).all()


def test_bad_input_is_named(cups):
    with pytest.raises(ValueError, match="cell_size"):
        ok.vision.window_bags(cups.images, "paper", cell_size=100)
    with pytest.raises(ValueError, match="copies"):
        ok.discover([cups.images[0]] * 4, "paper")


@pytest.mark.parametrize(
    ("recipe", "features", "option"),
    [
        ("best", "hog", {"n_windows": 9}),
        ("best", None, {"cell_size": 6}),
        ("best", None, {"grow": False}),
        ("paper", None, {"tilt": False}),
    ],
)
def test_an_option_of_another_recipe_is_refused_before_any_reading(recipe, features, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} would change nothing"):
        ok.vision.window_bags("no such folder", recipe, features, **option)
