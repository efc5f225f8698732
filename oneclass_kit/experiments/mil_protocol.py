"""Table 3 of paper 1: classifying the bags of Musk1, Elephant, Fox and Tiger."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import process_time
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from .._parallel import parallel_map
from ..datasets import mil_benchmark
from ..models import InstanceSVM, MIGraph, MILClassifier, WitnessSVM
from ._markdown import markdown_table

__all__ = [
    "MIL_SETS",
    "PRINTED_MIL_ACCURACY",
    "BagComparison",
    "bag_accuracy_table",
    "bag_difference",
    "compare_bag_classifiers",
]

MIL_SETS = ("Musk1", "Elephant", "Fox", "Tiger")
PRINTED_MIL_ACCURACY = {
    "RPCA, histogram": (82.9, 78.3, 61.0, 76.9),
    "PCA, histogram": (85.7, 73.0, 60.8, 75.8),
    "mi-SVM": (87.4, 82.0, 58.2, 78.9),
    "MI-SVM": (77.9, 81.4, 59.4, 84.0),
    "miGraph": (88.9, 86.8, 61.6, 86.0),
}
FOLD_SEEDS = (0, 1, 2, 3, 4)  # settings were developed on seeds 100 to 103
_DIFFERENCES = (
    ("Default", "miGraph"),
    ("Default + RPCA profile", "Default"),
    ("RPCA, profile", "RPCA, histogram"),
    ("RPCA, profile", "No subspace, profile"),
    ("RPCA, profile", "PCA, profile"),
    ("RPCA, histogram", "PCA, histogram"),
)
_TIMED = ("RPCA, histogram", "mi-SVM", "MI-SVM", "miGraph", "Default")


@dataclass(frozen=True)
class BagComparison:
    """Every method's results on one data set.

    Attributes
    ----------
    correct : dict of boolean arrays of shape (n_repeats, n_bags)
        Whether each bag was classified rightly when it was in the test fold.
    seconds : dict of float
        Processor time to fit and predict one fold. Variants are not charged for shared subspaces.
    """

    correct: dict[str, np.ndarray]
    seconds: dict[str, float]

    def accuracy(self, method: str) -> np.ndarray:
        """Return the accuracy of each repeat, in percent."""
        return 100 * self.correct[method].mean(axis=1)


def _fitted_methods(bags: list[np.ndarray], y: np.ndarray) -> Iterator[tuple[str, Any]]:
    rpca = MILClassifier("paper", "rpca").fit(bags, y)
    yield "RPCA, histogram", rpca
    pca = MILClassifier("paper", "pca").fit(bags, y)
    yield "PCA, histogram", pca
    yield "RPCA, profile", rpca.variant("paper", "profile")
    yield "PCA, profile", pca.variant("paper", "profile")
    yield "No subspace, profile", MILClassifier("paper", None, summary="profile").fit(bags, y)
    yield "mi-SVM", InstanceSVM().fit(bags, y)
    yield "MI-SVM", WitnessSVM().fit(bags, y)
    yield "miGraph", MIGraph().fit(bags, y)
    yield "Default", MILClassifier().fit(bags, y)
    yield "Default + RPCA profile", rpca.variant("best", "profile")


def _run_fold(
    bags: list[np.ndarray], y: np.ndarray, fold: tuple[np.ndarray, np.ndarray]
) -> dict[str, tuple[np.ndarray, float]]:
    train, test = fold
    results, started = {}, process_time()
    for method, model in _fitted_methods([bags[i] for i in train], y[train]):
        correct = model.predict([bags[i] for i in test]) == y[test]
        results[method], started = (correct, process_time() - started), process_time()
    return results


def compare_bag_classifiers(
    bags: list[np.ndarray],
    y: Any,
    seeds: Sequence[int] = FOLD_SEEDS,
    n_folds: int = 10,
    n_jobs: int | None = None,
) -> BagComparison:
    """Cross-validate every method on the same stratified folds of bags, once for each seed.

    Scaling, subspaces and every choice of setting see the training bags only.
    """
    y = np.asarray(y)
    splitters = [StratifiedKFold(n_folds, shuffle=True, random_state=seed) for seed in seeds]
    folds = [fold for splitter in splitters for fold in splitter.split(y, y)]
    results = parallel_map(partial(_run_fold, bags, y), folds, n_jobs, "Folds", "processes")
    correct = {method: np.empty((len(seeds), len(y)), dtype=bool) for method in results[0]}
    for index, ((_, test), result) in enumerate(zip(folds, results, strict=True)):
        for method in correct:
            correct[method][index // n_folds, test] = result[method][0]
    seconds = {
        method: float(np.median([fold[method][1] for fold in results])) for method in correct
    }
    return BagComparison(correct, seconds)


def bag_difference(
    comparisons: Mapping[str, BagComparison], first: str, second: str
) -> tuple[float, float]:
    """Return by how many points `first` beats `second` over the sets, and a 95% margin.

    The margin comes from the sampling of the bags, paired between the methods. Repeats reuse the
    same bags, so they are averaged rather than counted as new evidence.
    """
    gains = [
        100 * (result.correct[first].mean(axis=0) - result.correct[second].mean(axis=0))
        for result in comparisons.values()
    ]
    error = np.sqrt(sum(gain.var(ddof=1) / len(gain) for gain in gains)) / len(gains)
    return float(np.mean([gain.mean() for gain in gains])), float(1.96 * error)


def bag_accuracy_table(comparisons: Mapping[str, BagComparison]) -> str:
    """Return Table 3 as Markdown, with each printed row under ours. The keys are in `MIL_SETS`."""
    rows = []
    for method in next(iter(comparisons.values())).correct:
        accuracies = [result.accuracy(method) for result in comparisons.values()]
        columns = [*accuracies, np.mean(accuracies, axis=0)]
        rows.append([method, *map(_mean_and_spread, columns)])
        if method in PRINTED_MIL_ACCURACY:
            printed = [PRINTED_MIL_ACCURACY[method][MIL_SETS.index(name)] for name in comparisons]
            rows.append(
                [f"*{method}, printed*", *(f"*{v:.1f}*" for v in [*printed, np.mean(printed)])]
            )
    return markdown_table(["Accuracy, %", *comparisons, "Mean"], rows)


def _mean_and_spread(values: np.ndarray) -> str:
    return f"{values.mean():.1f}" + (f" ± {values.std(ddof=1):.1f}" if len(values) > 1 else "")


def summarise(comparisons: Mapping[str, BagComparison]) -> dict[str, str]:
    """Return the tables of accuracies, of differences and of times, as Markdown."""
    differences = []
    for first, second in _DIFFERENCES:
        gain, margin = bag_difference(comparisons, first, second)
        verdict = "yes" if abs(gain) > margin else "no"
        differences.append([first, second, f"{gain:+.1f} ± {margin:.1f}", verdict])
    times = [
        [method, *(f"{1000 * result.seconds[method]:,.0f}" for result in comparisons.values())]
        for method in _TIMED
    ]
    header = ["Method", "Against", "Points gained, with 95% margin", "Beyond sampling error"]
    return {
        "mil-accuracy": bag_accuracy_table(comparisons),
        "mil-differences": markdown_table(header, differences),
        "mil-time": markdown_table(["Processor time a fold, ms", *comparisons], times),
    }


def tables(n_jobs: int | None = None) -> dict[str, str]:
    """Run the full protocol: 5 repeats of 10-fold cross-validation on the four sets."""
    sets = {name: mil_benchmark(name) for name in MIL_SETS}
    return summarise(
        {
            name: compare_bag_classifiers(data.bags, data.labels, n_jobs=n_jobs)
            for name, data in sets.items()
        }
    )
