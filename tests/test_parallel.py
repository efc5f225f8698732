"""Work shared among threads, or sent to a Dask cluster, gives what one process gives."""

import os

import joblib
import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

import oneclass_kit as ok
from oneclass_kit._parallel import in_threads, parallel_map, thread_count


@pytest.fixture(scope="module")
def cluster():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local, Client(local) as client:
        yield client


def test_results_keep_their_order_and_errors_surface():
    assert parallel_map(abs, range(0, -50, -1), n_jobs=2) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda x: 1 / x, [1, 0], n_jobs=2)


def test_a_task_starts_no_threads_of_its_own():
    counts = parallel_map(lambda _: in_threads(lambda part, n_parts: n_parts), range(4), n_jobs=2)
    assert counts == [[1]] * 4


def test_the_thread_limit_of_the_environment_is_kept(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert thread_count() == 1


def test_choosing_the_cluster_is_enough_to_use_it(cluster, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with joblib.parallel_config(backend="dask"):
        assert os.getpid() not in parallel_map(lambda _: os.getpid(), range(4))


def restarts():
    bags = ok.datasets.planted_bags(n_bags=16).bags
    model = ok.OneClassMIL(n_init=3, random_state=0).fit(bags)
    return np.concatenate([*model.labels_, model.start_objectives_])


def folds():
    musk = ok.datasets.musk1()
    model = ok.MILClassifier(random_state=0)
    jobs = joblib.effective_n_jobs(None)
    bags, labels = musk.bags[::2], musk.labels[::2]
    return cross_val_score(model, bags, labels, cv=2, scoring="roc_auc", n_jobs=jobs)


def discovery(recipe):
    found = ok.discover(ok.datasets.face_scenes(5).images, recipe, "hog")
    return np.column_stack([found.boxes, found.scores])


def ranking():
    images = ok.datasets.contaminated_category(24).images
    return ok.ImageRanker(features="layout").fit(images).score_samples(images)


JOBS = {
    "restarts": restarts,
    "folds": folds,
    "paper discovery": lambda: discovery("paper"),
    "best discovery": lambda: discovery("best"),
    "ranking": ranking,
}


@pytest.mark.parametrize("job", JOBS)
def test_a_cluster_gives_the_results_of_one_process(cluster, job):
    from distributed import get_task_stream

    with joblib.parallel_config(n_jobs=1):
        alone = JOBS[job]()
    with joblib.parallel_config(backend="dask", n_jobs=-1), get_task_stream(cluster) as stream:
        shared = JOBS[job]()
    assert stream.data, "no task reached the cluster"
    np.testing.assert_allclose(shared, alone, rtol=1e-4, atol=1e-6)
