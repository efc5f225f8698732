import numpy as np
import pytest

import oneclass_kit as ok
from oneclass_kit.vision import composition_costs, salient_windows, segment

SQUARE = [30, 24, 60, 54]


@pytest.fixture(scope="module")
def red_square():
    image = np.full((90, 120, 3), 128, np.uint8)
    image[24:54, 30:60] = 200, 30, 30
    return image


def compose_by_counting_pixels(segments, box):
    x1, y1, x2, y2 = box
    inside = np.bincount(segments.labels[y1:y2, x1:x2].ravel(), minlength=len(segments))
    outside = segments.supplies() - inside
    needed, spare = np.maximum(inside - outside, 0), np.maximum(outside - inside, 0)
    offsets = segments.boxes[:, :2] + segments.boxes[:, 2:] - [x1 + x2, y1 + y2]
    costs, total = segments.costs(), 0
    for p in np.argsort(-np.hypot(*offsets.T), kind="stable"):
        for q in np.argsort(costs[p], kind="stable"):
            taken = min(needed[p], spare[q])
            total += taken * costs[p, q]
            needed[p] -= taken
            spare[q] -= taken
    return (total + needed.sum()) / inside.sum()


def test_costs_equal_a_count_of_pixels():
    segments = segment(ok.datasets.photograph("coffee"))
    rng = np.random.default_rng(0)
    corners = 3 * rng.integers(0, 20, (25, 2))
    boxes = np.hstack([corners, corners + 3 * rng.integers(5, 33, (25, 2))])
    expected = [compose_by_counting_pixels(segments, box) for box in boxes]
    assert max(expected) > 0.1
    np.testing.assert_allclose(composition_costs(segments, boxes), expected, atol=1e-9)


def test_background_is_free_and_a_lone_colour_costs_the_most(red_square):
    background, square = composition_costs(segment(red_square), [[72, 60, 102, 84], SQUARE])
    assert background == 0 and square > 0.8


def test_a_twin_nearby_makes_a_window_cheaper(red_square):
    twins = red_square.copy()
    twins[24:54, 66:96] = twins[24:54, 30:60]
    alone, twinned = (composition_costs(segment(image), SQUARE) for image in (red_square, twins))
    assert twinned < 0.6 * alone


def test_merging_ends_with_the_whole_image():
    segments = segment(ok.datasets.photograph("china"))
    boxes = segments.group_boxes()
    assert len(boxes) == 2 * len(segments) - 1
    assert boxes[-1].tolist() == [0, 0, *segments.labels.shape[::-1]]


@pytest.mark.parametrize("zoom", [1, 7])
def test_best_window_frames_the_object_in_full_size_pixels(red_square, zoom):
    windows = salient_windows(red_square.repeat(zoom, 0).repeat(zoom, 1), 5)
    assert ok.box_iou(windows[0], zoom * np.array(SQUARE)) > 0.65


def test_windows_are_sorted_distinct_and_a_prefix_of_a_longer_list():
    image = ok.datasets.photograph("rocket")
    windows = salient_windows(image, 60)
    assert windows.shape == (60, 5) and (np.diff(windows[:, 4]) <= 0).all()
    assert np.triu(ok.box_iou(windows, windows), 1).max() < 0.95
    np.testing.assert_array_equal(salient_windows(image, 7), windows[:7])


def test_floats_give_the_same_windows_as_bytes(red_square):
    np.testing.assert_array_equal(salient_windows(red_square / 255), salient_windows(red_square))


@pytest.mark.parametrize("shape", [(16, 16), (16, 5000), (5000, 16), (70, 50, 4)])
@pytest.mark.parametrize("contrast", [1, 256])
def test_odd_and_blank_images_give_proper_windows(shape, contrast):
    image = np.random.default_rng(0).integers(contrast, size=shape, dtype=np.uint8)
    windows = salient_windows(image, 500)
    assert len(windows) and np.isfinite(windows).all() and (windows >= 0).all()
    assert (windows[:, :2] < windows[:, 2:4]).all() and (windows[:, 2:4] <= shape[1::-1]).all()


def test_bad_input_is_named(red_square):
    with pytest.raises(ValueError, match="n_windows"):
        salient_windows(red_square, 0)
    with pytest.raises(ValueError, match="NaN"):
        salient_windows(np.full((20, 20), np.nan))
    with pytest.raises(ValueError, match="x1 <= x2"):
        composition_costs(segment(red_square), [9, 9, 3, 3])
