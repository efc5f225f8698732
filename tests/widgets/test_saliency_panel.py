import numpy as np
import pytest

import oneclass_kit as ok


def test_the_best_overlap_is_that_of_the_windows_shown():
    image = ok.datasets.face_scenes(1).images[0]
    x1, y1, x2, y2 = ok.vision.salient_windows(image, 3)[2, :4]
    panel = ok.widgets.SaliencyPanel(image, truth=[[x1, y1, x2, y2]], windows=2)
    assert panel.numbers["best overlap"] < 1
    panel.set(windows=3, cell_size=16)
    assert panel.numbers["best overlap"] == pytest.approx(1)
    np.testing.assert_array_equal(panel.cells, ok.vision.hog(image, 16))
