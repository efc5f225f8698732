import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import oneclass_kit as ok

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def scenes():
    return ok.datasets.object_scenes(8).images


@pytest.fixture(scope="module")
def category():
    return ok.datasets.contaminated_category(20).images


def rewritten(tmp_path, change, every_array=None):
    """Copy the stored discovery with its manifest changed, and its arrays replaced."""
    with (
        zipfile.ZipFile(STORED / "discovery-v1.ock") as old,
        zipfile.ZipFile(tmp_path / "m", "w") as new,
    ):
        new.writestr("manifest.json", change(old.read("manifest.json").decode()))
        for name in set(old.namelist()) - {"manifest.json"}:
            with new.open(name, "w") as member:
                np.save(member, np.load(old.open(name)) if every_array is None else every_array)
    return tmp_path / "m"


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_a_loaded_ranker_scores_alike(category, recipe, tmp_path):
    ranking = ok.rank_images(category[:16], recipe=recipe)
    ranking = ranking.with_threshold(float(np.median(ranking.scores)))
    ok.save(ranking, tmp_path / "m")
    loaded = ok.load(tmp_path / "m")
    assert loaded.get_params() == ranking.model.get_params()
    assert loaded.threshold_ == ranking.threshold
    np.testing.assert_allclose(
        loaded.score_samples(category[16:]), ranking.model.score_samples(category[16:])
    )


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_a_loaded_discovery_detects_alike(scenes, recipe, tmp_path):
    found = ok.discover(scenes[:6], recipe=recipe)
    ok.save(found, tmp_path / "m")
    loaded = ok.load(tmp_path / "m")
    assert loaded.table(-np.inf).equals(found.table(-np.inf))
    np.testing.assert_array_equal(loaded.history[-1].boxes, found.history[-1].boxes)
    np.testing.assert_allclose(loaded.detect(scenes[6:]).boxes, found.detect(scenes[6:]).boxes)
    loaded.to_coco(tmp_path / "boxes.json")
    with pytest.raises(ValueError, match="no images"):
        loaded.save_crops(tmp_path / "crops")
    with pytest.raises(FileExistsError):
        ok.save(found, tmp_path / "m")


def test_the_stored_ranker_still_gives_its_scores(category):
    ranker = ok.load(STORED / "ranker-v1.ock")
    tolerance = 0.02 * np.ptp(ranker.scores_)
    np.testing.assert_allclose(ranker.score_samples(category[:8]), ranker.scores_, atol=tolerance)


def test_the_stored_discovery_still_finds_its_boxes(scenes):
    found = ok.load(STORED / "discovery-v1.ock")
    assert np.median(ok.box_iou(found.detect(scenes).boxes, found.boxes).diagonal()) > 0.7


def test_a_newer_version_asks_for_an_upgrade(tmp_path):
    with pytest.raises(ValueError, match="version 2.*Upgrade"):
        ok.load(rewritten(tmp_path, lambda text: json.dumps(json.loads(text) | {"version": 2})))


def test_unknown_classes_and_pickles_are_refused(tmp_path):
    with pytest.raises(ValueError, match="unknown part, Path"):
        ok.load(rewritten(tmp_path, lambda text: text.replace('"Detector"', '"Path"')))
    with pytest.raises(ValueError, match="allow_pickle"):
        ok.load(rewritten(tmp_path, str, every_array=np.array([{}])))


def test_a_truncated_file_says_so(tmp_path):
    (tmp_path / "m").write_bytes((STORED / "discovery-v1.ock").read_bytes()[:500])
    with pytest.raises(ValueError, match="Cannot load"):
        ok.load(tmp_path / "m")


def test_code_and_unfitted_rankers_are_not_saved(category, tmp_path):
    with pytest.raises(ValueError, match="not fitted"):
        ok.save(ok.ImageRanker(), tmp_path / "m")
    ranker = ok.ImageRanker(features=lambda images: [image.mean(axis=(0, 1)) for image in images])
    with pytest.raises(TypeError, match="function"):
        ok.save(ranker.fit(category), tmp_path / "m")
    assert not any(tmp_path.iterdir())
