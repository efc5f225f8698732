"""Building the protocols' tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def table(rows: Mapping[Any, Mapping[str, Any]], *title: str) -> pd.DataFrame:
    """Make a data frame from each row's cells by column. `title` heads the rows' names."""
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows))).rename_axis(list(title))
