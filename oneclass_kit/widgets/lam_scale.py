"""What the panels with a λ share: its slider, its marks and its effect."""

import ipywidgets
import numpy as np

from .controls import Marks, log_slider


def lam_slider(lam: float, n: int, d: int) -> ipywidgets.FloatLogSlider:
    """Range λ for an n by d matrix: from where L vanishes, to past the papers' choices."""
    return log_slider("λ", lam, 0.9 / (n * d) ** 0.5, 3 / min(n, d) ** 0.5)


def sparsity(sparse: np.ndarray, X: np.ndarray) -> float:
    """Return the share of entries of S above a hundredth of X's largest, and so above noise."""
    return float(np.mean(np.abs(sparse) > np.nanmax(np.abs(X)) / 100))


def lam_marks(n: int, d: int) -> Marks:
    """Return the choices of λ that the literature makes for an n by d matrix."""
    paper = min(n, d) ** -0.5
    return {
        "Candès et al., 1/√max": max(n, d) ** -0.5,
        "paper 1, 1/√min": paper,
        "paper 1's usable range": (paper / 2, 2 * paper),
    }
