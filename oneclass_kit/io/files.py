"""A text file or a workbook as a grid of cells, indexed by the row numbers that its owner sees."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes
from pandas.io.common import get_handle

from .numerals import any_number, read_numeral

MAX_TEXT_BYTES = 100_000_000
# A table has too few letters to tell more apart: "temp °C" is also Big5.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SEPARATORS = "\t;,| "  # in order of trust: a comma may be a decimal mark, a space part of a name


def read_text(path: Path, encoding: str | None) -> str:
    """Return the text of a file, which may be compressed."""
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        raw = opened.handle.read(MAX_TEXT_BYTES + 1)
    if len(raw) > MAX_TEXT_BYTES:
        raise ValueError(
            f"it is over the limit of {MAX_TEXT_BYTES // 10**6} MB for text. "
            "Read it with pandas, and pass the data frame."
        )
    text = raw.decode(encoding) if encoding else from_bytes(raw, cp_isolation=_ENCODINGS).best()
    if text is None:
        raise ValueError("it is not Unicode or Western text. Save it as CSV, or pass encoding=.")
    return re.sub(r"\r\n?", "\n", str(text).removeprefix("\ufeff"))


def text_grid(text: str, sep: str) -> pd.DataFrame:
    """Split text into cells. Those that a short row lacks are None."""
    text = re.sub(r"(?m)^(sep=.|```\w*)$", "", text)
    widths = [len(row) for row in _rows(text, sep)]
    if len(widths) * max(widths, default=0) > MAX_TEXT_BYTES:
        raise ValueError("its rows differ widely in length. Name the separator with sep=.")
    grid = pd.read_csv(
        io.StringIO(text),
        sep=sep,
        names=range(max([1, *widths])),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    is_absent = grid.columns.to_numpy() >= pd.Series(widths).reindex(grid.index).to_numpy()[:, None]
    return grid.mask(is_absent, None).set_axis(grid.index + 1)


def separator(text: str, decimal: str | None, usual: str | None) -> str:
    """Choose the first separator that splits most rows, and leaves numbers in them."""
    if declared := re.match(r"sep=(.)\n", text):
        return declared[1]
    first, *lines = [line for line in text[:10_000].split("\n")[:60] if line.strip()] or [""]
    is_numeral = [bool(re.fullmatch(r"-?\d[\d. ]*(,\d+)?", line)) for line in [first, *lines]]
    commas = ["," in line for line in [first, *lines]]
    if all(is_numeral[1:]) and any(commas) and (is_numeral[0] or not commas[0]):
        if not all(commas) or decimal == "," or re.search(r",0\d", text):
            return "\t"  # one column, whose commas are in its numbers
        if not (decimal or usual or re.search(r"[. ]", text)):
            raise ValueError(
                f"{first!r} may be one number or two. Pass decimal=',' for one, or sep=',' for two."
            )
        return usual or ","
    of_words, units = None, {read_numeral(line.replace(",", ""), ".")[1] for line in lines}
    for sep in _SEPARATORS:
        rows = list(islice(filter(any, _rows(text[:100_000], sep)), 60))
        if rows and 2 * sum(len(row) > 1 for row in rows) >= len(rows):
            if sep == " " and (of_words or len(units) == 1 and all(units)):
                break
            if any(pd.notna(any_number(cell)) for row in rows for cell in row):
                return sep
            if sep != " " and len(rows[0]) == len(rows[-1]):
                of_words = of_words or sep
    return of_words or ","


def workbook_grid(path: Path, sheet: str | None) -> pd.DataFrame:
    """Return the named sheet, or else the only one that holds a table."""
    grids = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="calamine")
    if sheet is not None and sheet not in grids:
        raise ValueError(f"it has no sheet {sheet!r}. Choose from {list(grids)}.")
    grids = {sheet: grids[sheet]} if sheet else grids
    heights = {n: g[:60].map(any_number).notna().any(axis=1).sum() for n, g in grids.items()}
    tables = [name for name in grids if heights[name] > 2] or [n for n in grids if grids[n].size]
    if len(tables) > 1:
        raise ValueError(f"the sheets {tables} all hold tables. Name one with sheet=.")
    grid = grids[(tables or list(grids))[0]]
    return grid.where(grid.notna(), "#N/A").set_axis(grid.index + 1)


def _rows(text: str, sep: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True)
