import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pycocotools.coco import COCO

import oneclass_kit as ok
from oneclass_kit.io.writing import new_file
from oneclass_kit.results import Discovery, Ranking

NAMES = ["=1+1.png", "sub/$x^$ & é.png", "z.png"]


@pytest.fixture
def images(tmp_path):
    random = np.random.default_rng(0)
    (tmp_path / "in" / "sub").mkdir(parents=True)
    for name in NAMES:
        Image.fromarray(random.integers(0, 256, (40, 60, 3), np.uint8)).save(tmp_path / "in" / name)
    return ok.load_images(tmp_path / "in")


CUT_AT_ZERO = ok.ImageRanker().with_threshold(0)


@pytest.fixture
def ranking(images):
    return Ranking(images, np.array([0.5, 2.0, -1.0]), CUT_AT_ZERO, np.arange(3))


@pytest.fixture
def found(images):
    rows = np.array([[10, 5, 30, 35, 0.9], [0, 0, 70, 20, 0.4]])
    detections = [rows, rows[:1], rows[1:]]
    return Discovery(images.names, detections, None, [], 0.1, 1, None, images, np.eye(20))


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_the_ranking_is_written_in_order_with_names_as_text(ranking, tmp_path):
    ranking.to_csv(tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["name"].tolist() == [NAMES[1], "'=1+1.png", "z.png"]
    assert table["score"].tolist() == [2, 0.5, -1]
    assert table["kept"].tolist() == [True, True, False]


def test_kept_files_are_copied_byte_for_byte(ranking, tmp_path):
    ranking.with_threshold(1).copy_kept(tmp_path / "kept")
    assert files_in(tmp_path / "kept") == [NAMES[1]]
    assert (tmp_path / "kept" / NAMES[1]).read_bytes() == (tmp_path / "in" / NAMES[1]).read_bytes()
    assert files_in(tmp_path / "in") == NAMES


def test_arrays_are_written_inside_the_folder_under_distinct_names(images, tmp_path):
    arrays = ok.load_images({"../a": images[0], "a": images[1], "blank": images[0] * 0})
    Ranking(arrays, np.ones(3), CUT_AT_ZERO, np.arange(3)).copy_kept(tmp_path / "kept")
    assert files_in(tmp_path / "kept") == ["a.png", "a_2.png"]


def test_nothing_is_overwritten_unasked_and_no_original_ever(ranking, tmp_path):
    (tmp_path / "out.csv").write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        ranking.to_csv(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "mine"
    ranking.to_csv(tmp_path / "out.csv", overwrite=True)
    assert len(pd.read_csv(tmp_path / "out.csv")) == 3
    with pytest.raises(FileExistsError, match="originals"):
        ranking.to_csv(tmp_path / "in" / "z.png", overwrite=True)
    with pytest.raises(FileExistsError, match="not empty"):
        ranking.copy_kept(tmp_path / "in")


def test_a_failed_export_leaves_nothing(ranking, tmp_path):
    (tmp_path / "in" / NAMES[1]).unlink()
    with pytest.raises(FileNotFoundError):
        ranking.copy_kept(tmp_path / "kept")
    with pytest.raises(KeyboardInterrupt), new_file(tmp_path / "out.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_pycocotools_loads_the_boxes(found, tmp_path):
    found.to_coco(tmp_path / "boxes.json", threshold=0.5)
    coco = COCO(tmp_path / "boxes.json")
    assert [(i["file_name"], i["width"]) for i in coco.imgs.values()] == [(n, 60) for n in NAMES]
    boxes = [(box["image_id"], box["bbox"]) for box in coco.anns.values()]
    assert boxes == [(1, [10, 5, 20, 30]), (2, [10, 5, 20, 30])]


def test_a_threshold_chooses_among_all_boxes(found):
    assert found.table()["score"].tolist() == [0.9, 0.9, 0.4]
    assert found.table(0.4)["name"].tolist() == [NAMES[0], *NAMES]
    assert found.table(1).empty


def test_crops_hold_the_pixels_of_their_boxes(found, images, tmp_path):
    found.save_crops(tmp_path / "crops")
    crops = ok.load_images(tmp_path / "crops")
    assert crops.names == [f"{name}.png" for name in NAMES]
    assert (crops[0] == images[0][5:35, 10:30]).all() and (crops[2] == images[2][:20]).all()


def test_galleries_have_pages(found, ranking):
    for result in (found, ranking):
        assert Image.open(io.BytesIO(result._repr_png_())).width > 400
        assert result.page(1, size=2).png != result.page(2, size=2).png
        with pytest.raises(ValueError, match="from 1 to 2"):
            result.page(3, size=2)
