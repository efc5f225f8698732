"""From a table of bags to its positive instances."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from .. import models
from .._parallel import parallel_map
from ..datasets.bags import BagSet, load_bags
from ..models._bags import check_bags
from .exports import PathLike, write_csv

__all__ = ["Instances", "find_instances"]

_FEWEST_TO_CLASSIFY = 4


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
    model: Any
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


def find_instances(
    bags: Any,
    *,
    scale: bool = True,
    cv: int | None = 5,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Instances:
    """Find the positive instances of bags and, if there are labels, test a classifier of bags.

    Parameters
    ----------
    bags : path, DataFrame, BagSet or list of 2-D arrays
        Without labels, every bag is taken to be positive.
    scale : bool
        Divide each feature by its root mean square, so that its unit does not matter.
    cv : int or None
        Folds for cross-validating `MILClassifier`, or fewer if a class has fewer bags.
        None skips it.
    random_state, n_jobs : int, optional
    **options
        For `OneClassMIL`, such as `rho` and `lam`.

    Returns
    -------
    Instances
    """
    if isinstance(bags, list | tuple | np.ndarray):
        bags = BagSet(check_bags(bags), None, [str(index) for index in range(len(bags))])
    source = load_bags(bags)
    is_positive = np.ones(len(source), bool) if source.labels is None else source.labels == 1
    if is_positive.sum() < 2:
        raise ValueError(f"Too few positive bags: {is_positive.sum()}, and it takes at least 2.")

    # No centring: it would move the instances off a subspace through the origin.
    units = np.sqrt(np.mean(np.vstack(source.bags) ** 2, axis=0)) if scale else 1
    scaled = [bag / np.where(units > 0, units, 1) for bag in source.bags]
    features = [scaled[index] for index in np.flatnonzero(is_positive)]
    model = models.OneClassMIL(random_state=random_state, n_jobs=n_jobs, **options).fit(features)

    scores = model.score_instances(scaled)
    positive = [np.zeros(len(bag), dtype=bool) for bag in scaled]
    for fitted, index in enumerate(np.flatnonzero(is_positive)):
        positive[index], scores[index] = model.labels_[fitted], -model.errors_[fitted]
    predicted = None
    if cv and not is_positive.all():
        predicted = _held_out_classes(
            source.bags, is_positive.astype(int), cv, random_state, n_jobs
        )
    return Instances(source, positive, scores, model, features, predicted)


def _held_out_classes(
    bags: list[np.ndarray], labels: np.ndarray, cv: int, seed: int | None, n_jobs: int | None
) -> np.ndarray | None:
    fewest = int(np.bincount(labels).min())
    if fewest < _FEWEST_TO_CLASSIFY:
        message = f"No classifier was tested: it takes {_FEWEST_TO_CLASSIFY} bags of each class."
        warnings.warn(message, stacklevel=3)
        return None
    folds = StratifiedKFold(min(cv, fewest), shuffle=True, random_state=seed)

    def predict(split: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        train, test = ([bags[index] for index in part] for part in split)
        classifier = models.MILClassifier(random_state=seed)
        return classifier.fit(train, labels[split[0]]).predict(test)

    splits = list(folds.split(labels, labels))
    predicted = np.empty_like(labels)
    tested = np.concatenate([test for _, test in splits])
    predicted[tested] = np.concatenate(parallel_map(predict, splits, n_jobs, "Folds"))
    return predicted
