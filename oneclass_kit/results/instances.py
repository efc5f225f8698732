"""The positive instances of bags."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..io.bags import BagSet
from ..io.writing import PathLike, write_csv
from ..models.one_class_mil import OneClassMIL


@dataclass(frozen=True, eq=False, repr=False)
class Instances:
    """What `find_instances` returns.

    Attributes
    ----------
    source : BagSet
    positive : list of boolean arrays
        For each bag, its positive instances. A negative bag has none.
    scores : list of arrays
        Larger is more like the positive instances.
    model : OneClassMIL
    features : list of arrays
        The positive bags as `model` saw them, to give to ``MILPanel``.
    predicted : ndarray or None
        Each bag's class, from a classifier that was fitted without it.
    """

    source: BagSet
    positive: list[np.ndarray]
    scores: list[np.ndarray]
    model: OneClassMIL
    features: list[np.ndarray]
    predicted: np.ndarray | None

    @property
    def accuracy(self) -> float | None:
        """The share of bags that cross-validation classified rightly, if it ran."""
        if self.predicted is None:
            return None
        return float(np.mean(self.predicted == self.source.labels))

    def table(self) -> pd.DataFrame:
        """Return a row for each instance, with its bag, its place and the verdicts."""
        sizes = [len(marks) for marks in self.positive]
        columns: dict[str, Any] = {"bag": np.repeat(self.source.names, sizes)}
        columns["instance"] = np.concatenate([np.arange(size) for size in sizes])
        if self.source.rows is not None:
            columns["row"] = np.concatenate(self.source.rows)
        columns.update(score=np.concatenate(self.scores), positive=np.concatenate(self.positive))
        for name, values in {"bag_label": self.source.labels, "predicted": self.predicted}.items():
            if values is not None:
                columns[name] = np.repeat(values, sizes)
        return pd.DataFrame(columns)

    def to_csv(self, path: PathLike, overwrite: bool = False) -> None:
        """Write `table` as CSV."""
        write_csv(self.table(), path, overwrite, [self.source.path])

    def __repr__(self) -> str:
        count = sum(marks.sum() for marks in self.positive)
        return f"Instances({count} positive, in {len(self.features)} of {len(self.source)} bags)"
