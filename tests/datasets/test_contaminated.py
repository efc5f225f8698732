import numpy as np
import pytest

from oneclass_kit.datasets import contaminated_category


@pytest.mark.parametrize(("junk_share", "n_good"), [(0, 10), (0.4, 6), (1, 0)])
def test_the_junk_share_is_exact(junk_share, n_good):
    data = contaminated_category(10, junk_share, "cat")
    assert data.is_good.sum() == n_good
    assert np.shape(data.images) == (10, 128, 128, 3)


def test_the_seed_decides_the_images():
    first, again, other = (contaminated_category(4, random_state=s).images for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("bad", [{"category": "dog"}, {"junk_share": 40}, {"n_images": 0}])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        contaminated_category(**bad)
