import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

import oneclass_kit as ok
from oneclass_kit.vision import keypoints, learn_codebook, patch_gradients
from oneclass_kit.vision.features.pca_sift import PrincipalAxes

PHOTO = ok.datasets.photograph("astronaut")[:257:2, 128:385:2]


def test_a_keypoint_has_the_place_and_size_of_its_blob():
    y, x = np.indices((96, 96))
    blob = 200 * np.exp(-((x - 60) ** 2 + (y - 36) ** 2) / (2 * 5.0**2))
    found = keypoints(blob.astype(np.uint8))
    at_centre = found[np.hypot(found[:, 0] - 60, found[:, 1] - 36) < 2]
    assert at_centre[:, 2] == pytest.approx([5.0], rel=0.25)


def test_an_edge_has_no_keypoint():
    edge = np.repeat(np.uint8([[0, 255]]), 32, axis=1).repeat(64, axis=0)
    assert patch_gradients(edge, "keypoints").shape == (0, 3042)


def test_patches_at_keypoints_turn_with_the_image():
    upright, turned = (patch_gradients(image, "keypoints") for image in (PHOTO, np.rot90(PHOTO)))
    assert len(upright) > 20
    assert np.median((upright @ turned.T).max(axis=1)) > 0.98


def test_patches_on_a_grid_ignore_brightness():
    dark = PHOTO[..., 0] // 2
    assert np.allclose(patch_gradients(dark), patch_gradients(dark + 100), atol=1e-6)


def test_principal_axes_agree_with_scikit_learn():
    X = np.random.default_rng(0).normal(size=(200, 12)) * 0.6 ** np.arange(12) + 3
    ours = PrincipalAxes.learn(X, 3).project(X)
    assert np.allclose(np.abs(ours), np.abs(PCA(3).fit_transform(X)), atol=1e-6)


@pytest.mark.parametrize("sampling", ["grid", "keypoints"])
def test_a_histogram_counts_the_nearest_words(sampling):
    codebook = learn_codebook([PHOTO, PHOTO[::-1]], 20, sampling)
    nearest = cdist(codebook.descriptors(PHOTO), codebook.words).argmin(axis=1)
    expected = np.bincount(nearest, minlength=20) / len(nearest)
    assert np.allclose(codebook.describe([PHOTO])[0], expected, atol=1e-3)


def test_blank_images_give_no_codebook():
    with pytest.raises(ValueError, match="too few patches"):
        learn_codebook([np.zeros((32, 32))])
