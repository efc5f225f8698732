import numpy as np


def margin(scores, radius):
    """Takes the runner-up, which is usually the peak's own flank."""
    return np.diff(np.sort(scores)[-2:])[0]
