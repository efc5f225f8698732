"""Finding the table in a grid: its header, and the titles, units and totals around its rows."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from .numerals import MISSING, any_number, key, tidy

_SAMPLE_ROWS = 60
_HEADING = re.compile(r"bag|label|name|sample|(.*_)?id")
_TOTAL = r"(grand_|sub)?totals?|sum(me)?|gesamt|mean|average|avg|mittelwert|moyenne|(source|note)s?"
_STATISTIC = r"s_?[de]m?|st(d|andard)?_?(dev.*|err.*)?|var(iance)?|median|count|n|cv|m(in|ax).{0,4}"


def find_table(
    grid: pd.DataFrame, header: int | None, expected: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows of data under their headings, and a note on each row that was left out.

    `header` is the number of the row of names, 0 for none, or None to find it: by the `expected`
    headings if a row has them all.
    """
    grid = grid[[any(c is not None and str(c).strip() for c in row) for row in grid.to_numpy()]]
    if grid.empty:
        raise ValueError("it has no rows.")
    words = grid[:_SAMPLE_ROWS].map(lambda cell: "" if cell is None else key(cell))
    if header is None and expected:
        header = next((n for n, row in words.iterrows() if {*map(key, expected)} <= {*row}), None)
    if header is None:
        header = _find_header(grid[:_SAMPLE_ROWS])
    if header and header not in grid.index:
        raise ValueError(f"row {header} is empty. Give header= the number of the row of names.")
    rows = grid.loc[header + 1 :] if header else grid
    if not header:  # a title is short of cells, and has no number
        titles = [sum(map(bool, row)) <= 1 < len(row) for row in words.to_numpy()]
        has_number = grid[:_SAMPLE_ROWS].map(any_number).notna().any(axis=1)
        rows = grid[int(np.argmax(has_number | ~np.array(titles))) :]
    notes = dict.fromkeys(_footer(rows), "sums up the others")
    if header and _starts_with_units(rows[:_SAMPLE_ROWS]):
        notes[rows.index[0]] = "looks like a row of units"
    rows = rows.drop(index=list(notes))
    if rows.empty:
        raise ValueError("it has no rows below its header.")
    names = [cell for cell in grid.loc[header] if cell is not None] if header else []
    return _aligned(names, rows), [f"Left out row {n}, which {why}." for n, why in notes.items()]


def _find_header(top: pd.DataFrame) -> int:
    """Return the number of the fullest row above the first row of data, or 0."""
    text = top.map(lambda cell: "" if cell is None else tidy(cell).lower()).to_numpy()
    while len(top) > 1 and text[0, 0][:1] == "#" and top.iloc[1].map(any_number).isna().all():
        top, text = top[1:], text[1:]  # a comment; the last may hold names, as from NumPy
    values = top.map(any_number).to_numpy(dtype=float)
    is_number = ~np.isnan(values)
    filled = np.array([len(set(row) - MISSING) for row in text])
    fullest, numeric = int(filled.argmax()), is_number[len(top) // 2 :].any(axis=0)
    if not numeric.any():  # words only: headings do not come again
        recurs = (text[fullest + 1 :] == text[fullest]).any(axis=0)
        return 0 if recurs.all() else top.index[fullest]
    is_data = 2 * is_number[:, numeric].sum(axis=1) >= numeric.sum()
    if not is_number[fullest].any():  # numbers above a full row of words are details of the export
        is_data[:fullest] = False
    first = int(is_data.argmax())
    above = int(filled[: first or 1].argmax())
    if first and 2 * filled[above] >= (text[len(top) // 2 :] != "").any(axis=0).sum():
        return top.index[above]
    own_words = set(text[first]) - set(text[first + 1 :].flat)
    is_header = any(_HEADING.fullmatch(key(word)) for word in own_words) or _numbers_are_names(
        values[first:, is_number[first]], top.index[first]
    )
    return top.index[first] if is_header else 0


def _numbers_are_names(values: np.ndarray, number: int) -> bool:
    """Tell positions, years or wavelengths in the first row from measurements, or ask."""
    row, below, steps = values[0], values[1:], np.diff(values)
    is_ordered = np.abs(np.sign(steps).sum(axis=1)) == len(row) - 1
    if len(row) < 2 or not len(below) or not is_ordered[0]:
        return False
    is_even = np.isclose(steps, steps[:, :1]).all(axis=1) & is_ordered
    whole_over_fractions = not (row % 1).any() and (below % 1 > 0).mean() > 0.5
    if (row == np.arange(len(row))).all() and whole_over_fractions:
        return True
    if is_even[0] and not is_even[1] and (whole_over_fractions or row[0] == 0 or row[0] >= 100):
        return len(row) > 3 or (len(row) == 3 and steps[0, 0] == 1) or _ask(row, below, number)
    # One row in 20,000 has eight numbers in order by chance.
    return (len(row) >= 8 and not is_ordered[1:].any()) or _ask(row, below, number)


def _ask(row: np.ndarray, below: np.ndarray, number: int) -> bool:
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    if len(below) >= 8 and (np.maximum(low - row, row - high) > high - low).all():
        raise ValueError(
            f"row {number} is unlike the rest. If it holds the headings, pass header={number}; "
            "if it is data, header=0."
        )
    return False


def _starts_with_units(rows: pd.DataFrame) -> bool:
    is_number = rows.map(any_number).notna().to_numpy()
    if len(rows) < 2 or is_number[0].any():
        return False
    has_word = np.array([tidy(cell or "").lower() not in MISSING for cell in rows.iloc[0]])
    return bool(has_word.any() and is_number.any(axis=0)[has_word].all())


def _footer(rows: pd.DataFrame) -> list[int]:
    """List the last rows that are named as totals and statistics are, and as no row above is."""
    found: dict[int, str] = {}
    for at in range(len(rows) - 1, 0, -1):
        column, cell = next((c, x) for c, x in rows.iloc[at].items() if tidy(x or "") or x == 0)
        name = key(re.split("[:(]", str(cell))[0])
        if not re.fullmatch(f"{_TOTAL}|{_STATISTIC}", name) or (rows[column] == cell).sum() > 1:
            break
        found[rows.index[at]] = name
    if not any(name.startswith("min") for name in found.values()) and "max" in found.values():
        found = {n: found[n] for n in list(found)[: list(found.values()).index("max")]}  # a person
    is_sure = len(found) > 1 or any(re.fullmatch(_TOTAL, name) for name in found.values())
    return sorted(found) if is_sure else []


def _aligned(names: list, rows: pd.DataFrame) -> pd.DataFrame:
    """Check that the rows are equally long, and trim columns with neither name nor content."""
    cells = rows.to_numpy()
    is_present = np.not_equal(cells, None)  # type: ignore[call-overload]
    widths, is_filled = is_present.sum(axis=1), is_present & (cells != "")
    is_unheaded = names and is_filled[:, len(names) : len(names) + 1].any(axis=1).all()
    if is_unheaded and len({cell for cell in cells[:, 0] if not any_number(cell) % 1 > 0}) == len(
        rows
    ):
        names = ["", *names]  # R heads every column but the rows' names
    width = len(names) or int(np.median(widths))
    headings = [re.sub("^# ", "", str(name).strip()) for name in names] or [""] * width
    used = np.flatnonzero(is_filled[:, :width].any(axis=0) | np.array(headings, dtype=bool))
    if (is_odd := (widths <= used.max(initial=0)) | is_filled[:, width:].any(axis=1)).any():
        raise ValueError(
            f"Row {rows.index[is_odd][0]} has {widths[is_odd][0]} cells, but the table has {width} "
            "columns. Mend that row, or name the separator with sep= or the header with header=."
        )
    kept = slice(used[0], used[-1] + 1)
    return pd.DataFrame(cells[:, kept], rows.index, headings[kept] if names else None, object)
