import numpy as np
import pytest
from numpy.testing import assert_allclose

import oneclass_kit as ok
from oneclass_kit.solvers import kernels

X, Z = np.random.default_rng(0).gamma(2, size=(2, 90, 4))
NUS, SIGMA2S = [0.52, 1e-6, 0.11, 1], [3, 0.1, 40]


@pytest.mark.parametrize("max_kept", [0, kernels.MAX_KEPT])
@pytest.mark.parametrize("kernel", ["rbf", "chi2", "linear"])
def test_the_path_equals_separate_fits(kernel, max_kept, monkeypatch):
    monkeypatch.setattr(kernels, "MAX_KEPT", max_kept)
    widths = None if kernel == "linear" else SIGMA2S
    path = ok.svdd_path(X, NUS, widths, kernel, tol=1e-9)
    accepted = path.accepted_fraction(Z)
    for i, j in np.ndindex(4, 1 if widths is None else 3):
        alone = ok.SVDD(NUS[i], kernel, None if widths is None else widths[j], tol=1e-9).fit(X)
        assert_allclose(path[i, j].decision_function(Z), alone.decision_function(Z), atol=1e-6)
        assert path.support_fraction[i, j] == alone.support_fraction_
        assert path.outside_fraction[i, j] == alone.outside_fraction_
        assert accepted[i, j] == np.mean(alone.predict(Z) > 0)


def test_a_precomputed_kernel_has_a_path_in_nu():
    path = ok.svdd_path(X @ X.T, NUS, None, "precomputed", tol=1e-9)
    assert_allclose(path.alphas, ok.svdd_path(X, NUS, None, "linear", 1e-9).alphas, atol=1e-6)


def test_the_tuner_forgets_the_way_it_came():
    tuner, rng = ok.models.SVDDTuner(X, tol=1e-9), np.random.default_rng(0)
    settings = [(rng.choice(NUS), 10 ** rng.uniform(-2, 3)) for _ in range(20)]
    for model in [tuner.fit(*setting) for setting in settings]:
        alone = ok.SVDD(**model.get_params()).fit(X)
        assert_allclose(model.decision_function(Z), alone.decision_function(Z), atol=1e-6)
        assert model.outside_fraction_ <= model.nu <= model.support_fraction_


@pytest.mark.parametrize(
    ("nus", "sigma2s", "message"),
    [
        ([], [1], "nus"),
        ([0.1, 2], [1], "nu"),
        ([0.1], [1, np.nan], "sigma2"),
        (np.ones(1000), np.ones(1000), "coarser grid"),
    ],
)
def test_a_bad_grid_is_refused(nus, sigma2s, message):
    with pytest.raises(ValueError, match=message):
        ok.svdd_path(X, nus, sigma2s)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kernel", ["rbf", "chi2", "linear"])
def test_a_start_with_all_weight_on_one_sample_converges(kernel):
    for few in np.split(X, 9):
        path = ok.svdd_path(few, [0.05], None if kernel == "linear" else [30], kernel)
        assert path[0, 0].n_iter_ < 1000
        assert (path[0, 0].predict(few) == 1).all()
