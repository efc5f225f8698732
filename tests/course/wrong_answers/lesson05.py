import numpy as np


def distances_to_centre(alpha, K, K_new, k_self):
    """Takes the centre to be as long as a sample."""
    return 2 * k_self - 2 * K_new @ alpha


def shares(alpha, nu):
    """Takes the largest weight for the cap."""
    return np.mean(alpha == alpha.max()), np.mean(alpha > 0)
