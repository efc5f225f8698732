import numpy as np
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import oneclass_kit as ok


def test_the_outline_is_the_zero_level_and_points_fall_on_their_side():
    X = np.array([[0.0, 0.5], [2, 1], [-1, -3]])
    ax = ok.plots.boundary(X, lambda Z: 1 - np.hypot(*Z.T), [1], ax=Figure().add_subplot())
    assert_allclose(np.hypot(*ax.collections[1].get_paths()[0].vertices.T), 1, atol=1e-3)
    for line, rows in zip(ax.lines, ([0], [1, 2], [1]), strict=True):
        assert_array_equal(line.get_xydata(), X[rows])
