import numpy as np


def rate(order=lambda scores: np.argsort(-scores), allowed=np.less_equal, false=np.logical_not):
    def detection_rate(scores, hits, n_objects, n_images, fppi):
        hits = hits[order(scores)]
        found = np.cumsum(hits)[allowed(np.cumsum(false(hits)), fppi * n_images)]
        return found.max(initial=0) / n_objects

    return detection_rate


WRONG = {
    "detection_rate": [
        ("every object", lambda s, hits, n, m, fppi: rate()(s, hits, sum(hits), m, fppi)),
        ("not the lowest", rate(np.argsort)),
        ("no particular order", rate(lambda scores: slice(None))),
        ("limit itself", rate(allowed=np.less)),
        ("per image", lambda s, hits, n, m, fppi: rate()(s, hits, n, 1, fppi)),
        (None, lambda s, hits, n, m, fppi: rate()(s, hits, n, n, fppi)),
        (None, rate(allowed=lambda false, limit: false <= round(limit))),
        (None, rate(lambda scores: np.argsort(-np.abs(scores)))),
        (None, rate(false=np.ones_like)),
    ]
}
RIGHT = {"detection_rate": [rate()]}
