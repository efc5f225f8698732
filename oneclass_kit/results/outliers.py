"""The outlying rows of a plain table."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..datasets.tables import Table, load_table
from ..models.svdd import SVDD
from ..solvers.kernels import Distances
from .exports import PathLike, write_csv

__all__ = ["Outliers", "find_outliers", "robust_scale"]

_MIN_ROWS = 3
_ROWS_SHOWN = 10
_NORMAL_IQR = 1.349


def robust_scale(data: np.ndarray) -> np.ndarray:
    """Put columns in a common unit: distance from the median, in robust standard deviations.

    The unit comes from the interquartile range, which an outlier cannot inflate to hide itself.
    A column that is mostly one value has none, and uses its standard deviation.

    Parameters
    ----------
    data : ndarray of shape (n_rows, n_columns)
        NaN counts as the column's median.

    Returns
    -------
    ndarray of the same shape
    """
    data = np.where(np.isnan(data).all(axis=0), 0.0, data)
    low, median, high = np.nanpercentile(data, [25, 50, 75], axis=0)
    deviations = np.where(np.isnan(data), 0.0, data - median)
    unit = np.where(high > low, (high - low) / _NORMAL_IQR, deviations.std(axis=0))
    varies = unit > 1e-12 * np.abs(median)  # by more than rounding
    return np.divide(deviations, unit, out=np.zeros_like(deviations), where=varies)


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


def find_outliers(
    table: Any,
    nu: float = 0.05,
    sigma2: float | None = None,
    *,
    scale: bool = True,
    **reading: Any,
) -> Outliers:
    """Find the rows of a table that lie outside an SVDD sphere around the rest.

    Parameters
    ----------
    table : path, DataFrame, 2-D array or Table
    nu : float in (0, 1]
        The largest share of rows to flag. A clean table has its most remote rows flagged too.
    sigma2 : float, optional
        The RBF kernel's width, in scaled units. By default the median squared distance, widened
        up to 8 times when ν allows fewer than 25 rows outside.
    scale : bool
        Put the columns in a common unit with `robust_scale`. Turn it off if they share one.
    **reading
        For `load_table`: `columns`, `sep` and so on. With ``allow_missing=True`` an empty cell
        counts as its column's median.

    Returns
    -------
    Outliers
    """
    source = load_table(table, **reading)
    if len(source) < _MIN_ROWS:
        raise ValueError(f"Finding outliers needs {_MIN_ROWS} rows or more, not {len(source)}.")
    features = robust_scale(source.data) if scale else _filled(source.data)
    model = SVDD(nu, sigma2=sigma2, tol=1e-5)
    model._check_parameters()
    if sigma2 is None:
        # With few rows allowed outside, a narrow kernel gives a remote row an island of its own.
        widening = float(np.clip(25 / (nu * len(source)), 1, 8))
        model.set_params(sigma2=widening * Distances(features, "rbf").typical)
    model.fit(features)
    if nu * len(source) < 3:
        warnings.warn(
            f"With ν = {nu:g} and {len(source)} rows, the sphere stretches to reach even a remote "
            f"row. Read the ranking, or raise nu to {min(1, 3 / len(source)):.2g} or more.",
            stacklevel=2,
        )
    return Outliers(source, features, model)


def _filled(data: np.ndarray) -> np.ndarray:
    """Replace NaN by its column's median, or by 0 in an empty column."""
    return pd.DataFrame(data).fillna(pd.DataFrame(data).median()).fillna(0.0).to_numpy()
