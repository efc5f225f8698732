"""SVDD against scikit-learn's one-class SVM, which solves the same dual for these kernels."""

from functools import partial

import numpy as np
from bench_chi2 import histograms
from harness import Case
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.svm import OneClassSVM

import oneclass_kit as ok

NUS = np.linspace(0.05, 0.9, 10)


def clusters(n, n_features):
    """Draw three clusters and 10% of scattered junk."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, n_features)) + rng.normal(size=(3, n_features))[rng.integers(3, size=n)]
    X[rng.random(n) < 0.1] *= 2
    return X


def weights(svm):
    alpha = np.zeros(svm.shape_fit_[0])
    alpha[svm.support_] = svm.dual_coef_[0] / svm.dual_coef_.sum()
    return alpha


def compared(ours, theirs):
    """Judge the values of αᵀKα, which both solvers minimise."""
    excess = np.max(np.divide(ours, theirs)) - 1
    assert excess < 1e-6, f"objective {excess:.0e} worse"
    return f"objective within {excess:.0e}" if excess > 0 else "objective no worse"


def grid_case(name, X, kernel, distances):
    D = distances(X)
    sigma2s = np.median(D) * np.geomspace(0.1, 10, 30)

    def peer():
        # The peer is given its distances free; ours computes them in the timed call.
        kernels = (np.exp(D / -sigma2) for sigma2 in sigma2s)
        return [[OneClassSVM(kernel="precomputed", nu=nu).fit(K) for nu in NUS] for K in kernels]

    def check(path, svms):
        ours, theirs = [], []
        for j, sigma2 in enumerate(sigma2s):
            both = np.vstack([path.alphas[:, j], *map(weights, svms[j])])
            values = np.sum(both @ np.exp(D / -sigma2) * both, axis=1)
            ours.append(values[: len(NUS)])
            theirs.append(values[len(NUS) :])
        return compared(ours, theirs)

    work = f"SVDD, 10 ν by 30 σ², n = {len(X):,}, {name}"
    ours = partial(ok.svdd_path, X, NUS, sigma2s, kernel)
    return Case(work, ours, {"OneClassSVM, precomputed": peer}, 20, check)


def fit_case(n, n_features, nu, width):
    X = clusters(n, n_features)
    sigma2 = width * n_features * X.var()  # scikit-learn's default when width is 1

    def check(model, svm):
        def value(alpha):
            held = alpha > 0
            return alpha[held] @ rbf_kernel(X[held], gamma=1 / sigma2) @ alpha[held]

        return compared(value(model.alpha_), value(weights(svm)))

    work = f"SVDD, one fit, n = {n:,}, d = {n_features}, ν = {nu}" + (width < 1) * f", σ² x {width}"
    peer = partial(OneClassSVM(nu=nu, gamma=1 / sigma2).fit, X)
    return Case(work, partial(ok.SVDD(nu, sigma2=sigma2).fit, X), {"OneClassSVM": peer}, 2.5, check)


def cases():
    squared = partial(euclidean_distances, squared=True)
    for n in (120, 2000):
        yield grid_case("RBF, d = 20", clusters(n, 20), "rbf", squared)
        yield grid_case("χ², 1000 bins", histograms(n, 300), "chi2", ok.chi2_distance)
    for n in (2000, 20_000):
        yield fit_case(n, 2, 0.1, 1)
        yield fit_case(n, 20, 0.1, 1)
    yield fit_case(2000, 20, 0.5, 1)
    yield fit_case(2000, 20, 0.1, 0.2)
    yield fit_case(5000, 20, 0.1, 0.05)  # nearly every sample is a support vector
    yield fit_case(2000, 200, 0.1, 1)
