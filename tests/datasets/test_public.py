import numpy as np
import pytest

from oneclass_kit import datasets


def test_a_named_folder_must_exist(tmp_path, monkeypatch):
    monkeypatch.setenv("ONECLASS_KIT_DATA", str(tmp_path / "typo"))
    with pytest.raises(FileNotFoundError, match="ONECLASS_KIT_DATA names .*typo"):
        datasets.has_public_data()


def test_missing_data_names_the_download_command(tmp_path, monkeypatch):
    monkeypatch.setenv("ONECLASS_KIT_DATA", str(tmp_path))
    assert not datasets.has_public_data()
    with pytest.raises(FileNotFoundError, match="oneclass-kit data"):
        datasets.ethz("Bottles")
    assert len(datasets.mil_benchmark("Musk1").bags) == 92


@pytest.mark.public_data
@pytest.mark.parametrize(("name", "counts"), [("Applelogos", (40, 44)), ("bottles", (48, 55))])
def test_ethz_has_its_published_size(name, counts):
    data = datasets.ethz(name)
    assert (len(data.images), len(np.vstack(data.boxes))) == counts


@pytest.mark.public_data
def test_caltech_boxes_are_x_first():
    boxes = np.vstack(datasets.caltech("car_side").boxes)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    assert len(boxes) >= 120 and (heights > 0).all() and (widths > 2 * heights).all()


@pytest.mark.public_data
def test_the_background_set_has_only_its_photographs():
    assert len(datasets.caltech("BACKGROUND_Google").images) == 467


@pytest.mark.public_data
@pytest.mark.parametrize(("name", "rows"), [("elephant", 1391), ("fox", 1320), ("tiger", 1220)])
def test_the_mil_sets_have_their_published_size(name, rows):
    data = datasets.mil_benchmark(name)
    assert (len(data.bags), sum(data.labels), np.vstack(data.bags).shape) == (200, 100, (rows, 230))


@pytest.mark.public_data
def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="Applelogos"):
        datasets.ethz("pears")
