"""The experiments of paper 2 on a stand-in for its Google sets, and the default ranker's."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from .._parallel import parallel_map
from .frames import table
from .ranking_metrics import precision_at_recall
from .web_splits import DEVELOPMENT, HELD_OUT, WebSplit, web_split
from .web_trial import RANKING_STEPS, RankedTest, WebTrial

WEB_CATEGORIES = DEVELOPMENT + HELD_OUT
PRINTED_WEB_ERROR = {
    method: dict(zip(WEB_CATEGORIES, errors, strict=True))
    for method, errors in {
        "pLSA": (24.7, 21.0, 17.6, 15.2, 20.3, 15.0, 21.0),
        "TSI-pLSA": (15.5, 16.0, 31.8, 6.2, 20.7, 13.0, 19.9),  # quoted, and not run here
        "SVDD, paper": (15.7, 20.5, 10.5, 13.5, 16.2, 12.3, 17.7),
    }.items()
}
SEEDS = (0, 1, 2)
JUNK_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)
_MAIN = ("pLSA", "SVDD, paper", "Layout, trimmed")
_PAPERS = ("pLSA", "TSI-pLSA", "SVDD, paper", "SVDD on pLSA topics")
_FURTHER = ("SVDD on pLSA topics", *RANKING_STEPS[1:])
# Side questions, asked of the first split only.
_VARIANTS = (
    "SVDD, paper",
    "SVDD, paper at keypoints",
    "Layout + background",
    "Layout + impure background",
    "Default",
)

# By category, for each seed, each method's ranking of the test set.
Results = Mapping[str, Sequence[Mapping[str, RankedTest]]]


def compare_rankers(
    methods: Sequence[str],
    categories: Sequence[str] = WEB_CATEGORIES,
    seeds: Sequence[int] = SEEDS,
    junk_share: float = 0.4,
    n_jobs: int | None = None,
) -> Results:
    """Run methods of `WebTrial`; the answer is indexed ``[category][seed's index][method]``."""
    tasks = [(category, seed) for category in categories for seed in seeds]
    done = iter(parallel_map(partial(_run, methods, junk_share), tasks, n_jobs, "Splits"))
    return {category: [next(done) for _ in seeds] for category in categories}


def _run(methods: Sequence[str], junk_share: float, task: tuple[str, int]) -> dict[str, RankedTest]:
    trial = WebTrial(web_split(*task, junk_share))
    return {method: trial[method] for method in methods}


def raw_good_shares(categories: Sequence[str]) -> dict[str, float]:
    """Spread the categories over the paper's range of good images in a raw set, 18% to 63%."""
    return dict(zip(categories, np.linspace(0.18, 0.63, len(categories)).tolist(), strict=True))


def reranking_precision(split: WebSplit, good_share: float, scores: np.ndarray | None) -> float:
    """Return precision at 15% recall on a raw set, in percent; without scores, as it comes."""
    raw = split.raw_set(good_share)
    order = -np.arange(len(raw)) if scores is None else scores[raw]
    return 100 * precision_at_recall(split.test_is_good[raw], order)


def web_error_table(results: Results, methods: Sequence[str]) -> pd.DataFrame:
    """Return Table 1, with the printed rows under ours where the paper has them."""
    groups = {"Mean": tuple(results)}
    if set(results) == set(WEB_CATEGORIES):
        groups = {"Development": DEVELOPMENT, "Held out": HELD_OUT} | groups

    rows = {}
    for method in methods:
        if method != "TSI-pLSA":
            rows[method] = {
                name: _mean({name: runs}, method, "error") for name, runs in results.items()
            }
        if set(results) <= set(PRINTED_WEB_ERROR.get(method, ())):
            rows[f"{method}, printed"] = {name: PRINTED_WEB_ERROR[method][name] for name in results}
    errors = table(rows, "Equal-error rate, %")
    return errors.assign(**{name: errors[list(of)].mean(axis=1) for name, of in groups.items()})


def _mean(results: Results, method: str, measure: str) -> float:
    runs = [run for runs in results.values() for run in runs]
    return float(np.mean([getattr(run[method], measure) for run in runs]))


def _reranking_table(results: Results, methods: Sequence[str]) -> pd.DataFrame:
    rows = {}
    for name, share in raw_good_shares(list(results)).items():
        precisions = [
            [
                reranking_precision(split, share, scores)
                for scores in (None, *(run[method].scores for method in methods))
            ]
            for split, run in zip(map(partial(web_split, name), SEEDS), results[name], strict=True)
        ]
        means = zip(["Raw order", *methods], np.mean(precisions, axis=0), strict=True)
        rows[name] = {"Good": 100 * share} | dict(means)
    return table(rows, "Precision at 15% recall, %")


def _junk_table(by_share: Mapping[float, Results], methods: Sequence[str]) -> pd.DataFrame:
    def row(method: str, measure: str) -> dict[str, float]:
        return {f"{share:.0%}": _mean(runs, method, measure) for share, runs in by_share.items()}

    rows = {f"{method}: equal-error rate": row(method, "error") for method in methods}
    for method in (method for method in methods if method != "pLSA"):
        rows[f"{method}: good images kept"] = row(method, "good_kept")
        rows[f"{method}: junk kept"] = row(method, "junk_kept")
    return table(rows, "Junk in the training set")


def tables(n_jobs: int | None = None) -> dict[str, pd.DataFrame]:
    """Run the full protocol. The default, whose network takes time, runs on the first split."""
    results = compare_rankers(list(dict.fromkeys([*_MAIN, *_FURTHER])), n_jobs=n_jobs)
    by_share = {
        share: {name: runs[:1] for name, runs in results.items()}
        if share == 0.4
        else compare_rankers(_MAIN, seeds=SEEDS[:1], junk_share=share, n_jobs=n_jobs)
        for share in JUNK_SHARES
    }
    first_split = compare_rankers(_VARIANTS, seeds=SEEDS[:1], n_jobs=n_jobs)
    return {
        "web-paper": web_error_table(results, _PAPERS),
        "web-default": web_error_table(results, RANKING_STEPS),
        "web-variants": web_error_table(first_split, _VARIANTS),
        "web-reranking": _reranking_table(results, _MAIN),
        "web-junk-share": _junk_table(by_share, _MAIN),
    }
