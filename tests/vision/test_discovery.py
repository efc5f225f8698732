import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import oneclass_kit as ok
from oneclass_kit.experiments import detection_curve, share_correct
from oneclass_kit.vision.discovery.template.borders import inside_plain_border
from oneclass_kit.vision.discovery.template.framing import best_rectangle
from oneclass_kit.vision.discovery.template.photo import Photo
from oneclass_kit.vision.discovery.template.pyramid import Pyramid
from oneclass_kit.vision.discovery.template.whitening import Whitener

N_CUPS, N_EMPTY = 20, 5


def mirrored(image, boxes):
    return image[:, ::-1], np.abs([image.shape[1], 0, image.shape[1], 0] - boxes[:, [2, 1, 0, 3]])


@pytest.fixture(scope="module")
def hard_set():
    """Cups, half of them mirrored; then scenes without one, a blank, and a copy."""
    cups = ok.datasets.object_scenes(N_CUPS, random_state=5)
    pairs = enumerate(zip(cups.images, cups.boxes, strict=True))
    images, truth = zip(*(mirrored(*pair) if i % 2 else pair for i, pair in pairs), strict=True)
    empty = ok.datasets.face_scenes(N_EMPTY, random_state=6).images
    windows = ok.vision.window_bags(
        [*images, *empty, np.zeros_like(images[0]), images[0]], features="hog"
    )
    return windows, ok.vision.discover_in(windows), list(truth)


def test_mirrored_objects_are_found_and_images_without_one_score_lowest(hard_set):
    _, found, truth = hard_set
    assert share_correct(found.boxes[:N_CUPS], truth) >= 0.9
    assert np.sort(found.scores[:N_CUPS])[1] > found.scores[N_CUPS:-1].max()
    assert_allclose(found.boxes[-1], found.boxes[0], atol=1e-3)
    assert found.found[:N_CUPS].mean() >= 0.9 and not found.found[N_CUPS:-1].any()


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_detect_on_the_fitted_images_gives_the_same_boxes_and_scores(recipe):
    images = ok.datasets.object_scenes(6).images
    found = ok.discover(images, recipe, "hog")
    for again, first in zip(found.detect(images).detections, found.detections, strict=True):
        assert_allclose(again, first, atol=1e-4)


def test_several_objects_in_a_new_image_are_all_detected(hard_set):
    new = ok.datasets.object_scenes(2, random_state=7)
    truth = np.vstack([new.boxes[0], new.boxes[1] + [200, 0, 200, 0]])
    found = hard_set[1].detect([np.hstack(new.images)])
    assert (ok.box_iou(truth, found.detections[0][:2]).max(axis=1) > 0.5).all()


@pytest.mark.parametrize("shape", [(16, 16), (16, 3000), (3000, 16)])
def test_slivers_get_a_box_inside_them(hard_set, shape):
    image = np.random.default_rng(0).integers(0, 255, shape, dtype=np.uint8)
    x1, y1, x2, y2 = hard_set[1].detect([image]).boxes[0]
    assert 0 <= x1 < x2 <= shape[1]
    assert 0 <= y1 < y2 <= shape[0]


def test_lam_and_rho_reach_algorithm_1(hard_set):
    windows, found, _ = hard_set
    for change in ({"lam": 3 * found.lam}, {"rho": 3}):
        assert not np.allclose(ok.vision.discover_in(windows, **change).scores, found.scores)


def test_a_hint_chooses_between_two_common_objects():
    faces, cups = ok.datasets.face_scenes(14), ok.datasets.object_scenes(14, random_state=1)
    images = ok.load_images([np.hstack(p) for p in zip(faces.images, cups.images, strict=True)])
    for truth in (faces.boxes, [box + [200, 0, 200, 0] for box in cups.boxes]):
        found = ok.discover(images, features="hog", hint={images.names[0]: truth[0][0]})
        assert share_correct(found.boxes, truth) >= 0.75


def test_small_objects_are_found_inside_a_shared_frame():
    cups, rng = ok.datasets.object_scenes(16, random_state=2), np.random.default_rng(0)
    images, truth = [], []
    for i, (scene, box) in enumerate(zip(cups.images, cups.boxes, strict=True)):
        picture = Image.fromarray(ok.datasets.photograph("gravel")).resize((480, 360))
        backdrop = Image.fromarray(ok.datasets.photograph(ok.datasets.PHOTOGRAPHS[i % 15]))
        picture.paste(backdrop.resize((440, 320)), (20, 20))
        x, y = map(int, rng.integers(40, (380, 260)))
        picture.paste(Image.fromarray(scene).crop(tuple(box[0])).resize((48, 48)), (x, y))
        images.append(np.array(picture))
        truth.append(np.array([[x, y, x + 48, y + 48]]))
    assert share_correct(ok.discover(images, features="hog").boxes, truth) >= 0.8


def test_pyramid_scores_are_dot_products_with_the_windows():
    photo = Photo.read(ok.load_images([ok.datasets.photograph("coffee")]), 0)
    whitener = Whitener.fit([photo.hog(photo.frame[None], (30, 40))[0]])
    pyramid, rng = Pyramid(photo, whitener, 300, 2), np.random.default_rng(0)
    templates = rng.normal(size=(20, 3, 5, len(whitener.signs))).astype(np.float32)
    windows = pyramid.windows((3, 5))
    valid = np.flatnonzero(windows.gain)
    sides = [pyramid.cut((3, 5), valid, np.full(len(valid), side)) for side in (False, True)]
    expected = np.einsum("trck,swrck->tsw", templates, sides) - windows.handicap[valid]
    assert_allclose(np.vstack(list(pyramid.scores(templates)))[..., valid], expected, atol=1e-4)
    index, _, score, _ = pyramid.best(templates)
    assert_allclose(score, expected.max(axis=(1, 2)), atol=1e-4)
    assert (index == valid[expected.max(axis=1).argmax(axis=1)]).all()


def test_untilting_returns_a_box_to_its_spot():
    pixels = np.zeros((100, 160, 3), np.uint8)
    pixels[19:22, 119:122] = 255
    turned = Photo(pixels, np.array([0.0, 0, 160, 100])).tilted(18)
    y, x = np.argwhere(turned.pixels[..., 0] > 100).mean(axis=0) + 0.5
    assert_allclose(turned.untilt(np.array([[x, y, x, y]]))[0], [120.5, 20.5] * 2, atol=1)


@pytest.mark.parametrize("seed", range(5))
def test_best_rectangle_beats_every_other(seed):
    gain = np.random.default_rng(seed).normal(size=(5, 6))
    x1, y1, x2, y2 = best_rectangle(gain)
    most = max(gain[a:b, c:d].sum() for a, b, c, d in np.ndindex(6, 6, 7, 7))
    assert gain[y1:y2, x1:x2].sum() == pytest.approx(most)


def test_plain_margins_are_cut_and_a_bare_picture_is_not():
    picture = ok.datasets.photograph("coffee")[:200, :300]
    padded = np.pad(picture, ((25, 25), (50, 50), (0, 0)), constant_values=255)
    assert_allclose(inside_plain_border(padded), [0.125, 0.1, 0.875, 0.9], atol=0.01)
    assert_allclose(inside_plain_border(ok.datasets.photograph("grass")), [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "good"}, "recipe must be"),
        ({"features": "sift"}, "features must be"),
        ({"rho": 0}, "rho"),
        ({"lam": -1}, "lam"),
        ({"hint": {"cat.jpg": [0, 0, 9, 9]}}, "not among the images"),
        ({"hint": {"image_000": [50, 50, 10, 10]}}, "x1 y1 x2 y2"),
        ({"recipe": "paper", "hint": {"image_000": [0, 0, 9, 9]}}, "takes no hint"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        ok.discover(ok.datasets.face_scenes(3).images, **options)


def test_copies_and_strips_do_not_count_as_images():
    images = ok.datasets.face_scenes(2).images
    with pytest.raises(ValueError, match="at least 3.*there are 2"):
        ok.discover([*images, *images, images[0][:16]])


@pytest.mark.public_data
@pytest.mark.parametrize("name", ["Applelogos", "Bottles"])
def test_hog_beats_the_printed_average_precision(name):
    data = ok.datasets.ethz(name)
    found = ok.discover(data.images, features="hog")
    assert detection_curve(found.detections, data.boxes).average_precision() > 0.83


def test_a_weak_template_inside_salient_boxes_gives_way_to_them(monkeypatch):
    scenes = ok.datasets.object_scenes(8)
    paper = ok.discover(scenes.images, "paper")
    monkeypatch.setattr("oneclass_kit.vision.discovery.template.shortlist.CHANCE", np.inf)
    assert_allclose(ok.discover(scenes.images, features="hog").boxes, paper.boxes)
