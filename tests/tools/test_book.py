"""What the book is made from: recordings, words for pictures, and the reference."""

import math
import re
import runpy
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

import oneclass_kit as ok
from tools.book import alt_text, recording, reference, runs

Wave = runpy.run_path(str(Path(__file__).parents[1] / "wave_panel.py"))["Wave"]


def frames(node, values=()):
    if "stops" not in node:
        yield values, node
    for stop in node.get("stops", ()):
        yield from frames(stop["then"], (*values, stop["value"]))


def level_names(recorded):
    return [control["name"] for control in sorted(recorded["controls"], key=lambda c: c["level"])]


@pytest.fixture(scope="module")
def wave(tmp_path_factory):
    panel, root = Wave(), tmp_path_factory.mktemp("book")
    before = panel.png
    return panel, before, root, recording.record(panel, root, seconds=0)


def test_each_frame_is_what_a_fresh_panel_shows_at_its_setting(wave):
    *_, root, recorded = wave
    fresh = Wave()
    for values, frame in list(frames(recorded["tree"]))[::7]:
        setting = dict(zip(level_names(recorded), values, strict=True))
        if frame["status"]:
            continue
        setting |= {"shape": ["sin", "cos"][setting["shape"]], "flip": bool(setting["flip"])}
        for name in ("n", "height", "shape", "flip", "point"):
            fresh.set(**{name: setting[name]})
        assert frame["code"] == fresh.code
        assert frame["numbers"] == [["point", str(setting["point"])]]
        picture, gallery = (Image.open(root / each["src"]) for each in frame["pictures"])
        expected = np.asarray(recording.pictures.opened(fresh.png), float)
        assert np.abs(np.asarray(picture) - expected).mean() < 3
        assert gallery.size == fresh.gallery.still().size


def test_a_range_and_a_ruled_value_are_recorded_as_the_panel_moves_them(wave):
    recorded = wave[-1]
    names = level_names(recorded)
    assert names[-2:] == ["height", "point"]
    for n in (2, 4, 6):
        node = recorded["tree"]
        for name in names:
            stop = node["stops"][n // 2 - 1 if name == "n" else node["start"]]
            if name == "height":
                assert stop["value"] == node["ruled"] == pytest.approx(1 / n)
            if name == "point":
                assert node["stops"][-1]["value"] == stop["value"] == n
            node = stop["then"]


def test_recording_leaves_the_panel_as_it_was_and_still_following_its_rule(wave):
    panel, before, *_ = wave
    assert panel.png == before
    panel.set(n=5)
    assert panel.params["height"] == pytest.approx(1 / 5)


def test_a_setting_that_fails_shows_the_error_as_text(wave):
    recorded = wave[-1]
    for values, frame in frames(recorded["tree"]):
        fails = values[level_names(recorded).index("height")] > 1.9
        assert ("&lt;too high&gt;" in frame["status"]) == fails


@pytest.mark.parametrize("seconds, size", [(12, math.inf), (math.inf, 2e6), (3, 1e6)])
def test_a_plan_fills_its_budget_and_stays_within_it(seconds, size):
    costs = {"slow": recording.Cost(0.2, 9000, 4), "quick": recording.Cost(0.1, 30000, 33)}
    slow, quick = recording.plan(costs, seconds, size).values()

    def fits(quick):
        return 0.2 * slow + 0.1 * slow * quick <= seconds and 30000 * slow * quick <= size

    assert slow == 4 and fits(quick) and not fits(quick + 1)


def test_a_figure_is_described_by_its_labels():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    left.plot([1, 2], label="with noise")
    left.set(title="Sweep", xlabel=r"$\lambda$", ylabel="rank")
    left.legend()
    figure.colorbar(right.imshow(np.eye(2)), label="error")
    assert alt_text.describe(figure) == (
        "Sweep, plot of rank against lambda, showing with noise. Colour shows error"
    )


def test_a_lesson_is_run_afresh_and_its_pictures_get_words(tmp_path, monkeypatch):
    code = (
        "import numpy as np, matplotlib.pyplot as plt, oneclass_kit as ok\n"
        "ok.plots.gallery([np.eye(20)] * 2, titles=['<cup>', 'face'])\nplt.show()"
    )
    cell = new_code_cell(code, outputs=[new_output("stream", text="my photograph")])
    lesson = new_notebook(cells=[new_markdown_cell("# Title\n## Scenes"), cell])
    monkeypatch.setattr(runs, "published_lessons", lambda: {"00_a.ipynb": lesson})
    shown = runs.run_lessons(tmp_path / "cache", tmp_path)["00_a.ipynb"]
    assert "my photograph" not in nbformat.writes(shown)
    html = shown.cells[1].outputs[-1].data["text/html"]
    assert 'alt="Scenes: 2 images, titled &lt;cup&gt;; face"' in html
    assert (tmp_path / re.search('src="(.*?)"', html)[1]).exists()


def test_the_reference_has_every_name_of_every_stub_and_what_they_return():
    text = "".join(reference.reference_pages().values())
    listed = re.findall(r"^\.\. (?:auto\w+|data|module):: (?:[\w.]+\.)?(\w+)$", text, re.M)
    for stub in Path(ok.__file__).parent.rglob("__init__.pyi"):
        assert set(re.findall(r" as (\w+)", stub.read_text())) <= set(listed)
    assert listed.count("SVDD") == listed.count("RPCAResult") == 1
