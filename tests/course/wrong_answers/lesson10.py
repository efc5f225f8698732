import numpy as np


def margin(far=lambda offsets, radius: np.abs(offsets) > radius, rival=np.max):
    def answer(scores, radius):
        offsets = np.arange(len(scores)) - np.argmax(scores)
        return np.max(scores) - rival(scores[far(offsets, radius)])

    return answer


def blanked(fill, start=lambda at: max(at, 0), past=1):
    def answer(scores, radius):
        peak, rest = scores.argmax(), scores.copy()
        rest[start(peak - radius) : peak + radius + past] = fill
        return scores[peak] - rest.max()

    return answer


def in_place(scores, radius):
    peak, best = scores.argmax(), scores.max()
    scores[max(peak - radius, 0) : peak + radius + 1] = -np.inf
    return best - scores.max()


WRONG = {
    "margin": [
        ("runner-up", lambda scores, radius: np.diff(np.sort(scores)[-2:])[0]),
        ("exactly", margin(lambda offsets, radius: np.abs(offsets) >= radius)),
        ("either side", margin(lambda offsets, radius: offsets > radius)),
        ("mean of", margin(rival=np.mean)),
        ("negative", blanked(0)),
        ("rival's score", lambda scores, radius: scores.max() - margin()(scores, radius)),
        (None, blanked(-np.inf, start=lambda at: at)),  # a slice from below 0 wraps round
        (None, blanked(-np.inf, past=0)),
        (None, margin(lambda offsets, radius: np.abs(offsets) > radius + 1)),
        (None, margin(rival=np.min)),
        (None, lambda scores, radius: margin()(np.abs(scores), radius)),
        (None, in_place),
    ]
}
RIGHT = {"margin": [margin(), blanked(-np.inf)]}
