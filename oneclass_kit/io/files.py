"""A text file or a workbook as a grid of cells, indexed by the row numbers that its owner sees."""

import csv
import io
import math
import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from pandas.io.common import get_handle

from .headers import SAMPLE_ROWS
from .numerals import any_numeral, is_number, read_numeral

MAX_TEXT_BYTES = 100_000_000
# A table has too few letters to tell more apart: "temp °C" is also Big5.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_ONE_COLUMN = "\t"  # a separator that splits no number
_SEPARATORS = "\t;|, "  # in order of trust: a comma may be a decimal mark, a space part of a name


def read_text(path: Path, encoding: str | None) -> str:
    """Return the text of a file, which may be compressed."""
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        raw = opened.handle.read(MAX_TEXT_BYTES + 1)
    if len(raw) > MAX_TEXT_BYTES:
        raise ValueError(
            f"it is over the limit of {MAX_TEXT_BYTES // 10**6} MB for text. "
            "Read it with pandas, and pass the data frame."
        )
    text = raw.decode(encoding) if encoding else _decoded(raw)
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def text_grid(text: str, sep: str) -> pd.DataFrame:
    """Split text into cells. Those that a short row lacks are None."""
    text = re.sub(r"(?m)^(sep=.|```\w*)$", "", text)
    text = re.sub("(?m)^# ", "#\xa0", text) if sep == " " else text  # a comment's mark is no cell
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
    lines = list(islice(filter(str.strip, text[:1_000_000].split("\n")), SAMPLE_ROWS)) or [""]
    units = [any_numeral(line)[1] for line in lines]
    if len(set(units[1:])) == 1 and all(units[1:]) and (units[0] or "," not in lines[0]):
        return _ONE_COLUMN
    numerals = [read_numeral(line, ",") for line in lines]
    is_numeral = [not (math.isnan(value) or unit) for value, unit in numerals]
    commas = ["," in line for line in lines]
    if all(is_numeral[1:]) and any(commas) and (is_numeral[0] or not commas[0]):
        if not all(commas) or decimal == "," or re.search(r",0\d", text):
            return _ONE_COLUMN
        if not (decimal or usual):
            raise ValueError(
                f"{lines[0]!r} may be one number or two. "
                "Pass decimal=',' for one, or sep=',' for two."
            )
        return usual or ","
    if all(re.fullmatch(r" *-?\d+(,\d+)?( +-?\d+(,\d+)?)+ *", line) for line in lines[1:] or lines):
        return " "
    of_words = None
    for sep in _SEPARATORS:
        rows = list(_rows("\n".join(lines), sep))
        if 2 * sum(len(row) > 1 for row in rows) >= len(rows) > 0:
            if any(is_number(cell) for row in rows for cell in row):
                return sep if sep != " " else of_words or sep
            if sep != " " and len(rows[0]) == len(rows[-1]):
                of_words = of_words or sep
    return of_words or ","


def workbook_grid(path: Path, sheet: str | None) -> pd.DataFrame:
    """Return the named sheet, or else the only one that holds a table."""
    grids = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="calamine")
    if sheet is not None and sheet not in grids:
        raise ValueError(f"it has no sheet {sheet!r}. Choose from {list(grids)}.")
    grids = {sheet: grids[sheet]} if sheet else grids
    heights = {n: g[:SAMPLE_ROWS].map(is_number).any(axis=1).sum() for n, g in grids.items()}
    # A sheet of notes has fewer than three rows of numbers.
    ranks = {name: min(heights[name], 3) + (not grid.empty) for name, grid in grids.items()}
    tables = [name for name in grids if ranks[name] == max(ranks.values())]
    if len(tables) > 1:
        raise ValueError(f"the sheets {tables} all hold tables. Name one with sheet=.")
    grid = grids[tables[0]]
    cells = np.frompyfunc(_as_shown, 1, 1)(grid.to_numpy())
    return pd.DataFrame(cells, grid.index + 1, dtype=object)


def _as_shown(cell: object) -> object:
    """A workbook stores a day as its midnight."""
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return "#N/A" if pd.isna(cell) else cell


def _decoded(raw: bytes) -> str:
    """Take the first encoding that fits. Rated as prose, a table's UTF-8 may lose to mojibake."""
    fits = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not fits:
        raise ValueError("it is not Unicode or Western text. Save it as CSV, or pass encoding=.")
    return str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding)))


def _rows(text: str, sep: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True)
