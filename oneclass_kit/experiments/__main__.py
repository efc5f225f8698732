"""Run the full protocols on the public data, and rewrite their tables: ``make experiments``."""

import argparse
import re
import sys
from importlib import import_module
from pathlib import Path

from ..datasets import has_public_data

AREAS = ("discovery", "mil", "web", "joined")


def replace_table(page: str, name: str, table: str) -> str:
    """Put `table` after the line ``<!-- table: name -->`` of `page`, in place of the old one.

    A table that the page has no place for is added at its end.
    """
    start, end = f"<!-- table: {name} -->", "<!-- end of table -->"
    block = f"{start}\n\n{table.strip()}\n\n{end}"
    old_block = re.escape(start) + f"(?:(?:(?!<!-- table:).)*?{end})?"
    page, count = re.subn(old_block, lambda _: block, page, flags=re.DOTALL)
    return page if count else f"{page.rstrip()}\n\n{block}\n"


def main(argv: list[str] | None = None) -> None:
    """Run the areas named in `argv`, saving the page after each."""
    parser = argparse.ArgumentParser("python -m oneclass_kit.experiments", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"some of {', '.join(AREAS)}; default: all")
    parser.add_argument("--page", type=Path, default="docs/results.md", help="default: %(default)s")
    parser.add_argument("--n-jobs", type=int, help="default: all cores")
    options = parser.parse_args(argv)
    areas = [area.removesuffix("_protocol") for area in options.areas or AREAS]
    if unknown := set(areas) - set(AREAS):
        parser.error(f"there is no area {unknown.pop()!r}; choose from {', '.join(AREAS)}")
    if not options.page.is_file():
        parser.error(f"{options.page} does not exist; run this in a checkout, or give --page")
    if not has_public_data():
        sys.exit("The experiments need the public data. Run `oneclass-kit data` first.")

    for area in areas:
        tables = import_module(f"{__package__}.{area}_protocol").tables(n_jobs=options.n_jobs)
        page = options.page.read_text(encoding="utf-8")
        for name, table in tables.items():
            print(f"{name}\n\n{table}\n", flush=True)
            page = replace_table(page, name, table)
        options.page.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
