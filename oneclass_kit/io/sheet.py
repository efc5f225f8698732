"""The cells of a table from any source, and the choice of its columns of numbers."""

import os
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from .delimited import read_delimited
from .numerals import MISSING, decimal_mark, to_numbers
from .writing import PathLike

Column = str | int  # a name, or a position counted from 0
Cells = PathLike | pd.DataFrame | ArrayLike | dict[str, ArrayLike]  # a file, or data in memory
# Headings of columns that tell rows apart, and measure nothing even when they hold numbers.
_IDENTIFIER = re.compile(r"|unnamed_0|id|.*_id|index|row|name|date|timestamp|instance(_name)?")
_NOT_TEXT = {".xls", ".xlsx", ".ods", ".parquet", ".feather", ".h5", ".json", ".npz", ".mat"}


class TableWarning(UserWarning):
    """A table was read, with a choice that its owner should know of."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells as they came, indexed by the row numbers or labels that their owner sees."""

    cells: pd.DataFrame
    decimal: str = "."
    path: Path | None = None

    @cached_property
    def has_header(self) -> bool:
        """Whether the columns have names."""
        return any(isinstance(name, str) for name in self.cells.columns)

    @cached_property
    def keys(self) -> list[str]:
        """The column names, in a spelling that ignores case and punctuation."""
        return [_key(name) for name in self.cells.columns]

    def heading(self, position: int) -> str:
        """Name a column, counting from 1 if it has no name."""
        name = str(self.cells.columns[position]) if self.has_header else ""
        return name or str(position + 1)

    def place(self, row: int, position: int) -> str:
        """Name a cell."""
        return f"Row {self.cells.index[row]}, column {self.heading(position)}"

    def find(self, column: Column) -> int:
        """Return the position of a column that the user named."""
        names, width = list(self.cells.columns), self.cells.shape[1]
        if not isinstance(column, str):
            if -width <= column < width:
                return column % width
        elif names.count(column) == 1:
            return names.index(column)
        elif self.keys.count(_key(column)) == 1:
            return self.keys.index(_key(column))
        raise ValueError(f"No single column is {column!r}. {self.describe_columns()}")

    def describe_columns(self) -> str:
        """Tell the user what they can name."""
        width = self.cells.shape[1]
        if not self.has_header:
            return f"There is no header, so give positions, from 0 to {width - 1}."
        return f"The columns are {self._listed(range(width))}."

    def text(self, position: int) -> np.ndarray:
        """Return a column as text, in one spelling of accents and spaces."""
        column = self.cells.iloc[:, position]
        cells = column.astype(object).where(column.notna(), "")
        tidy = (unicodedata.normalize("NFC", str(cell)).replace("\xa0", " ") for cell in cells)
        return np.array([cell.rstrip("\0").strip() for cell in tidy], dtype=object)

    def numbers(self, position: int) -> np.ndarray:
        """Return a column as floats, with NaN for whatever is not a number."""
        column = self.cells.iloc[:, position]
        if is_numeric_dtype(column) and not is_complex_dtype(column):
            return column.to_numpy(dtype=float, na_value=np.nan)
        return to_numbers(np.array(list(map(str, column.tolist())), dtype=object), self.decimal)

    def missing(self, position: int) -> np.ndarray:
        """Tell which cells of a column are empty, or say that they are."""
        return np.array([cell.lower() in MISSING for cell in self.text(position)])

    def features(
        self,
        columns: Sequence[Column] | None,
        taken: Sequence[int] = (),
        allow_missing: bool = False,
    ) -> tuple[np.ndarray, list[int]]:
        """Return the matrix of `columns`, by default all that measure, and their positions."""
        if columns is None:
            free = [
                position
                for position, key in enumerate(self.keys)
                if position not in taken and not _IDENTIFIER.fullmatch(key)
            ]
        else:
            free = [
                self.find(name) for name in ([columns] if isinstance(columns, str) else columns)
            ]
        chosen = {}
        for position in free:
            values = self.numbers(position)
            bad = ~np.isfinite(values)
            if bad.any():
                missing = self.missing(position)
                if columns is None and (bad.all() or (bad & ~missing).sum() > (~bad).sum()):
                    continue  # words, not numbers with a slip
                self._refuse_first(position, bad & ~missing if allow_missing else bad)
            chosen[position] = values
        if not chosen:
            raise ValueError(f"The table has no column of measurements. {self.describe_columns()}")
        return np.column_stack(list(chosen.values())), list(chosen)

    def naming_column(self, positions: Sequence[int]) -> list[int]:
        """List the one of `positions`, if any, that best tells the rows apart."""
        keys = self.keys
        unique = [i for i in positions if len(set(self.text(i))) == len(self.cells)]
        return sorted(unique, key=lambda i: not keys[i].endswith(("name", "id")))[:1]

    def report_unused(self, used: Sequence[int]) -> None:
        """Warn of the columns that played no part."""
        if unused := sorted(set(range(self.cells.shape[1])) - set(used)):
            notify(
                f"Left out as text, identifiers or empty: column {self._listed(unused)}. "
                "Pass columns= to choose the measurements yourself."
            )

    def _refuse_first(self, position: int, bad: np.ndarray) -> None:
        if bad.any():
            row = int(bad.argmax())
            cell = self.text(position)[row]
            fault = f"holds {cell[:40]!r}, which is not a finite number" if cell else "is empty"
            raise ValueError(
                f"{self.place(row, position)} {fault}. "
                "Mend the cell, remove its row, or leave the column out with columns=."
            )

    def _listed(self, positions: Sequence[int]) -> str:
        more = ", ..." if len(positions) > 12 else ""
        return ", ".join(map(self.heading, positions[:12])) + more


def notify(message: str) -> None:
    """Tell the user of a choice that was made for them."""
    warnings.warn(message, TableWarning, stacklevel=3)


def existing_file(source: Any) -> Path | None:
    """Return `source` as the path of a file, or None if it is data in memory."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser().absolute()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path}")
    return path


def read_sheet(
    source: Any,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str = "utf-8-sig",
) -> Sheet:
    """Read a delimited text file, a ``.npy`` file, a data frame or an array."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal is '.' or ',', not {decimal!r}.")
    path = existing_file(source)
    if path is None:
        return Sheet(_in_memory(source), decimal or ".")
    if path.suffix.lower() == ".npy":
        return Sheet(_in_memory(np.load(path)), path=path)
    if path.suffix.lower() in _NOT_TEXT:
        raise ValueError(f"Save {path.name} as CSV, or read it yourself and pass a data frame.")

    cells, sep, notes = read_delimited(path, sep, header, encoding)
    if decimal is None:
        values = cells.to_numpy()
        decimal, doubtful = decimal_mark(values.flat)
        if doubtful and ("," in doubtful or sep == ";"):
            place = Sheet(cells).place(*np.argwhere(values == doubtful)[0])
            raise ValueError(
                f"{place} holds {doubtful!r}, whose mark may set off decimals or thousands. "
                "Name the decimal mark: decimal='.' or decimal=','."
            )
    for note in notes:
        notify(note)
    return Sheet(cells, decimal, path)


def _in_memory(source: Any) -> pd.DataFrame:
    if not isinstance(source, dict) and np.ndim(source) not in (1, 2):
        raise ValueError("A table is a file, a data frame or a 2-D array, with a sample a row.")
    frame = pd.DataFrame(source)
    if frame.empty:
        raise ValueError(f"The table is empty: its shape is {frame.shape}.")
    return frame


def _key(name: Any) -> str:
    words = re.sub(r"(?<=[a-z])(?=I[Dd]$)", "_", unicodedata.normalize("NFKC", str(name)))
    return re.sub(r"[\s_.:-]+", "_", words.strip().lower())
