import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

import oneclass_kit as ok
from oneclass_kit.plots.galleries import GAP, outline, thumbnail
from oneclass_kit.plots.style import ORANGE


def sheet(images, **options):
    return ok.plots.gallery(images, ax=Figure().subplots(), **options).images[0].get_array()


def test_a_box_is_scaled_with_its_image():
    pixels = sheet([np.zeros((200, 400))], boxes=[[40, 80, 200, 160]], tile=100)
    where = np.argwhere(np.isclose(pixels / 255, to_rgb(ORANGE)).all(axis=2)) - GAP // 2
    assert where.min(axis=0).tolist() == [19, 9] and where.max(axis=0).tolist() == [40, 50]


def test_kinds_of_array_look_alike_and_titles_are_plain_text():
    grey = np.random.default_rng(0).integers(256, size=(20, 30), dtype=np.uint8)
    options = {"titles": ["$a_{$" * 50 + "\nsecond line"], "truth": [np.empty((0, 4))]}
    for same in (grey / 255, grey.astype(int), np.dstack([grey] * 3)):
        np.testing.assert_array_equal(sheet([same], **options), sheet([grey], **options))


def test_boxes_must_match_the_images():
    with pytest.raises(ValueError, match="1 entries for 2 images"):
        sheet(np.zeros((2, 8, 8)), boxes=[None])


@pytest.mark.parametrize("dashed", [False, True])
@pytest.mark.parametrize("ground", [ORANGE, "black", "white"])
def test_each_side_of_a_box_shows_on_any_colour_even_at_the_edge(ground, dashed):
    picture = Image.new("RGB", (40, 30), ground)
    before = np.asarray(picture.convert("L"), float)
    outline(picture, [0, 0, 40, 30], 1, ORANGE, dashed)
    stands_out = np.abs(np.asarray(picture.convert("L")) - before) > 128
    for side in (stands_out[:4], stands_out[-4:], stands_out.T[:4], stands_out.T[-4:]):
        assert side.any(axis=0).mean() >= 0.4
    assert not stands_out[5:-5, 5:-5].any()


@pytest.mark.parametrize(("shape", "size"), [((16, 9000), (160, 1)), ((300, 200), (107, 160))])
def test_a_thumbnail_fits_its_tile_and_keeps_a_row(shape, size):
    assert thumbnail(np.zeros(shape, np.uint8), (160, 160)).size == size
