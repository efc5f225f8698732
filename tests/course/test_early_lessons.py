"""Lesson 00 downloads only when asked, and the halves of lesson 06 stand alone."""

import re
from unittest.mock import Mock

import nbformat
import pytest
from nbclient import NotebookClient

import oneclass_kit as ok
from oneclass_kit.course import lesson_paths


def cells_of(number):
    path = next(path for path in lesson_paths() if path.name.startswith(number))
    return nbformat.read(path, as_version=4).cells


def test_lesson_00_downloads_the_data_and_the_model_after_one_word_is_changed(monkeypatch):
    data, model = Mock(return_value="folder"), Mock()
    monkeypatch.setattr(ok.datasets, "download_public_data", data)
    monkeypatch.setattr(ok.vision.dinov2, "download", model)
    code = [cell.source for cell in cells_of("00") if cell.cell_type == "code"]
    (offer,) = (source for source in code if "download_public_data" in source)
    exec(offer, {"ok": ok})
    assert not data.called and not model.called
    exec(offer.replace("False", "True", 1), {"ok": ok})
    data.assert_called_once_with()
    model.assert_called_once_with("folder")


@pytest.fixture(scope="module")
def parts():
    cells = cells_of("06")
    a, b = (i for i, cell in enumerate(cells) if cell.source.startswith("## Part "))
    assert all(cell.cell_type == "markdown" for cell in cells[:a])
    return cells[a:b], cells[b:]


def test_each_part_of_lesson_06_is_a_whole_lesson(parts):
    for cells in parts:
        text = "\n".join(cell.source for cell in cells)
        assert all(piece in text for piece in ("**Goals.**", "**Time:**", "### Recap"))
        assert set(re.findall(r"### Exercise \d+ \((\w+)\)", text)) == {
            "predict",
            "code",
            "explore",
        }


def test_part_b_of_lesson_06_runs_in_a_fresh_kernel(parts, tmp_path):
    """Part A does so whenever the lesson is run, since no code comes before it."""
    notebook = nbformat.v4.new_notebook(cells=parts[1])
    resources = {"metadata": {"path": tmp_path}}
    NotebookClient(notebook, kernel_name="python3", resources=resources).execute()
    printed = [out.get("text", "") for cell in notebook.cells for out in cell.get("outputs", [])]
    assert "good lost" in "".join(printed)
