"""Numbers as spreadsheets write them: 1234.5, 1,234.5, 1.234,5 and 1 234,5."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "#n/a"})


def _numeral(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:e[+-]?\d+)?", re.IGNORECASE)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def to_number(cell: str, decimal: str) -> float:
    """Read one cell, given the decimal mark. Anything but a numeral is NaN."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").strip()
    is_numeral = _NUMERALS[decimal].fullmatch(cell)
    return float(cell.translate(_TO_PYTHON[decimal])) if is_numeral else np.nan


def is_number(cell: str) -> bool:
    """Tell whether a cell is a numeral with either decimal mark."""
    return not all(np.isnan(to_number(cell, decimal)) for decimal in _NUMERALS)


def to_numbers(cells: np.ndarray, decimal: str) -> np.ndarray:
    """Read a column of text."""
    if decimal == "." and "_" not in "".join(cells):  # Python would read 1_2 as 12
        try:
            return cells.astype(float)
        except ValueError:
            pass
    return np.array([to_number(cell, decimal) for cell in cells])


def decimal_mark(cells: Iterable[str]) -> tuple[str, str | None]:
    """Return the mark that more cells need and, if none settles it, a cell that reads both ways."""
    votes, doubtful = 0, None
    for cell in cells:
        if "." in cell or "," in cell:
            point, comma = (not np.isnan(to_number(cell, decimal)) for decimal in ".,")
            votes += point - comma
            doubtful = doubtful or (cell if point and comma else None)
            if abs(votes) > 100:
                break
    return ("," if votes < 0 else "."), (None if votes else doubtful)
