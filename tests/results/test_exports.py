import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import oneclass_kit as ok
from oneclass_kit.io.writing import new_file
from oneclass_kit.results import Ranking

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


def test_the_gallery_has_pages(ranking):
    assert Image.open(io.BytesIO(ranking._repr_png_())).width > 400
    assert ranking.page(1, size=2).png != ranking.page(2, size=2).png
    with pytest.raises(ValueError, match="from 1 to 2"):
        ranking.page(3, size=2)
