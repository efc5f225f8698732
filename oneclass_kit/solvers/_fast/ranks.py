"""The places of many values in sorted columns."""

import numpy as np

from ..._jit import jit


@jit
def double_ranks(sorted_columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Count the entries of ``sorted_columns[j]`` under ``values[j, i]``, plus those not over it.

    The bisections advance together and without branches, so the processor overlaps them.
    """
    out = np.empty(values.shape)
    under, not_over = np.empty(values.shape[1], np.uint64), np.empty(values.shape[1], np.uint64)
    for j in range(len(values)):
        column, row, left = sorted_columns[j], values[j], sorted_columns.shape[1]
        under[:], not_over[:] = 0, 0
        while left:
            probes, half = column[(left - 1) // 2 :], np.uint64((left + 1) // 2)
            left //= 2
            for i in range(len(row)):
                under[i] += half * (probes[under[i]] < row[i])
                not_over[i] += half * (probes[not_over[i]] <= row[i])
        for i in range(len(row)):
            out[j, i] = under[i] + not_over[i]
    return out
