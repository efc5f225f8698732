"""Typical mistakes in the exercises of lesson 02."""

import numpy as np

import oneclass_kit as ok


def best_multiple(b, x):
    """Gives every vote the same weight."""
    return np.median(x[b != 0] / b[b != 0])


def best_row(B, bag):
    """Ranks by the raw error."""
    return ok.l1_regression(B, bag).errors.argmin()
