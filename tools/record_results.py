"""Run the full protocols on the public data, and rewrite their tables: ``make experiments``."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

from oneclass_kit.datasets import has_public_data

from .pages import DOCS, as_markdown, replace_table

# For each area, the module whose `tables(n_jobs)` measures it.
AREAS = {
    "discovery": "oneclass_kit.experiments.discovery_protocol",
    "discovery-sets": "tools.discovery_sets",
    "mil": "tools.bag_sets",
    "web": "oneclass_kit.experiments.web_protocol",
    "ranking-sets": "tools.ranking_sets",
    "outliers": "tools.outlier_sets",
    "joined": "oneclass_kit.experiments.joined_protocol",
}


def decimals(frame: pd.DataFrame) -> int:
    """Give shares three decimals, and percentages and times one."""
    return 1 if (frame.select_dtypes("number").abs().to_numpy() > 1).any() else 3


def main(argv: list[str] | None = None) -> None:
    """Run the areas named in `argv`, saving the page after each."""
    parser = argparse.ArgumentParser("python -m tools.record_results", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"some of {', '.join(AREAS)}; default: all")
    parser.add_argument("--page", type=Path, default=DOCS / "results.md")
    parser.add_argument("--n-jobs", type=int, help="default: all cores")
    options = parser.parse_args(argv)
    areas = options.areas or list(AREAS)
    if unknown := set(areas) - set(AREAS):
        parser.error(f"there is no area {unknown.pop()!r}; choose from {', '.join(AREAS)}")
    if not options.page.is_file():
        parser.error(f"{options.page} does not exist")
    if not has_public_data():
        sys.exit("The experiments need the public data. Run `oneclass-kit data` first.")

    for area in areas:
        for name, frame in import_module(AREAS[area]).tables(n_jobs=options.n_jobs).items():
            text = as_markdown(frame, decimals(frame))
            print(f"{name}\n\n{text}\n", flush=True)
            replace_table(options.page, name, text)


if __name__ == "__main__":
    main()
