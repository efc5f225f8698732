import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from sklearn.preprocessing import normalize

from oneclass_kit.models import PLSA, SVDD, TrimmedSVDD, Whitening


def planted(n_good, n_junk, seed):
    X = np.random.default_rng(seed).normal(size=(n_good + n_junk, 400))
    X[:n_good] += 0.6
    return normalize(X), np.arange(len(X)) < n_good


@pytest.mark.parametrize("n_junk", [0, 20, 50, 80])
@pytest.mark.parametrize("seed", range(3))
def test_the_junk_share_need_not_be_known(n_junk, seed):
    model = TrimmedSVDD(unrelated=2).fit(planted(100 - n_junk, n_junk, seed)[0])
    new, is_good = planted(100, 100, seed + 10)
    assert np.mean((model.predict(new) == 1) == is_good) > 0.93


def test_scores_are_a_function_of_the_distance_to_the_centre():
    X, new = planted(30, 20, 0)[0], planted(10, 10, 1)[0]
    model = TrimmedSVDD(0.4, 0.7).fit(X)
    plain = SVDD(0.4, "rbf", 0.7).fit(X[model.core_])
    gap = plain.score_samples(new) - 2 * np.exp(model.score_samples(new) / 0.7)
    assert np.ptp(gap) < 1e-4 < np.ptp(plain.score_samples(new))


def test_training_rows_have_no_advantage():
    X, new = planted(20, 0, 0)[0], planted(200, 0, 1)[0]
    model = TrimmedSVDD(unrelated=2).fit(X)
    assert model.score_samples(X).mean() == pytest.approx(model.score_samples(new).mean(), abs=0.04)


def test_a_few_near_copies_do_not_capture_the_core():
    X, is_good = planted(60, 40, 0)
    X[-12:] = normalize(X[-1] + 0.2 * planted(0, 12, 1)[0])
    assert np.mean(TrimmedSVDD(unrelated=2).fit(X).core_ == is_good) > 0.95


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_units_do_not_matter(scale):
    X = planted(30, 20, 0)[0]
    assert np.array_equal(TrimmedSVDD().fit_predict(scale * (X + 5)), TrimmedSVDD().fit_predict(X))


def test_identical_rows_are_all_kept():
    assert (TrimmedSVDD().fit_predict(np.ones((6, 3))) == 1).all()


def test_whitening_is_the_inverse_root_of_the_ridged_scatter():
    rng = np.random.default_rng(0)
    reference, X = rng.normal(size=(10, 30)) + 2, rng.normal(size=(4, 30))
    centred = reference - reference.mean(axis=0)
    scatter = centred.T @ centred
    root = fractional_matrix_power(scatter + 1.5 * np.trace(scatter) / 10 * np.eye(30), -0.5)
    expected = normalize((X - reference.mean(axis=0)) @ root)
    assert np.allclose(Whitening.learn(reference).apply(X), expected)


def test_plsa_recovers_topics_and_the_background_chooses_among_them():
    topics = np.kron(np.eye(2), np.full(5, 0.2))
    share = np.r_[0, 1, np.random.default_rng(0).uniform(0, 0.6, 40)]
    X = np.column_stack([share, 1 - share]) @ topics
    assert PLSA(2).fit(X).score_samples(X) == pytest.approx(1 - share, abs=0.05)
    chosen = PLSA(2).fit(X, background=topics[1:])
    assert chosen.score_samples(X) == pytest.approx(share, abs=0.05)
    assert chosen.topics_[chosen.topic_] == pytest.approx(topics[0], abs=0.02)
