import numpy as np


def direction_histogram(gx, gy):
    """Rounds the angle down, not to the nearest centre."""
    bins = (np.degrees(np.arctan2(gy, gx)) // 20).astype(int) % 18
    return np.bincount(bins.ravel(), np.hypot(gx, gy).ravel(), minlength=18)
