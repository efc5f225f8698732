"""Checking, pooling and scaling lists of bags."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .._checks import as_matrix


def check_bag(bag: ArrayLike, name: str, n_features: int | None = None) -> np.ndarray:
    """Return `bag` as a finite matrix. Large bags of image windows stay in single precision."""
    bag = as_matrix(bag, name, keep_float32=True)
    if n_features not in (None, bag.shape[1]):
        raise ValueError(
            f"{name} has {bag.shape[1]} features where {n_features} are expected. "
            "Describe every instance with the same features."
        )
    return bag


def check_bags(bags: Iterable[ArrayLike], n_features: int | None = None) -> list[np.ndarray]:
    """Return `bags` as a list of finite 2-D float arrays of one width."""
    checked = []
    for index, bag in enumerate(getattr(bags, "bags", bags)):
        checked.append(check_bag(bag, f"Bag {index}", n_features))
        n_features = checked[0].shape[1]
    if not checked:
        raise ValueError("There are no bags. Pass a list of 2-D arrays, one instance a row.")
    return checked


def check_bag_labels(y: ArrayLike, n_bags: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the two classes in `y`, sorted, and which bags are of the second, positive one."""
    y = np.asarray(y)
    if y.shape != (n_bags,):
        raise ValueError(f"y has shape {y.shape} for {n_bags} bags. Give one label a bag.")
    if y.dtype.kind == "f" and np.isnan(y).any():
        raise ValueError(f"Bag {np.isnan(y).argmax()} has no label. Label it or remove it.")
    classes = np.unique(y)
    if len(classes) != 2:
        raise ValueError(
            f"y must hold two classes, but it holds {len(classes)}. Use OneClassMIL for "
            "positive bags alone, and OneVsRestClassifier for more than two classes."
        )
    return classes, y == classes[1]


def split_like(values: np.ndarray, bags: list[np.ndarray]) -> list[np.ndarray]:
    """Cut one value an instance back into one array a bag."""
    return np.split(values, np.cumsum([len(bag) for bag in bags[:-1]], dtype=int))


def pool(reduce: np.ufunc, values: np.ndarray, sizes: ArrayLike) -> np.ndarray:
    """Reduce the rows of each bag to one, where `values` stacks bags of the given sizes."""
    return reduce.reduceat(values, np.cumsum(sizes) - sizes)


def clipped(standardised: np.ndarray) -> np.ndarray:
    """Cut values off at three deviations, or one rare feature would swamp every distance."""
    return standardised.clip(-3, 3)


class BagScaler:
    """Standardises features as in the training bags, and drops those that are constant there.

    Every bag has the same weight, so that one very large bag does not set the scale.
    """

    def __init__(self, bags: list[np.ndarray]) -> None:
        instances = np.concatenate(bags, dtype=float)
        self.varies = np.ptp(instances, axis=0) > 0
        if not self.varies.any():
            raise ValueError("All instances are identical. Give features that tell them apart.")
        sizes = np.array([len(bag) for bag in bags])
        self.weights = np.repeat(1 / sizes / len(bags), sizes)
        instances = instances[:, self.varies]
        self.mean = self.weights @ instances
        self.deviation = np.sqrt(self.weights @ (instances - self.mean) ** 2)

    def stack(self, bags: list[np.ndarray]) -> np.ndarray:
        """Return the standardised instances of all the bags, as one array."""
        return (np.concatenate(bags)[:, self.varies] - self.mean) / self.deviation

    def __call__(self, bags: list[np.ndarray]) -> list[np.ndarray]:
        return split_like(self.stack(bags), bags)
