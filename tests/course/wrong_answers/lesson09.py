import numpy as np


def precision(
    order=lambda scores: np.argsort(scores)[::-1],
    stop=lambda found, recall: np.argmax(found / found[-1] >= recall),
    first=1,
):
    def precision_at(is_good, scores, recall):
        found = np.cumsum(is_good[order(scores)])
        return found[stop(found, recall)] / (stop(found, recall) + first)

    return precision_at


WRONG = {
    "precision_at": [
        ("lowest score", precision(np.argsort)),
        ("as they come", precision(lambda scores: slice(None))),
        ("i + 1", precision(first=0)),
        ("whole list", precision(stop=lambda found, r: int(np.ceil(r * len(found))) - 1)),
        (None, precision(stop=lambda found, r: np.argmax(found > r * found[-1]))),
        (None, precision(stop=lambda found, r: np.argmax(found >= int(r * found[-1])))),
        (None, precision(stop=lambda found, r: np.argmax(found >= round(r * found[-1] + 0.25)))),
        (None, precision(lambda scores: np.argsort(-np.abs(scores)))),
    ]
}
RIGHT = {"precision_at": [precision()]}
