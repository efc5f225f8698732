"""The outlying rows of a plain table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..io.tables import Table
from ..io.writing import PathLike, write_csv
from ..models.svdd import SVDD

_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Outliers:
    """What `find_outliers` returns. In a notebook it shows the ten least typical rows.

    Attributes
    ----------
    source : Table
    features : ndarray of shape (n_rows, n_columns)
        The measurements as the model saw them.
    model : SVDD
    """

    source: Table
    features: np.ndarray
    model: SVDD

    @property
    def names(self) -> list[str]:
        """The name of each row."""
        return self.source.names

    @property
    def scores(self) -> np.ndarray:
        """Each row's score, in the table's order: larger is more typical, negative is outside."""
        return self.model.training_scores_ - self.model.offset_

    @property
    def is_outlier(self) -> np.ndarray:
        """Whether each row lies outside the sphere."""
        return self.scores < 0

    @property
    def order(self) -> np.ndarray:
        """The rows' positions, least typical first.

        A kernel sees all remote rows as equally far, and so does the sphere those on its surface;
        among such ties the most extreme measurement decides.
        """
        on_surface = (self.model.alpha_ > 0) & ~self.is_outlier
        scores = np.where(on_surface, 0, self.scores).round(9)
        return np.lexsort((-np.abs(self._deviations).max(axis=1), scores))

    @property
    def outliers(self) -> pd.DataFrame:
        """The rows of `table` that lie outside."""
        return self.table()[self.is_outlier[self.order]]

    @property
    def params(self) -> dict[str, Any]:
        """The arguments of `find_outliers` that were used."""
        return {"nu": self.model.nu, "sigma2": self.model.sigma2_}

    def table(self) -> pd.DataFrame:
        """Return ``row score outlier most_unusual`` and the table's columns, least typical first.

        ``most_unusual`` names the row's column that is farthest from its median. Where the table
        has a column of one of these names already, ours gets the prefix ``svdd_``.
        """
        most_unusual = np.array(self.source.columns)[np.abs(self._deviations).argmax(axis=1)]
        added = {
            "row": self.source.frame.index.to_flat_index(),
            "score": self.scores,
            "outlier": self.is_outlier,
            "most_unusual": most_unusual,
        }
        table = self.source.frame.reset_index(drop=True)
        for position, (name, values) in enumerate(added.items()):
            while name in table.columns:
                name = f"svdd_{name}"
            table.insert(position, name, values)
        return table.iloc[self.order]

    def to_csv(self, path: PathLike, overwrite: bool = False) -> None:
        """Write `table` as CSV."""
        write_csv(self.table(), path, overwrite, [self.source.path])

    @property
    def _deviations(self) -> np.ndarray:
        return self.features - np.median(self.features, axis=0)

    def __repr__(self) -> str:
        return f"Outliers({len(self.source)} rows)"

    def _repr_html_(self) -> str:
        summary = (
            f"{self.is_outlier.sum()} of {len(self.source)} rows lie outside, at "
            f"ν = {self.model.nu:.3g} and σ² = {self.model.sigma2_:.3g}. The least typical:"
        )
        shown = self.table().head(_ROWS_SHOWN)
        rows = shown.to_html(index=False, max_cols=16, float_format="{:.4g}".format, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{summary}</p>{rows}</div>'
