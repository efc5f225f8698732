"""Finding the table in a grid: its header, and the titles, units and totals around its rows."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from .numerals import MISSING, any_numeral, is_number, key, tidy

SAMPLE_ROWS = 60
_HEADING = re.compile(r"bag|label|name|sample|(.*_)?id")
_TOTAL = r"(grand_|sub)?totals?|sum(me)?|gesamt|mean|average|avg|mittelwert|moyenne|source|#_.*"
_STATISTIC = (
    r"s_?[de]m?|st(d|andard)?_?(dev.*|err.*)?|var(iance)?|median|count|n|cv|m(in|ax)(imum)?"
)


def find_table(
    grid: pd.DataFrame, header: int | None, expected: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows of data under their headings, and a note on each row that was left out.

    `header` is the number of the row of names, 0 for none, or None to find it: by the `expected`
    headings if a row has them all.
    """
    grid = grid[[any(c is not None and str(c).strip() for c in row) for row in grid.to_numpy()]]
    while not header and len(grid) > 1 and _is_comment(*grid[:2].to_numpy()):
        grid = grid[1:]
    if grid.empty:
        raise ValueError("it has no rows.")
    top = grid[:SAMPLE_ROWS].to_numpy()
    text = np.array([["" if c is None else tidy(c).lower() for c in row] for row in top], object)
    values, units = np.array([list(map(any_numeral, row)) for row in top], object).transpose(
        2, 0, 1
    )
    # Above a column of plain numbers, "400 nm" is a heading.
    has_unit = (units[len(top) // 2 :] != "").any(axis=0)
    values = np.where((units == "") | has_unit, values, np.nan).astype(float)
    if header is None:
        wanted = set(map(key, expected))
        at = next(
            (at for at, row in enumerate(text) if wanted and wanted <= {*map(key, row)}), None
        )
        at = _find_header(text, values, grid.index) if at is None else at
        header = 0 if at is None else grid.index[at]
    if header and header not in grid.index:
        raise ValueError(f"row {header} is empty. Give header= the number of the row of names.")
    if header:
        start = grid.index.get_loc(header) + 1
    else:  # pass over titles
        start = int(np.argmax(((text != "").sum(axis=1) > 1) | ~np.isnan(values).all(axis=1)))
    notes = dict.fromkeys(_footer(grid[start:]), "sums up the others")
    if header and _starts_with_units(text[start:], ~np.isnan(values[start:])):
        notes[grid.index[start]] = "looks like a row of units"
    rows = grid[start:].drop(index=list(notes))
    if rows.empty:
        raise ValueError("it has no rows below its header.")
    names = [cell for cell in grid.loc[header] if cell is not None] if header else []
    return _aligned(names, rows), [f"Left out row {n}, which {why}." for n, why in notes.items()]


def _is_comment(row: np.ndarray, below: np.ndarray) -> bool:
    """The last line of a comment may hold the names, as from NumPy."""
    fits = pd.isna(row).sum() == pd.isna(below).sum()
    return str(row[0]).startswith("#") and not (fits and any(map(is_number, below)))


def _find_header(text: np.ndarray, values: np.ndarray, numbers: pd.Index) -> int | None:
    """Return the position of the fullest row above the first row of data."""
    is_value, half = ~np.isnan(values), len(text) // 2
    filled = [(sum(cell not in MISSING for cell in row), len(set(row))) for row in text]
    fullest, numeric = filled.index(max(filled)), is_value[half:].any(axis=0)
    if not numeric.any():  # words only: headings do not come again
        return None if (text[fullest + 1 :] == text[fullest]).any(axis=0).all() else fullest
    is_data = 2 * is_value[:, numeric].sum(axis=1) >= numeric.sum()
    if not is_value[fullest].any():  # numbers above a full row of words are details of the export
        is_data[:fullest] = False
    first = int(is_data.argmax())
    if first and 2 * max(filled[:first])[0] >= (text[half:] != "").any(axis=0).sum():
        return filled.index(max(filled[:first]))
    if any(_HEADING.fullmatch(key(word)) for word in {*text[first]} - {*text[first + 1 :].flat}):
        return first
    corner = None if is_value[first, 0] else text[first, 0]
    are_names = _numbers_are_names(values[first:, is_value[first]], corner, numbers[first])
    return first if are_names else None


def _numbers_are_names(values: np.ndarray, corner: str | None, number: int) -> bool:
    """Tell positions, years or wavelengths in the first row from measurements, or ask.

    `corner` is that row's first cell, if it is no number.
    """
    row, below, steps = values[0], values[1:], np.diff(values)
    is_ordered = np.abs(np.sign(steps).sum(axis=1)) == len(row) - 1
    if len(row) < 2 or not len(below) or not is_ordered[0]:
        return False
    is_even = np.ptp(steps, axis=1) < 1e-9 * np.abs(steps[0, 0])
    is_years = ((values >= 1900) & (values <= 2100) & (values % 1 == 0)).mean(axis=1) == 1
    stands_out = corner == "" or (not (row % 1).any() and (below % 1 > 0).mean() > 0.5)
    counts = (row == np.arange(len(row))).all()
    if stands_out and (counts or (is_even[0] and not is_even[1])):
        return True
    is_scale = len(row) > 3 or (len(row) == 3 and corner and row[0] >= 100)
    if is_even[0] and not is_even[1:].any() and (counts or is_scale):
        return True
    if is_years[0] and not is_years[1:].any():
        return True
    if len(row) >= 8 and not is_ordered[1:].any():  # by chance, one row in 20,000 is so ordered
        return True
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = 0 if len(row) > 3 and is_ordered.mean() < 0.5 else high - low
    if len(below) >= 8 and (np.maximum(low - row, row - high) > margin).all():
        raise ValueError(
            f"row {number} is unlike the rest. If it holds the headings, pass header={number}; "
            "if it is data, header=0."
        )
    return False


def _starts_with_units(text: np.ndarray, is_value: np.ndarray) -> bool:
    if len(text) < 2 or is_value[0].any():
        return False
    is_unit = np.array([cell not in MISSING for cell in text[0]])
    return bool(is_value[:, is_unit].any(axis=0).all() and (is_unit.any() or "-" in text[0]))


def _footer(rows: pd.DataFrame) -> list[int]:
    """List the last rows that are named as totals and statistics are, and as no row above is."""
    names: list[str] = []
    for at in range(len(rows) - 1, 0, -1):
        column, cell = next(
            (c, x) for c, x in rows.iloc[at].items() if x is not None and str(x).strip()
        )
        name = key(re.split("[:(]", str(cell))[0])
        if not re.fullmatch(f"{_TOTAL}|{_STATISTIC}", name) or (rows[column] == cell).sum() > 1:
            break
        names.append(name)
    if "max" in names and "min" not in names:  # Max is a person
        names = names[: names.index("max")]
    is_sure = len(names) > 1 or any(re.fullmatch(_TOTAL, name) for name in names)
    return list(rows.index[-len(names) :]) if is_sure else []


def _aligned(names: list, rows: pd.DataFrame) -> pd.DataFrame:
    """Check that the rows are equally long, and trim columns with neither name nor content."""
    cells = rows.to_numpy()
    widths, is_filled = pd.notna(cells).sum(axis=1), pd.notna(cells) & (cells != "")
    if names and is_filled[:, len(names) : len(names) + 1].any(axis=1).all():
        labels = {cell for cell in cells[:, 0] if not any_numeral(cell)[0] % 1 > 0}
        names = ["", *names] if len(labels) == len(rows) else names  # R does not head its row names
    width = len(names) or int(np.median(widths))
    headings = [re.sub(r"^#\s", "", str(name).strip()) for name in names] or [""] * width
    used = np.flatnonzero(is_filled[:, :width].any(axis=0) | np.array(headings, dtype=bool))
    if (is_odd := (widths <= used.max(initial=0)) | is_filled[:, width:].any(axis=1)).any():
        raise ValueError(
            f"Row {rows.index[is_odd][0]} has {widths[is_odd][0]} cells, but the table has {width} "
            "columns. Mend that row, or name the separator with sep= or the header with header=."
        )
    kept = slice(used[0], used[-1] + 1)
    return pd.DataFrame(cells[:, kept], rows.index, headings[kept] if names else None, object)
