"""Typical mistakes in the exercises of lesson 01."""

import numpy as np


def pursuit_cost(X, L, lam):
    """Takes NumPy's matrix 1-norm, the largest column sum, for the sum over entries."""
    return np.linalg.norm(L, "nuc") + lam * np.linalg.norm(X - L, 1)


def dual_floor(X, Y, lam):
    """Forgets the condition on the entries."""
    return np.sum(Y * X) / max(1, np.linalg.norm(Y, 2))
