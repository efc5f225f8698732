"""Bags of instances, from the files that people keep them in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from .bag_columns import filled_text, find_roles, read_labels, role_columns
from .sheet import Cells, Column, Sheet, existing_file, read_sheet


@dataclass(frozen=True, eq=False, repr=False)
class BagSet:
    """What `load_bags` returns: bags in order of first appearance.

    Attributes
    ----------
    bags : list of ndarray of shape (n_instances, n_features)
    labels : ndarray of 0 and 1, or None
        One for each bag.
    names : list of str
    rows : list of ndarray, or None
        Where each instance came from: its row number in the file, or its data frame label.
    path : Path or None
    """

    bags: list[np.ndarray]
    labels: np.ndarray | None
    names: list[str]
    rows: list[np.ndarray] | None = None
    path: Path | None = None

    def __len__(self) -> int:
        return len(self.bags)

    def __repr__(self) -> str:
        labels = "no labels" if self.labels is None else f"{self.labels.sum()} positive"
        return (
            f"BagSet({len(self)} bags, {labels}, {sum(map(len, self.bags))} instances "
            f"of {self.bags[0].shape[1]} features)"
        )


def load_bags(
    source: Cells | BagSet,
    *,
    bag: Column | None = None,
    label: Column | Literal[False] | None = None,
    columns: Sequence[Column] | None = None,
    positive: Any = None,
    instance_labels: bool = False,
    **reading: Any,
) -> BagSet:
    """Read bags from a table with an instance in each row. A bag's rows need not be adjacent.

    Parameters
    ----------
    source : path, DataFrame or BagSet
        Delimited text, with a header or as ``label, bag, features``; UCI's Musk layout; flat or
        relational ARFF; or ``.mat`` with ``features``, ``bag_ids`` and ``labels``, or from PRTools.
    bag, label : str or int, optional
        Their columns, by name or by position from 0. Usual headings are recognised, and a table
        that leaves doubt asks for them. ``label=False`` says that there are no labels.
    columns : list of str or int, optional
        The features. By default, every other column of numbers but identifiers.
    positive : optional
        The label of the positive class. Not needed for 0/1, ±1 and words such as yes/no.
    instance_labels : bool
        Labels may differ within a bag, which is positive if any row is. Always so in ``.mat``.
    **reading
        `sep`, `decimal`, `header` and `encoding`, as for `load_table`.

    Returns
    -------
    BagSet
    """
    if isinstance(source, BagSet):
        return source
    sheet = _read(source, reading)
    suffix = sheet.path.suffix.lower() if sheet.path else ""
    if suffix == ".arff" and bag is None and sheet.cells.dtypes.iloc[0].kind != "f":
        bag = 0  # Weka's convention
    bag_at, label_at = find_roles(sheet, bag, label)
    roles = [bag_at] if label_at is None else [bag_at, label_at]
    data, chosen = sheet.features(columns, taken=roles + role_columns(sheet))
    if columns is None:
        others = set(range(sheet.cells.shape[1])) - {*chosen, *roles}
        sheet.report_unused(chosen + roles + sheet.naming_column(sorted(others)))

    codes, names = pd.factorize(filled_text(sheet, bag_at))
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    labels = None
    if label_at is not None:
        of_rows = read_labels(sheet, label_at, positive)
        labels = np.array([of_rows[rows].max() for rows in members])
        differs = of_rows != of_rows[[rows[0] for rows in members]][codes]
        if differs.any() and not instance_labels and suffix != ".mat":
            row = int(differs.argmax())
            raise ValueError(
                f"{sheet.place(row, label_at)} gives the bag {names[codes[row]]!r} a second "
                "label. Mend it or, if rows have labels of their own, pass instance_labels=True."
            )
    row_names = sheet.cells.index.to_numpy()
    bags, origins = [data[rows] for rows in members], [row_names[rows] for rows in members]
    return BagSet(bags, labels, list(names), origins, sheet.path)


def _read(source: Any, reading: dict[str, Any]) -> Sheet:
    path = existing_file(source)
    if path and path.suffix.lower() in (".mat", ".arff"):
        from .bag_formats import read_arff, read_matlab  # SciPy's readers are slow to import

        reader = read_matlab if path.suffix.lower() == ".mat" else read_arff
        return Sheet(reader(path, **reading), path=path)
    if isinstance(source, pd.DataFrame) and any(source.index.names):
        source = source.reset_index(allow_duplicates=True)  # the bag may be in the index
    return read_sheet(source, **reading)
