import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from oneclass_kit.experiments import (
    best_overlaps,
    detection_curve,
    match_detections,
    share_correct,
    window_recall,
)

A, B, NOWHERE = [0, 0, 10, 10], [20, 0, 30, 10], [50, 50, 60, 60]


def test_second_hit_on_one_object_is_false_whatever_the_row_order():
    found = [[*A, 0.2], [1, 0, 11, 10, 0.9], [*B, 0.1], [*NOWHERE, 1.0]]
    assert match_detections(found, [A, B]).tolist() == [False, True, True, False]


def test_overlap_of_exactly_a_half_is_not_enough():
    assert not match_detections([0, 0, 10, 5, 1], A)[0]
    assert match_detections([0, 0, 10, 5.1, 1], A)[0]


def test_detection_does_not_fall_back_on_its_second_nearest_object():
    assert match_detections([[*A, 2], [*A, 1]], [A, [2, 0, 12, 10]]).tolist() == [True, False]


def test_curve_worked_by_hand():
    # hit, false, hit, false; two of the four objects are never found
    found = [[[*A, 4], [*A, 3]], [[*B, 2], [*NOWHERE, 1]], [], []]
    curve = detection_curve(found, [[A], [A, B], [A], []])
    np.testing.assert_allclose(curve.precision, [1, 1 / 2, 2 / 3, 1 / 2])
    np.testing.assert_allclose(curve.recall, [0.25, 0.25, 0.5, 0.5])
    np.testing.assert_allclose(curve.fppi, [0, 0.25, 0.25, 0.5])
    assert curve.average_precision() == pytest.approx((26 + 25 * 2 / 3) / 101)
    assert curve.average_precision(11) == pytest.approx((3 + 3 * 2 / 3) / 11)
    assert (curve.detection_rate(0.2), curve.detection_rate(0.25)) == (0.25, 0.5)


def test_recall_exactly_on_a_step_reaches_it():
    curve = detection_curve([[[*A, 1]]] * 3 + [[]] * 7, [[A]] * 10)
    assert curve.average_precision(11) == pytest.approx(4 / 11)


def test_nothing_found_scores_zero():
    curve = detection_curve([[], []], [[A], [B]])
    assert curve.average_precision() == curve.detection_rate(1) == 0


@pytest.mark.parametrize("seed", range(5))
def test_curve_with_tied_scores_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    hits, scores = rng.random(60) < 0.5, rng.integers(15, size=60)
    curve = detection_curve([[*A, s] for s in scores], [[A] if hit else [] for hit in hits])
    precision, recall, thresholds = precision_recall_curve(hits, scores)
    np.testing.assert_allclose(curve.precision, precision[-2::-1])
    np.testing.assert_allclose(curve.recall, recall[-2::-1])
    np.testing.assert_allclose(curve.thresholds, thresholds[::-1])


def test_average_precision_equals_pycocotools():
    coco = pytest.importorskip("pycocotools.coco")
    from pycocotools.cocoeval import COCOeval

    rng = np.random.default_rng(0)
    found = [
        np.c_[np.array([A, B, A]) + rng.normal(0, 3, (3, 1)), rng.random(3)] for _ in range(23)
    ]

    def entry(image, box):
        return {"image_id": image, "category_id": 1, "bbox": [box[0], box[1], 10, 10], "area": 100}

    objects = [entry(i, box) | {"iscrowd": 0} for i in range(23) for box in (A, B)]
    truth = coco.COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": i} for i in range(23)],
        "categories": [{"id": 1}],
        "annotations": [item | {"id": k + 1} for k, item in enumerate(objects)],
    }
    truth.createIndex()
    results = [entry(i, row) | {"score": row[4]} for i in range(23) for row in found[i]]
    peer = COCOeval(truth, truth.loadRes(results), "bbox")
    peer.evaluate()
    peer.accumulate()
    ours = detection_curve(found, [[A, B]] * 23).average_precision()
    assert 0.1 < ours < 0.9
    assert ours == pytest.approx(peer.eval["precision"][0, :, 0, 0, -1].mean())


def test_best_boxes_and_window_recall():
    boxes, truth = [A, [0, 0, 10, 4], A], [[B, A], [A], []]
    np.testing.assert_allclose(best_overlaps(boxes, truth), [1, 0.4, 0])
    assert share_correct(boxes, truth) == 0.5
    assert window_recall([[A, B], [B], [A]], truth) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("found", "truth", "message"),
    [([[A]], [[A]], "score"), ([[]], [[A], [B]], "1 images"), ([[*A, 1]], [[]], "no box")],
)
def test_bad_input_is_named(found, truth, message):
    with pytest.raises(ValueError, match=message):
        detection_curve(found, truth)
