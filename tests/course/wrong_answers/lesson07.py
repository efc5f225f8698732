import numpy as np


def detection_rate(scores, hits, n_objects, n_images, fppi):
    """Forgets the objects that were never found."""
    hits = hits[np.argsort(-scores)]
    return hits[np.cumsum(~hits) / n_images <= fppi].sum() / hits.sum()
