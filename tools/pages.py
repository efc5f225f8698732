"""Rewriting the measured tables in the docs."""

import re
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parents[1] / "docs"


def as_markdown(csv_file: Path) -> str:
    """Lay a table out digit for digit, with a dash where it has no figure."""
    cells = pd.read_csv(csv_file, dtype=str).fillna("-")
    lines = [cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def replace_table(page: Path, name: str, text: str) -> None:
    """Put `text` after the line ``<!-- table: name -->`` of `page`, in place of the old table.

    A table that the page has no place for is added at its end.
    """
    start, end = f"<!-- table: {name} -->", "<!-- end of table -->"
    block = f"{start}\n\n{text.strip()}\n\n{end}"
    old_block = re.escape(start) + f"(?:(?:(?!<!-- table:).)*?{end})?"
    old = page.read_text(encoding="utf-8")
    new, count = re.subn(old_block, lambda _: block, old, flags=re.DOTALL)
    page.write_text(new if count else f"{old.rstrip()}\n\n{block}\n", encoding="utf-8")
