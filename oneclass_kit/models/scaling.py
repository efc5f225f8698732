"""Bringing the columns of a table to one unit."""

import numpy as np

_NORMAL_IQR = 1.349


def robust_scale(data: np.ndarray) -> np.ndarray:
    """Put columns in a common unit: distance from the median, in robust standard deviations.

    The unit comes from the interquartile range, which an outlier cannot inflate to hide itself.
    A column that is mostly one value has none, and uses its standard deviation.

    Parameters
    ----------
    data : ndarray of shape (n_rows, n_columns)
        NaN counts as the column's median.

    Returns
    -------
    ndarray of the same shape
    """
    data = np.where(np.isnan(data).all(axis=0), 0.0, data)
    low, median, high = np.nanpercentile(data, [25, 50, 75], axis=0)
    deviations = np.where(np.isnan(data), 0.0, data - median)
    unit = np.where(high > low, (high - low) / _NORMAL_IQR, deviations.std(axis=0))
    varies = unit > 1e-12 * np.abs(median)  # by more than rounding
    return np.divide(deviations, unit, out=np.zeros_like(deviations), where=varies)
