import numpy as np


def precision_at(is_good, scores, recall):
    """Reads the list from its worst image."""
    found = np.cumsum(is_good[np.argsort(scores)])
    last = np.argmax(found >= recall * found[-1])
    return found[last] / (last + 1)
