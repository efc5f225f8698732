"""From a plain table to its outlying rows."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..io.sheet import Cells, Column
from ..io.tables import Table, load_table
from ..models.scaling import robust_scale
from ..models.svdd import SVDD
from ..models.svdd_input import check_sphere_options
from ..results.outliers import Outliers
from ..solvers.kernels import Distances

_MIN_ROWS = 3


def find_outliers(
    table: Cells | Table,
    nu: float = 0.05,
    sigma2: float | None = None,
    *,
    scale: bool = True,
    columns: Sequence[Column] | None = None,
    allow_missing: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str = "utf-8-sig",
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
    columns, allow_missing, sep, decimal, header, encoding
        As for `load_table`. With ``allow_missing=True`` an empty cell
        counts as its column's median.

    Returns
    -------
    Outliers
    """
    source = load_table(
        table,
        columns=columns,
        allow_missing=allow_missing,
        sep=sep,
        decimal=decimal,
        header=header,
        encoding=encoding,
    )
    if len(source) < _MIN_ROWS:
        raise ValueError(f"Finding outliers needs {_MIN_ROWS} rows or more, not {len(source)}.")
    features = robust_scale(source.data) if scale else _filled(source.data)
    model = SVDD(nu, sigma2=sigma2, tol=1e-5)
    check_sphere_options(nu, "rbf", sigma2)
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
