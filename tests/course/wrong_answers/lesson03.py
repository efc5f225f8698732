import numpy as np


def mark(positions, dtype=bool):
    return lambda e, rho: np.isin(np.arange(len(e)), positions(e, rho)).astype(dtype)


WRONG = {
    "best_instances": [
        ("place", lambda e, rho: np.argsort(e) < rho),
        ("largest", mark(lambda e, rho: np.argsort(-e)[:rho])),
        ("Those are positions", lambda e, rho: np.argsort(e)[:rho]),
        ("ties", lambda e, rho: e <= sorted(e)[min(rho, len(e)) - 1]),
        ("too many", mark(lambda e, rho: np.argsort(e)[: rho + 1])),
        (None, mark(lambda e, rho: np.argsort(e)[:rho], dtype=int)),
        (None, mark(lambda e, rho: np.argpartition(e, rho)[:rho])),
        (None, mark(lambda e, rho: np.argsort(e)[: min(rho, 2)])),
        (None, lambda e, rho: e < np.quantile(e, min(1, rho / len(e)))),
    ]
}
RIGHT = {
    "best_instances": [
        mark(lambda e, rho: np.argsort(-e, kind="stable")[-rho:]),
        lambda e, rho: [i in np.argsort(e)[:rho] for i in range(len(e))],
    ]
}
