"""Arguments mean the same everywhere, and none is ignored."""

import numpy as np
import pytest

import oneclass_kit as ok

X = np.random.default_rng(0).random((30, 4))
BAGS, LABELS = list(X.reshape(10, 3, 4)), np.arange(10) % 2
START = [np.arange(3) == 0] * 10
IMAGES = list(np.random.default_rng(0).integers(0, 256, (6, 40, 40, 3), np.uint8))
RANDOM = {
    "OneClassMIL": lambda seed: ok.OneClassMIL(n_init=1, random_state=seed).fit(BAGS).objective_,
    "MILClassifier": lambda seed: (
        ok.MILClassifier(random_state=seed).fit(BAGS, LABELS).decision_function(BAGS)
    ),
    "MIGraph": lambda seed: ok.models.MIGraph(random_state=seed).fit(BAGS, LABELS).gamma_,
    "PLSA": lambda seed: ok.models.PLSA(2, seed).fit(X).topics_,
    "select_svdd": lambda seed: ok.models.select_svdd(X, random_state=seed).sigma2,
    "find_instances": lambda seed: ok.find_instances(BAGS, n_init=1, random_state=seed).scores,
    "learn_codebook": lambda seed: ok.vision.learn_codebook(IMAGES[:2], 3, "grid", seed).words,
    "planted_bags": lambda seed: ok.datasets.planted_bags(4, random_state=seed).bags,
    "face_scenes": lambda seed: ok.datasets.face_scenes(1, random_state=seed).boxes,
}


@pytest.mark.parametrize("name", RANDOM)
def test_every_random_state_takes_the_same_values(name):
    for make in (int, np.random.default_rng, np.random.RandomState):
        np.testing.assert_allclose(RANDOM[name](make(3)), RANDOM[name](make(3)), atol=1e-6)
    with pytest.raises(ValueError, match="random_state must be"):
        RANDOM[name](1.5)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("sigma2", lambda: ok.SVDD(kernel="linear", sigma2=2).fit(X)),
        ("sigma2s", lambda: ok.svdd_path(X, [0.1], [1, 2], "linear")),
        ("diagonal", lambda: ok.SVDD().fit(X).predict(X, diagonal=np.ones(30))),
        ("max_rank", lambda: ok.OneClassMIL(lam=0.1, max_rank=2).fit(BAGS)),
        ("max_rank", lambda: ok.models.fit_subspace(X, 0.1, max_rank=2)),
        ("n_init", lambda: ok.OneClassMIL(n_init=9).fit(BAGS, start=START)),
        ("lam", lambda: ok.models.SubspaceClassifier(None, lam=0.1).fit(BAGS, LABELS)),
    ],
)
def test_an_argument_that_would_change_nothing_is_refused(name, call):
    with pytest.raises(ValueError, match=f"{name} would change nothing"):
        call()
