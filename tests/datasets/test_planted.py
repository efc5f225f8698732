import numpy as np

from oneclass_kit.datasets import planted_bags


def test_clean_positives_have_the_planted_rank_and_negatives_do_not():
    data = planted_bags(rank=3, n_positive=2, corruption=0, noise=0)
    instances, positive = np.concatenate(data.bags), np.concatenate(data.is_positive)
    assert positive.sum() == 80 and data.accuracy(data.is_positive) == 1
    assert np.linalg.matrix_rank(np.vstack([instances[positive], data.components])) == 3
    assert np.linalg.matrix_rank(instances[~positive]) == 60


def test_the_seed_decides_the_bags():
    np.testing.assert_array_equal(planted_bags().bags, planted_bags().bags)
    assert not np.array_equal(planted_bags().bags, planted_bags(random_state=1).bags)
