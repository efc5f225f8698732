import numpy as np

from oneclass_kit import datasets


def test_musk1_has_its_published_size():
    musk = datasets.musk1()
    assert (len(musk.bags), sum(musk.labels), np.vstack(musk.bags).shape) == (92, 47, (476, 166))


def test_digits_are_rows_between_zero_and_one():
    digits = datasets.digits()
    assert np.array_equal(digits.data, digits.images.reshape(1797, 64))
    assert (digits.data.min(), digits.data.max()) == (0, 1)


def test_the_clip_is_a_rank_two_background_and_a_small_mover():
    clip = datasets.moving_clip(noise=0)
    assert np.linalg.matrix_rank(clip.background.reshape(clip.data.shape)) == 2
    assert np.array_equal(clip.frames != clip.background, clip.moving)
    assert clip.moving.any(axis=(1, 2)).all() and clip.moving.mean() < 0.05


def test_the_clip_is_seeded():
    first, again, other = (datasets.moving_clip(5, random_state=s).frames for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
