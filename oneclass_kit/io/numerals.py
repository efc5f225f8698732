"""Numbers as spreadsheets show them: 1,234.5, 1.234,5, 1 234,5, ($12.50), 7.5% and 12 kg."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from numbers import Number

import numpy as np
import pandas as pd

MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "#n/a", "-", "–", "—"})
_THOUSANDS = {".": ",", ",": "."}
_MONEY = r"[A-Z]{0,2}[$€£¥₹₩₽]|(?:USD|EUR|GBP|CHF)"
_NUMERALS = {
    decimal: re.compile(
        rf"(?P<sign>[+-]?)(?P<money>{_MONEY})? ?(?P<inner>-?)(?P<bracket>\()?(?P<within>{_MONEY})?"
        rf"(?P<digits>(?:(?:[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+)"
        rf"(?:[{decimal}](?:\d+|(?=[eE]|$)))?|[{decimal}]\d+)(?:[eE][+-]?\d+)?)(?P<after>-?)"
        rf"(?P<unit> ?(?:{_MONEY}|%|[a-zμ°][a-zA-Z/]{{0,4}})| [A-Za-z][\w/]{{0,5}})?(?(bracket)\))"
    )
    for decimal, thousands in _THOUSANDS.items()
}


def read_numeral(cell: object, decimal: str) -> tuple[float, str]:
    """Return a cell's number and its unit. Anything but a numeral is NaN, and 5% is 0.05."""
    if not isinstance(cell, str):
        is_real = isinstance(cell, Number) and not isinstance(cell, bool | complex)
        return float(cell) if is_real else np.nan, ""  # type: ignore[arg-type]
    if cell.isascii() and cell.lstrip("-").replace(decimal, "", 1).isdigit() and cell[:2] != "--":
        return float(cell.replace(",", ".")), ""  # the usual case, quickly
    parts = _NUMERALS[decimal].fullmatch(tidy(cell, "NFKC").replace("−", "-"))
    if not parts:
        return np.nan, ""
    size = float(re.sub(f"[{_THOUSANDS[decimal]} '’]", "", parts["digits"]).replace(",", "."))
    is_negative = parts["sign"] == "-" or any(parts.group("inner", "bracket", "after"))
    unit = "".join(filter(None, parts.group("money", "within", "unit"))).strip()
    return (-size if is_negative else size) / (100 if unit == "%" else 1), unit


def read_numerals(column: pd.Series, decimal: str) -> tuple[np.ndarray, str]:
    """Return a column's numbers and their unit. If units differ, cells that have one are NaN."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan), ""
    cells = column.tolist()
    with suppress(TypeError, ValueError):  # plain numerals, at a tenth of the cost
        if not re.search(f"[_{_THOUSANDS[decimal]}]", "".join(cells)):  # to Python, 1_2 is 12
            return np.array([cell.replace(decimal, ".") or "nan" for cell in cells], float), ""
    codes, distinct = distinct_cells(column)
    values, units = map(np.array, zip(*(read_numeral(c, decimal) for c in distinct), strict=True))
    kinds = set(units[np.abs(values) > 0].tolist())
    if len(kinds) > 1 and not re.fullmatch(_MONEY, "".join(kinds)):
        return np.where(units == "", values, np.nan)[codes], ""
    return values[codes], "".join(kinds)


def any_numeral(cell: object) -> tuple[float, str]:
    """Read a cell with whichever decimal mark fits."""
    numeral = read_numeral(cell, ".")
    return read_numeral(cell, ",") if math.isnan(numeral[0]) else numeral


def is_number(cell: object) -> bool:
    """Tell whether a cell is a numeral with either decimal mark."""
    return not math.isnan(any_numeral(cell)[0])


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, list]:
    """Return the different cells of a column, a gap as "", and which of them each row holds."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists and the like
        codes, distinct = pd.factorize(column.astype(str))
    return codes, [*distinct.tolist(), ""]


def decimal_mark(cells: Iterable[object]) -> str | None:
    """Return the mark that more cells need, or None if no cell settles it."""
    votes = 0.0
    for cell in cells:
        if abs(votes) > 100:
            break
        if isinstance(cell, str) and ("." in cell or "," in cell):
            point, comma = (not np.isnan(read_numeral(cell, mark)[0]) for mark in ".,")
            votes += (point - comma) / (100 if cell.count(".") > 1 else 1)  # or an IP address
    return None if votes == 0 else "." if votes > 0 else ","


def tidy(cell: object, form: str = "NFC") -> str:
    """Return a cell as text, in one spelling of accents and spaces."""
    return " ".join(unicodedata.normalize(form, str(cell)).replace("\0", "").split())  # type: ignore[arg-type]


def key(cell: object) -> str:
    """Spell a heading without regard to case and punctuation."""
    words = re.sub(r"(?<=[a-z])(?=I[Dd]$|No$)", "_", tidy(cell, "NFKC"))
    return re.sub(r"[\s_.:-]+", "_", words.lower()).strip("_")
