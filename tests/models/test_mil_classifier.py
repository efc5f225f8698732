import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

import oneclass_kit as ok
from oneclass_kit.models import InstanceSVM, MIGraph, SubspaceClassifier, WitnessSVM

QUICK_PAPER = SubspaceClassifier(rho=1, n_init=1)
# At a large C, mi-SVM memorises its starting labels on these bags and never changes them.
MODELS = [ok.MILClassifier(), QUICK_PAPER, InstanceSVM(C=0.3), WitnessSVM(), MIGraph()]


def witness_bags(seed, n_bags=60):
    """Ragged bags of noise; every second one also holds an instance near one point."""
    random = np.random.default_rng(seed)
    bags = [random.normal(size=(random.integers(2, 6), 12)) for _ in range(n_bags)]
    for bag in bags[1::2]:
        bag[0] = 2.5 * (-1) ** np.arange(12) + 0.1 * bag[0]
    return bags, np.arange(n_bags) % 2


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_witness_is_learnt_with_words_for_labels(model):
    (bags, y), (new_bags, new_y) = witness_bags(0), witness_bags(1)
    words = np.array(["no", "yes"])
    fitted = pickle.loads(pickle.dumps(clone(model).fit(bags, words[y])))
    assert fitted.score(new_bags, words[new_y]) >= 0.85
    alone = [fitted.decision_function([bag])[0] for bag in new_bags[:3]]
    np.testing.assert_allclose(alone, fitted.decision_function(new_bags)[:3], atol=1e-8)


def test_units_constant_columns_and_the_order_of_instances_do_not_matter():
    (bags, y), (new_bags, _) = witness_bags(0), witness_bags(1)

    def in_other_units(bags):
        return [np.c_[bag * np.logspace(-6, 6, 12) + 1, np.full(len(bag), 0.1)] for bag in bags]

    expected = ok.MILClassifier().fit(bags, y).decision_function(new_bags)
    model = ok.MILClassifier().fit(in_other_units(bags), y)
    reversed_bags = in_other_units([bag[::-1] for bag in new_bags])
    np.testing.assert_allclose(model.decision_function(reversed_bags), expected, atol=1e-6)


def test_the_papers_recipe_finds_a_planted_subspace_and_its_control_cannot():
    data = ok.datasets.planted_bags(120, 5, 30, corruption=0.02)
    y = np.arange(120) % 2
    bags = [
        np.delete(bag, marks.argmin() if label else marks.argmax(), axis=0)
        for bag, marks, label in zip(data.bags, data.is_positive, y, strict=True)
    ]
    model = SubspaceClassifier().fit(bags[:80], y[:80])
    control = SubspaceClassifier(None).fit(bags[:80], y[:80])
    assert len(model.one_class_.labels_) == 40 and model.rho_ in (1, 3)
    assert model.score(bags[80:], y[80:]) >= 0.85 > control.score(bags[80:], y[80:])
    assert ok.MILClassifier().fit(bags[:80], y[:80]).score(bags[80:], y[80:]) >= 0.85


def test_another_summary_equals_a_fresh_fit():
    bags, y = witness_bags(0, 30)
    variant = clone(QUICK_PAPER).fit(bags, y).with_summary("profile")
    fresh = clone(variant).fit(bags, y)
    np.testing.assert_allclose(variant.decision_function(bags), fresh.decision_function(bags))


@pytest.mark.parametrize("model", [InstanceSVM(), WitnessSVM(), MIGraph([1.0], [10.0])], ids=repr)
def test_a_baseline_on_single_instances_is_an_svm(model):
    X = np.random.default_rng(0).uniform(size=(40, 3))
    y, standard = X[:, 0] > X[:, 1], (X - X.mean(axis=0)) / X.std(axis=0)
    expected = SVC(C=10, gamma=1 / 3).fit(standard, y).decision_function(standard)
    found = clone(model).fit(X[:, None], y).decision_function(X[:, None])
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_migraph_counts_a_clique_once():
    bags, y = witness_bags(0)
    model, (a, b) = MIGraph().fit(bags, y), bags[1][:2]
    assert np.ptp(model.decision_function([[a, b], [a, a, a, b]])) < 1e-9


def test_model_selection_works_on_ragged_bags():
    bags, y = witness_bags(0, 30)
    search = GridSearchCV(QUICK_PAPER, {"rho": [1, 2]}, cv=2, error_score="raise").fit(bags, y)
    assert search.best_estimator_.rho_ == search.best_params_["rho"]


def test_the_default_is_accurate_on_musk1_and_at_chance_on_shuffled_labels():
    musk, folds = ok.datasets.musk1(), StratifiedKFold(10, shuffle=True, random_state=0)
    shuffled = np.random.default_rng(0).permutation(musk.labels)
    assert cross_val_score(ok.MILClassifier(), musk.bags, musk.labels, cv=folds).mean() > 0.85
    assert cross_val_score(ok.MILClassifier(), musk.bags, shuffled, cv=folds).mean() < 0.65


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_one_bag_of_each_class_is_enough(model):
    bags, y = witness_bags(0, 2)
    assert np.isfinite(clone(model).fit(bags, y).decision_function(bags)).all()


def test_bad_input_is_named():
    bags, y = witness_bags(0, 6)
    with pytest.raises(NotFittedError):
        ok.MILClassifier().predict(bags)
    for model, given, labels, message in [
        (ok.MILClassifier(), bags, y[:5], "one label a bag"),
        (ok.MILClassifier(), bags, np.ones(6), "two classes"),
        (ok.MILClassifier(), bags, [0, 1, np.nan, 1, 0, 1], "Bag 2 has no label"),
        (ok.MILClassifier(), np.ones((6, 2, 2)), y, "identical"),
        (ok.MILClassifier(), np.ones((10_001, 1, 1)), y, "over the limit"),
        (SubspaceClassifier("fast"), bags, y, "subspace must be"),
        (SubspaceClassifier(lam=-5), bags, y, "lam must be"),
        (SubspaceClassifier(None, rho=3), bags, y, "rho would change nothing"),
        (SubspaceClassifier(rho=0), bags, y, "rho must be"),
        (MIGraph(), np.arange(18_000).reshape(6, -1, 1), y, "up to 15,000 instances"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(given, labels)
    with pytest.raises(ValueError, match="Bag 0 has 3 features where 12"):
        ok.MILClassifier().fit(bags, y).predict([np.ones((2, 3))])
