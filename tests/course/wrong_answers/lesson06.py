import numpy as np


def word_histogram(descriptors, words):
    """Loses the bins of the last words when they never occur."""
    nearest = ((descriptors[:, None] - words) ** 2).sum(axis=2).argmin(axis=1)
    return np.bincount(nearest) / len(nearest)


def sigma2_rule(sigma2s, support_shares, nu, tolerance):
    """Takes the narrowest kernel when the rule never fires."""
    return sigma2s[np.argmax(support_shares <= nu + tolerance)]
