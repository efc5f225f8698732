"""RobustPCA as a scikit-learn estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import check_estimator

from oneclass_kit.models import RobustPCA


@pytest.fixture
def clean_and_corrupted():
    random = np.random.default_rng(0)
    clean = random.normal(size=(100, 2)) @ random.normal(size=(2, 60))
    return clean, clean + 10 * (random.random(clean.shape) < 0.05)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_the_conventions_of_scikit_learn():
    check_estimator(RobustPCA())


def test_repairs_new_rows_that_are_corrupted_and_incomplete(clean_and_corrupted):
    clean, X = clean_and_corrupted
    model = RobustPCA().fit(X[:80])
    X[80:, :10] = np.nan
    assert model.get_feature_names_out().tolist() == ["robustpca0", "robustpca1"]
    assert_allclose(model.inverse_transform(model.transform(X[80:])), clean[80:], atol=1e-3)


def test_the_score_is_minus_the_corruption(clean_and_corrupted):
    clean, X = clean_and_corrupted
    assert_allclose(RobustPCA().fit(X).score_samples(X), (clean - X).sum(axis=1), atol=1e-2)


def test_works_at_rank_zero(clean_and_corrupted):
    _, X = clean_and_corrupted
    model = RobustPCA(lam=1e-4).fit(X)
    assert not model.inverse_transform(model.transform(X)).any()
    assert_allclose(model.score_samples(X), -abs(X).sum(axis=1))


def test_a_warm_start_resumes_only_on_the_same_shape(clean_and_corrupted):
    _, X = clean_and_corrupted
    model = RobustPCA(warm_start=True)
    first = model.fit(X).n_iter_
    assert model.fit(X).n_iter_ < first
    assert model.fit(X[:70]).low_rank_.shape == (70, 60)


def test_infinity_is_located():
    with pytest.raises(ValueError, match="row 1, column 0"):
        RobustPCA().fit([[1, 2], [np.inf, 3]])
