import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import additive_chi2_kernel

import oneclass_kit as ok


def histograms(n, n_bins, density=0.5, seed=0):
    rng = np.random.default_rng(seed)
    return rng.random((n, n_bins)) * (rng.random((n, n_bins)) < density)


def test_worked_by_hand():
    distances = ok.chi2_distance([[1, 0, 0]], [[0, 1, 0], [0.5, 0.5, 0], [1, 0, 0], [0, 0, 0]])
    assert_allclose(distances, [[1, 1 / 3, 0, 0.5]])


@pytest.mark.parametrize("density", [0.01, 0.3, 1])
@pytest.mark.parametrize(("n", "m", "n_bins"), [(1, 1, 1), (33, 64, 7), (300, 31, 101)])
def test_agrees_with_scikit_learn(n, m, n_bins, density):
    X, Y = histograms(n, n_bins, density), histograms(m, n_bins, density, seed=1)
    assert_allclose(ok.chi2_distance(X, Y), -additive_chi2_kernel(X, Y) / 2, rtol=1e-9)
    square = ok.chi2_distance(X)
    assert_allclose(square, -additive_chi2_kernel(X) / 2, rtol=1e-9)
    assert_array_equal(square, square.T)


def test_threads_give_the_same_matrix(monkeypatch):
    X = histograms(600, 200)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = ok.chi2_distance(X)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert_array_equal(ok.chi2_distance(X), alone)


@pytest.mark.parametrize("scale", [1e-150, 1e-9, 1e9, 1e150])
def test_scales_with_the_input(scale):
    X = histograms(10, 20)
    assert_allclose(ok.chi2_distance(X * scale), ok.chi2_distance(X) * scale, rtol=1e-12)


def test_near_copies_and_tiny_rows_keep_their_digits():
    X = histograms(4, 50)
    X = np.vstack([X, X, X * (1 + 1e-7), X * 1e-70])
    assert_allclose(ok.chi2_distance(X), -additive_chi2_kernel(X) / 2, rtol=1e-7, atol=0)


def test_takes_bytes_frames_read_only_arrays_and_zeros():
    counts = (histograms(5, 9) * 255).astype(np.uint8)
    floats = counts.astype(float)
    expected = -additive_chi2_kernel(floats) / 2
    floats.flags.writeable = False
    for X in (counts, pd.DataFrame(counts), floats, np.asfortranarray(floats)):
        assert_allclose(ok.chi2_distance(X), expected)
    assert not ok.chi2_distance([[0.0, -0.0], [-0.0, 0.0]]).any()


@pytest.mark.parametrize("value", [-1, np.inf, np.nan])
def test_a_bad_entry_is_named(value):
    Y = np.ones((3, 4))
    Y[2, 1] = value
    with pytest.raises(ValueError, match="Y .* row 2, column 1"):
        ok.chi2_distance(np.ones((2, 4)), Y)


def test_different_widths_are_refused():
    with pytest.raises(ValueError, match="3 bins and Y has 4"):
        ok.chi2_distance(np.ones((2, 3)), np.ones((2, 4)))
