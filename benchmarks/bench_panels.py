"""From slider to PNG: a panel, against ``interact`` with the fastest peer and a new figure.

A case is one drag of ten steps. Both sides draw the same content at the same size. The figure of
``interact`` has no layout engine, and is saved without Jupyter's default tight cropping, both of
which favour it.
"""

import io
import time

import ipywidgets
import numpy as np
from harness import Budget, Case, best_time
from matplotlib.figure import Figure
from pyrpca import rpca_pcp_ialm
from sklearn.svm import OneClassSVM

import oneclass_kit as ok
from oneclass_kit.widgets.controls import ends
from oneclass_kit.widgets.svdd_panel import GRID

STEPS = 10


def new_figure(panel):
    return Figure(figsize=np.divide(panel.size, 100), dpi=100)


def rpca_with_peer(panel, lam):
    X = panel.X
    low_rank, sparse = rpca_pcp_ialm(X, lam, verbose=False)
    figure = new_figure(panel)
    *pictures, spectrum = figure.subplots(1, 4)
    for ax, matrix, title in zip(pictures, (X, low_rank, sparse), "XLS", strict=True):
        shown = matrix[len(X) // 2].reshape(panel.frame_shape) if panel.frame_shape else matrix
        ax.imshow(shown, cmap="gray")
        ax.set(title=title, xticks=[], yticks=[])
    for matrix in (X, low_rank):
        spectrum.semilogy(np.linalg.svd(matrix, compute_uv=False)[:40], ".")
    spectrum.set(title="singular values", xlabel="index")
    figure.savefig(io.BytesIO(), format="png")
    return low_rank


def svdd_with_peer(panel, nu=0.1, sigma2=None):
    X = panel.X
    model = OneClassSVM(nu=nu, gamma=1 / (sigma2 or panel.params["sigma2"])).fit(X)
    x, y = np.meshgrid(*map(np.linspace, X.min(axis=0) - 0.5, X.max(axis=0) + 0.5, GRID))
    values = model.decision_function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    figure = new_figure(panel)
    region, ordered = figure.subplots(1, 2)
    region.contourf(x, y, values, [0, np.inf], colors="lightblue")
    region.plot(*X.T, ".", *X[model.support_].T, "x")
    region.set(xlabel="first column", ylabel="second column")
    scores = model.decision_function(X)
    ordered.plot(np.sort(scores))
    ordered.set(xlabel="samples", ylabel="score")
    figure.savefig(io.BytesIO(), format="png")
    return scores


def same_low_rank(model, low_rank):
    difference = np.linalg.norm(model.low_rank_ - low_rank) / np.linalg.norm(low_rank)
    assert difference < 0.02, f"L differs by {difference:.1e}"
    return f"L within {difference:.0e}"


def same_scores(model, scores):
    return np.corrcoef(model.training_scores_, scores)[0, 1] > 0.999


def dragging(control, values, result):
    def drag():
        for value in values:
            control.value = value
        return result()

    return drag


def drag_case(work, panel, name, values, peer, with_peer, check):
    slider = ipywidgets.FloatSlider(values[-1], min=0, max=values.max())
    results = []

    def redraw(value):
        results[:] = [with_peer(panel, **{name: value})]

    ipywidgets.interactive(redraw, value=slider)
    return Case(
        f"Panel, {STEPS} steps of {work}",
        dragging(panel.controls[name], values, lambda: panel.model),
        {f"interact with {peer}": dragging(slider, values, results.pop)},
        target=5,
        check=check,
    )


def step_budget(panel, name):
    """The mean time of a step near the starting value, on the panel's built-in data."""
    control = panel.controls[name]
    low, high = ends(control)
    values = [control.value + 1, control.value]
    if isinstance(control.value, float):
        values = np.clip(control.value * np.linspace(0.9, 1.1, 4), low, high)

    def milliseconds():
        return (
            1000 * best_time(dragging(control, values, tuple), time.process_time)[0] / len(values)
        )

    return Budget(f"{type(panel).__name__}, a step of {name}", milliseconds, 50, "ms")


def cases():
    widgets = ok.widgets
    clip = widgets.RPCAPanel(ok.datasets.moving_clip(30, (36, 48)).frames)
    for work, panel in (("λ, 40x80", widgets.RPCAPanel()), ("λ, a clip of 30x1728", clip)):
        lams = panel.params["lam"] * np.geomspace(0.75, 1, STEPS)
        yield drag_case(work, panel, "lam", lams, "pyrpca", rpca_with_peer, same_low_rank)
    peer = "OneClassSVM", svdd_with_peer, same_scores
    yield drag_case("ν", widgets.SVDDPanel(), "nu", np.linspace(0.05, 0.5, STEPS), *peer)
    yield drag_case("σ²", widgets.SVDDPanel(), "sigma2", np.geomspace(0.2, 2, STEPS), *peer)
    for panel, name in (
        (widgets.L1Panel, "corruption"),
        (widgets.MILPanel, "lam"),
        (widgets.SaliencyPanel, "cell_size"),
        (widgets.DiscoveryPanel, "lam"),
        (widgets.SelectionPanel, "sigma2"),
        (widgets.RankerPanel, "nu"),
        (widgets.JunkSharePanel, "junk_share"),
    ):
        yield step_budget(panel(), name)
