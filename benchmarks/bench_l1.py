"""Exact l1 regression of 2,000 rows."""

from functools import partial

import numpy as np
from harness import Case
from pinball.linear.solvers.br import BRSolver
from pyqreg import QuantReg

import oneclass_kit as ok

N_ROWS, N_SAMPLED = 2000, 250  # the peers solve one row at a time


def problem(width, rank):
    """Return a basis, and rows near its span with noise and 10% of gross errors."""
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(width, rank)))[0].T
    sizes = np.where(random.random((N_ROWS, width)) < 0.1, 0.3, 0.02)
    return basis, random.normal(size=(N_ROWS, rank)) @ basis + random.normal(scale=sizes)


def weighted_medians(basis, X):
    weights = abs(basis[0])
    return np.quantile(X / basis, 0.5, axis=1, weights=weights, method="inverted_cdf")[:, None]


def barrodale_roberts(basis, X):
    design = np.asfortranarray(basis.T)
    return np.array([BRSolver().solve(design, x, 0.5).coefficients for x in X])


def interior_point(basis, X):
    design = np.asfortranarray(basis.T)
    return np.array([QuantReg(x, design).fit_ipm(0.5) for x in X])


def regression_case(width, rank):
    basis, X = problem(width, rank)
    some = X if rank == 1 else X[:N_SAMPLED]

    def check(ours, coef):
        excess = np.max(ours.errors[: len(some)] / abs(some - coef @ basis).sum(axis=1)) - 1
        assert excess < 1e-9, f"an error is {excess:.0e} larger"
        return "no row's error is larger, to 1e-9"

    peers = {"pyqreg2": partial(interior_point, basis, some)}
    if rank == 1:  # pinball-qr crashes on one column
        peers["NumPy's weighted quantile"] = partial(weighted_medians, basis, some)
    else:
        peers["pinball-qr `br`"] = partial(barrodale_roberts, basis, some)
    work = f"ℓ1, {N_ROWS:,} rows, d = {width}, rank {rank}"
    return Case(work, partial(ok.l1_regression, basis, X), peers, 20, check, (len(some), N_ROWS))


def cases():
    for width, rank in ((1764, 1), (1764, 5), (1764, 20), (230, 30)):
        yield regression_case(width, rank)
