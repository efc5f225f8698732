"""A plain table of measurements."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .sheet import Cells, Column, read_sheet


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """What `load_table` returns.

    Attributes
    ----------
    data : ndarray of shape (n_rows, n_columns)
        The measurements.
    columns : list of str
        Their headings.
    names : list of str
        For each row, its entry in another column whose entries all differ. Failing that,
        its row number in the file or its label in the data frame.
    frame : DataFrame
        Every column, the measurements as numbers and the others as they came.
    path : Path or None
    positions : list of int
        Where the measurements are in `frame`.
    """

    data: np.ndarray
    columns: list[str]
    names: list[str]
    frame: pd.DataFrame
    path: Path | None = None
    positions: Sequence[int] = ()

    def with_data(self, data: np.ndarray) -> pd.DataFrame:
        """Return `frame` with other numbers in place of the measurements."""
        frame = self.frame.copy()
        frame.iloc[:, list(self.positions)] = data
        return frame

    def __len__(self) -> int:
        return len(self.data)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.data, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows, {len(self.columns)} columns of measurements)"


def load_table(
    source: Cells | Table,
    *,
    columns: Sequence[Column] | None = None,
    allow_missing: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """Read a table with a sample in each row.

    Parameters
    ----------
    source : path, DataFrame, 2-D array or Table
        The file is delimited text or ``.npy``.
    columns : list of str or int, optional
        The measurements, by name or by position from 0. By default, every column of numbers
        but identifiers such as ``id``. A warning lists the columns that go unused.
    allow_missing : bool
        Read an empty cell or ``NA`` as NaN. Otherwise it is an error that names the cell.
    sep, decimal, header, encoding
        For text files: `sep`, `decimal` and `header` (its row number, or 0 for none), which
        are found from the file if not given, and `encoding`, by default UTF-8.

    Returns
    -------
    Table
    """
    if isinstance(source, Table):
        return source
    sheet = read_sheet(source, sep, decimal, header, encoding)
    data, chosen = sheet.features(columns, allow_missing=allow_missing)
    width = sheet.cells.shape[1]
    others = sorted(set(range(width)) - set(chosen))
    naming = sheet.naming_column(others)
    if columns is None:
        sheet.report_unused(chosen + naming)

    contents = {position: sheet.cells.iloc[:, position].array for position in others}
    contents.update(zip(chosen, data.T, strict=True))
    frame = pd.DataFrame(dict(sorted(contents.items())), index=sheet.cells.index)
    frame.columns = [sheet.heading(position) for position in range(width)]
    names = sheet.text(naming[0]) if naming else sheet.cells.index
    return Table(
        data, list(frame.columns[chosen]), list(map(str, names)), frame, sheet.path, chosen
    )
