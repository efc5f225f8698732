import numpy as np
import pytest

import oneclass_kit as ok
from oneclass_kit.models import paper_nu_rule, paper_sigma2_rule, select_svdd


def targets(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 5))


def junk(n, seed=1):
    return np.random.default_rng(seed).uniform(-5, 5, size=(n, 5))


def balanced_error(model):
    missed = np.mean(model.predict(targets(500, 8)) < 0)
    return (missed + np.mean(model.predict(junk(500, 9)) > 0)) / 2


def test_the_sigma2_rule_stops_where_support_first_reaches_nu():
    X = np.random.default_rng(0).dirichlet(np.ones(6), 120)
    choice = paper_sigma2_rule(X, 0.2)
    assert choice.fired and choice.path.sigma2s[0] == pytest.approx(0.1)
    widths = choice.path.sigma2s[choice.path.sigma2s <= choice.sigma2]
    shares = [ok.SVDD(0.2, "chi2", s, tol=1e-7).fit(X).support_fraction_ for s in widths]
    assert shares[-1] <= 0.22 < min(shares[:-1])


def test_the_sigma2_rule_says_when_it_never_fires():
    X = np.random.default_rng(0).multinomial(300, np.full(1000, 0.001), 120) / 300
    choice = paper_sigma2_rule(X, 0.1)
    assert not choice.fired
    assert 0.12 < choice.model.support_fraction_ <= choice.path.support_fraction.min() + 0.02


def test_the_nu_rule_runs_to_the_largest_nu():
    choice = paper_nu_rule(targets(120), 1.3 * targets(400, 1), "rbf")
    assert choice.nu == 0.9
    assert choice.sigma2 == paper_sigma2_rule(targets(120), 0.9, "rbf").sigma2


@pytest.mark.parametrize("background", [None, junk(200, 2)], ids=["alone", "with background"])
@pytest.mark.parametrize("share", [0, 0.2, 0.4])
def test_sound_selection_finds_the_junk_share(share, background):
    X = np.vstack([targets(int(150 * (1 - share))), junk(int(150 * share))])
    choice = select_svdd(X, background)
    assert abs(choice.nu - share) < 0.11
    assert balanced_error(choice.model) < 0.1
    assert ok.SVDD(**choice.params).fit(X).objective_ == choice.model.objective_


def test_a_varied_majority_is_not_taken_for_junk():
    X = np.vstack([targets(130), 0.05 * targets(70, 1)])
    assert select_svdd(X).model.outside_fraction_ <= 0.05


def test_a_fixed_nu_keeps_its_promise_on_new_samples():
    choice = select_svdd(targets(300), nus=[0.2])
    assert np.mean(choice.model.predict(targets(2000, 3)) < 0) == pytest.approx(0.2, abs=0.09)


def test_identical_samples_are_accepted():
    assert (select_svdd(np.ones((6, 2))).model.predict([[1, 1]]) == 1).all()


def test_bad_input_is_explained():
    with pytest.raises(ValueError, match="5 samples"):
        select_svdd(targets(4))
    with pytest.raises(ValueError, match="needs a kernel"):
        paper_sigma2_rule(targets(9), 0.1, "linear")
    with pytest.raises(ValueError, match="features"):
        select_svdd(targets(9), np.ones((3, 2)))
