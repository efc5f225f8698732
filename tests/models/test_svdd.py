import _thread
import signal
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.svm import OneClassSVM
from sklearn.utils.estimator_checks import check_estimator

import oneclass_kit as ok


def cloud(n=150, d=3, seed=0):
    return np.random.default_rng(seed).gamma(2, size=(n, d))


def assert_nu_property(model, X):
    outside = np.mean(model.predict(X) < 0)
    assert outside == model.outside_fraction_
    assert outside <= model.nu <= model.support_fraction_ + 1e-12
    assert model.dual_coef_.sum() == pytest.approx(1, abs=1e-9)


def test_passes_scikit_learns_checks():
    check_estimator(ok.SVDD(), on_skip=None)


@pytest.mark.parametrize("n", [150, 1200])  # the larger takes several working sets
@pytest.mark.parametrize("nu", [0.033, 0.503])
@pytest.mark.parametrize("kernel", ["rbf", "chi2"])
def test_agrees_with_the_one_class_svm(kernel, nu, n):
    X, Z = cloud(n), cloud(40, seed=1)
    k = (
        (lambda A: rbf_kernel(A, X, gamma=0.5))
        if kernel == "rbf"
        else lambda A: chi2_kernel(A, X, gamma=0.25)
    )
    svm = OneClassSVM(kernel="precomputed", nu=nu, tol=1e-10).fit(k(X))
    expected = 2 * svm.decision_function(k(Z)) / (nu * n)
    model = ok.SVDD(nu, kernel, 2.0, tol=1e-8).fit(X)
    assert_allclose(model.decision_function(Z), expected, atol=1e-6)
    assert_allclose(ok.SVDD(nu, kernel, 2.0).fit(X).decision_function(Z), expected, atol=1e-4)
    precomputed = ok.SVDD(nu, "precomputed", tol=1e-8).fit(k(X))
    assert_allclose(precomputed.decision_function(k(Z)), expected, atol=1e-6)


@pytest.mark.parametrize("nu", [0.001, 0.21])
def test_linear_kernel_agrees_with_a_qp_solver(nu):
    cp = pytest.importorskip("cvxpy")
    X = cloud(60)
    alpha = cp.Variable(60, nonneg=True)
    dual = cp.Maximize(np.sum(X**2, axis=1) @ alpha - cp.sum_squares(X.T @ alpha))
    optimum = cp.Problem(dual, [cp.sum(alpha) == 1, alpha <= 1 / (nu * 60)]).solve(cp.CLARABEL)
    model = ok.SVDD(nu, "linear", tol=1e-9).fit(X)
    assert model.objective_ == pytest.approx(optimum, rel=1e-6)
    distances2 = np.sum((X - alpha.value @ X) ** 2, axis=1)
    assert_allclose(-model.score_samples(X), distances2, atol=1e-3)
    primal = model.radius_**2 + np.maximum(-model.decision_function(X), 0).sum() / (nu * 60)
    assert primal == pytest.approx(optimum, rel=1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_nu_lies_between_the_outside_and_support_shares(seed):
    rng = np.random.default_rng(seed)
    X = cloud(rng.choice([1, 2, 7, 100, 700]), rng.choice([1, 2, 30]), seed)
    X = X.round() if seed % 2 else X  # many copies
    nu = rng.choice([1e-6, 0.1, 0.5, 1, rng.random()])
    kernel = rng.choice(["rbf", "chi2", "linear"])
    sigma2 = None if kernel == "linear" else 10 ** rng.uniform(-9, 9)
    assert_nu_property(ok.SVDD(nu, kernel, sigma2).fit(X), X)


@pytest.mark.parametrize("X", [np.zeros((9, 2)), np.full((9, 2), 0.3), np.ones((1, 4))])
@pytest.mark.parametrize("kernel", ["rbf", "chi2", "linear"])
def test_identical_points_are_inside_and_others_are_not(X, kernel):
    model = ok.SVDD(kernel=kernel).fit(X)
    assert (model.predict(X) == 1).all()
    assert (model.predict(X + 1) == -1).all()


def test_nu_of_one_centres_on_the_mean():
    X = cloud()
    model = ok.SVDD(1, "linear").fit(X)
    assert_allclose(-model.score_samples(X), np.sum((X - X.mean(axis=0)) ** 2, axis=1))


def test_a_narrow_kernel_weighs_all_alike_and_rejects_none():
    model = ok.SVDD(0.1, sigma2=1e-6).fit(cloud())
    assert_allclose(model.alpha_, 1 / 150, rtol=0.01)
    assert model.outside_fraction_ == 0


def test_a_wide_kernel_becomes_the_linear_one():
    wide = ok.SVDD(0.11, sigma2=1e15, tol=1e-8).fit(cloud())
    assert_allclose(wide.alpha_, ok.SVDD(0.11, "linear", tol=1e-8).fit(cloud()).alpha_, atol=1e-6)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_units_and_origin_do_not_matter(kernel, scale, shift):
    model = ok.SVDD(0.11, kernel, tol=1e-8)
    expected = model.fit(cloud()).alpha_
    assert_allclose(model.fit(cloud() * scale + shift).alpha_, expected, atol=1e-5)


def test_takes_bytes_frames_and_read_only_arrays():
    pixels = (cloud() * 20).astype(np.uint8)
    floats = pixels.astype(float)
    floats.flags.writeable = False
    for X in (pixels, pd.DataFrame(pixels)):
        assert_array_equal(ok.SVDD().fit_predict(X), ok.SVDD().fit(floats).predict(floats))


def test_a_varying_diagonal_must_be_passed():
    X, Z = cloud(), cloud(9, seed=1)
    model = ok.SVDD(0.11, "precomputed", tol=1e-9).fit(X @ X.T)
    with pytest.raises(ValueError, match="diagonal="):
        model.predict(Z @ X.T)
    expected = ok.SVDD(0.11, "linear", tol=1e-9).fit(X).decision_function(Z)
    assert_allclose(model.decision_function(Z @ X.T, np.sum(Z**2, axis=1)), expected, atol=1e-6)


def test_a_warm_start_saves_steps():
    model = ok.SVDD(0.1, sigma2=2.0, warm_start=True)
    model.fit(cloud()).set_params(sigma2=2.01).fit(cloud())
    cold = ok.SVDD(0.1, sigma2=2.01).fit(cloud())
    assert model.n_iter_ < cold.n_iter_
    assert model.objective_ == pytest.approx(cold.objective_, rel=1e-6)


def test_stopping_early_warns_and_keeps_the_nu_property():
    with pytest.warns(ConvergenceWarning):
        assert_nu_property(ok.SVDD(sigma2=1.0, max_iter=3).fit(cloud()), cloud())


def test_no_full_kernel_matrix_is_held():
    ok.SVDD().fit(cloud())
    tracemalloc.start()
    ok.SVDD(nu=0.02).fit(cloud(10_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 10_000**2 / 10


def test_a_long_fit_can_be_interrupted(request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    ok.SVDD().fit(cloud())
    model, timer = ok.SVDD(0.5, sigma2=0.1), threading.Timer(0.2, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.fit(cloud(100_000, 10))
    assert not hasattr(model, "alpha_")


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"nu": 0}, [[1]], "nu"),
        ({"nu": 1.5}, [[1]], "nu"),
        ({"sigma2": -1}, [[1]], "sigma2"),
        ({"kernel": "poly"}, [[1]], "kernel"),
        ({}, [[1, 2], [3, np.inf]], "infinity at row 1, column 1"),
        ({}, [[1e200]], "rescale"),
        ({"kernel": "chi2"}, [[1, -2]], "row 0, column 1"),
        ({"kernel": "precomputed"}, [[1, 2]], "square"),
        ({"kernel": "precomputed"}, [[1, 0], [0.5, 1]], "symmetric"),
        ({"kernel": "precomputed"}, [[0, 2], [2, 0]], "distances"),
    ],
)
def test_bad_input_is_explained(options, X, message):
    with pytest.raises(ValueError, match=message):
        ok.SVDD(**options).fit(X)


@pytest.mark.parametrize("kernel", ["rbf", "chi2"])
def test_threads_give_the_same_scores(kernel, monkeypatch):
    model, Z = ok.SVDD(0.9, kernel).fit(cloud(1200)), cloud(10_000, seed=1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = model.score_samples(Z)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert_allclose(model.score_samples(Z), alone, rtol=1e-12)


@pytest.mark.parametrize(("kernel", "sigma2"), [("rbf", 0.05), ("chi2", 0.01)])
def test_a_narrow_kernel_starts_near_the_optimum(kernel, sigma2):
    X = cloud(4100, 4)
    model = ok.SVDD(0.1, kernel, sigma2).fit(X)
    K = rbf_kernel(X, gamma=1 / sigma2) if kernel == "rbf" else chi2_kernel(X, gamma=0.5 / sigma2)
    nearness = K @ model.alpha_
    assert nearness[model.support_].max() - nearness.min() < 2e-3 * model.alpha_.max()
    assert model.n_iter_ < len(X) / 2 < len(model.support_)
