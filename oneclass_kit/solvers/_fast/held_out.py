"""Scoring each bag's instances along a direction to which their own bag did not contribute."""

import numpy as np

from ..._jit import jit


@jit
def held_out_products(
    table: np.ndarray, weights: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return ``weights @ table``, and each row's product with the part of it from other bags.

    Bag k has the rows from ``bounds[k]`` to ``bounds[k + 1]``.
    """
    direction, products = weights @ table, np.empty(len(table))
    others = np.empty_like(direction)
    for bag in range(len(bounds) - 1):
        for j in range(len(others)):
            others[j] = direction[j]
        for i in range(bounds[bag], bounds[bag + 1]):
            for j in range(len(others)):
                others[j] -= weights[i] * table[i, j]
        for i in range(bounds[bag], bounds[bag + 1]):
            total = 0.0
            for j in range(len(others)):
                total += others[j] * table[i, j]
            products[i] = total
    return direction, products
