"""Finding the table in a CSV file: its separator, its header and its rows of data."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from .numerals import MISSING, is_number, to_number

MAX_TEXT_BYTES = 100_000_000
_SEPARATORS = "\t;,| "  # in order of trust: a comma may be a decimal mark, a space part of a name
_SAMPLE_ROWS = 60
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
_SURE_HEADINGS = {"bag", "bag_id", "label", "id", "name", "sample"}

Rows = list[tuple[int, list[str]]]  # each with its number, as a spreadsheet would show it


def read_delimited(
    path: Path, sep: str | None, header: int | None, encoding: str
) -> tuple[pd.DataFrame, str, list[str]]:
    """Return the cells as text, indexed by row number; the separator; and notes for the user.

    `header` is the number of the row of names, 0 for none, or None to find it.
    """
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(
            f"{path.name} is over the limit of {MAX_TEXT_BYTES // 10**6} MB for text. "
            "Read it with pandas, and pass the data frame."
        )
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text. Save it as CSV UTF-8, or name its encoding, "
            "as in encoding='cp1252'."
        ) from None
    declared = re.match(r"sep=(.)\n", text)
    sep = sep or (declared[1] if declared else _separator(text))
    try:
        rows = _split(text, sep)
    except csv.Error as error:
        raise ValueError(f"{path.name} is not a table ({error}). Is a quote left open?") from None

    notes: list[str] = []
    if header is None:
        names, rows = _find_header(rows, notes)
    else:
        names = dict(rows).get(header, [])
        rows = [(number, cells) for number, cells in rows if number > header]
    while len(rows) > 1 and _SUMMARY.fullmatch(next(filter(None, rows[-1][1]))):
        notes.append(f"Left out row {rows.pop()[0]}, which sums up the others.")
    if not rows:
        raise ValueError(f"{path.name} has no rows of numbers.")
    return _as_frame(names, rows), sep, notes


def _split(text: str, sep: str, limit: int | None = None) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True)
    rows = ((number, [cell.strip() for cell in row]) for number, row in enumerate(reader, start=1))
    filled = (row for row in rows if any(row[1]) and not row[1][0].startswith(("```", "sep=")))
    return list(islice(filled, limit))


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(cells) for _, cells in reversed(rows))  # a tie goes to the later rows
    return max(widths, key=widths.__getitem__, default=0)


def _separator(text: str) -> str:
    """Choose the first separator that splits most rows, and leaves numbers in them."""
    for sep in _SEPARATORS:
        try:
            rows = _split(text, sep, _SAMPLE_ROWS)
        except csv.Error:
            continue
        if _usual_width(rows) > 1 and any(any(map(is_number, cells)) for _, cells in rows):
            return sep
    return ","


def _find_header(rows: Rows, notes: list[str]) -> tuple[list[str], Rows]:
    """Part the names from the data, passing over titles above them and units below."""
    while len(rows) > 1 and rows[0][1][0].startswith("#") and not any(map(is_number, rows[1][1])):
        rows = rows[1:]  # a comment; the last before the data may hold names, as from NumPy
    width = _usual_width(rows[:_SAMPLE_ROWS])
    sample = [(cells + [""] * width)[:width] for _, cells in rows[:_SAMPLE_ROWS]]
    numbers = np.array([[is_number(cell) for cell in cells] for cells in sample], dtype=bool)
    if not numbers.any():
        return [], []
    numeric = numbers[len(sample) // 2 :].any(axis=0)
    is_data = 2 * numbers[:, numeric].sum(axis=1) >= max(1, numeric.sum())
    filled = [sum(cell.lower() not in MISSING for cell in cells) for cells in sample]
    fullest = int(np.argmax(filled))
    if not numbers[fullest].any():  # numbers above a full row of words are details of the export
        is_data[:fullest] = False
    first = int(is_data.argmax())
    if first + 1 < len(sample) and _has_numbers_for_names(sample[first], sample[first + 1]):
        return rows[first][1], rows[first + 1 :]
    top = int(np.argmax(filled[: first or 1]))
    if first == 0 or 2 * filled[top] < width:  # no names, though perhaps a title or a sparse row
        start = min(int(numbers.any(axis=1).argmax()), first)
        return [], rows[start:]
    below = np.array(sample[top + 1])
    has_units = filled[top + 1] and not numbers[top + 1].any() and not any(below[~numeric])
    if has_units:
        notes.append(f"Left out row {rows[top + 1][0]}, which looks like a row of units.")
    return rows[top][1], rows[top + 1 + bool(has_units) :]


def _has_numbers_for_names(cells: list[str], below: list[str]) -> bool:
    """Recognise a header such as ``bag,0,1,2`` or ``country,2021,2022,2023``."""
    if _SURE_HEADINGS & ({cell.lower() for cell in cells} - {cell.lower() for cell in below}):
        return True
    if cells == [str(column) for column in range(len(cells))]:  # pandas' default names
        return len(cells) > 1 and not any(cell.isdecimal() for cell in below)
    return not is_number(cells[0]) and _counts_up(cells[1:]) and not _counts_up(below[1:])


def _counts_up(cells: list[str]) -> bool:
    """Tell whether cells rise evenly, from 0 as positions do or from a year or wavelength."""
    values = np.array([to_number(cell, ".") for cell in cells])
    if len(values) < 3 or not (values[0] == 0 or values[0] >= 100):
        return False
    steps = np.diff(values)
    return bool(steps[0] > 0 and np.allclose(steps, steps[0]))


def _as_frame(names: list[str], rows: Rows) -> pd.DataFrame:
    """Check that the rows are equally long, and drop columns with neither name nor content."""
    width = len(names) or _usual_width(rows)
    needed = max((i + 1 for i, cell in enumerate(names or rows[0][1]) if cell), default=0)
    for number, cells in rows:
        if len(cells) < min(needed, width) or any(cells[width:]):
            raise ValueError(
                f"Row {number} has {len(cells)} cells, but the table has {width} columns. "
                "Mend that row, or name the separator with sep=."
            )
        cells[:] = (cells + [""] * (width - len(cells)))[:width]
    frame = pd.DataFrame([cells for _, cells in rows], [number for number, _ in rows], dtype=object)
    if names:
        frame.columns = [names[0].removeprefix("# "), *names[1:]]
    used = (frame.to_numpy() != "").any(axis=0) | np.array(names or [""], dtype=object).astype(bool)
    return frame.loc[:, used]
