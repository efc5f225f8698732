"""The parts, from code, alone and in the panels that use them."""

import re
from pathlib import Path

import numpy as np
import pytest

import oneclass_kit as ok

MANUAL = (Path(__file__).parents[2] / "docs/api/widgets.md").read_text("utf-8")


def test_the_manuals_points_reach_solve_and_stay_out_of_params():
    names = {"ok": ok, "np": np}
    exec(re.search(r"```python\n(class MeanPanel.*?)```", MANUAL, re.S)[1], names)
    assert names["panel"].model.tolist() == [[1, 1], [2, 4], [9, 9]]
    assert names["panel"].params == {}


def test_the_sphere_follows_its_points():
    X = np.array([[0.0, 0], [2, 0], [1, 0.5]])
    panel = ok.widgets.SVDDPanel(X, "linear", nu=0.01)
    assert panel.model.radius_ == pytest.approx(1, abs=0.01)
    panel.set(points=[*X, (6, 0)])
    assert panel.model.radius_ == pytest.approx(3, abs=0.01)
    assert panel.params == {"nu": 0.01, "kernel": "linear"} and len(panel.X) == len(X) + 1
    panel.set(points=X[:1])
    assert panel.model.radius_ == pytest.approx(0)


@pytest.mark.parametrize("points", [[], [[1, 2, 3]], [[np.nan, 0]]])
def test_bad_points_move_nothing(points):
    panel = ok.widgets.SVDDPanel(np.eye(2), "linear")
    with pytest.raises(ValueError, match="points"):
        panel.set(nu=0.5, points=points)
    assert panel.params["nu"] == 0.1
