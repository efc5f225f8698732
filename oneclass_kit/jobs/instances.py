"""From a table of bags to its positive instances."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold

from .._checks import Seed, as_seed
from .._parallel import parallel_map
from ..io.bags import BagSet, load_bags
from ..io.sheet import Cells
from ..models.bags import check_bags
from ..models.mil_classifier import MILClassifier
from ..models.one_class_mil import OneClassMIL
from ..results.instances import Instances

_FEWEST_TO_CLASSIFY = 4


def find_instances(
    bags: Cells | BagSet | Sequence[ArrayLike],
    *,
    rho: int = 1,
    lam: float | None = None,
    subspace: str = "rpca",
    n_init: int = 5,
    max_iter: int = 30,
    max_rank: int | None = None,
    n_folds: int = 4,
    scale: bool = True,
    cv: int | None = 5,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Instances:
    """Find the positive instances of bags and, if there are labels, test a classifier of bags.

    Parameters
    ----------
    bags : path, DataFrame, BagSet or list of 2-D arrays
        Without labels, every bag is taken to be positive.
    rho, lam, subspace, n_init, max_iter, max_rank, n_folds
        As for `OneClassMIL`.
    scale : bool
        Divide each feature by its root mean square, so that its unit does not matter.
    cv : int or None
        Folds for cross-validating `MILClassifier`, or fewer if a class has fewer bags.
        None skips it.
    random_state : int, Generator, RandomState or None
    n_jobs : int, optional

    Returns
    -------
    Instances
    """
    if isinstance(bags, list | tuple | np.ndarray):
        bags = BagSet(check_bags(bags), None, [str(index) for index in range(len(bags))])
    source, seed = load_bags(bags), as_seed(random_state)
    is_positive = np.ones(len(source), bool) if source.labels is None else source.labels == 1
    if is_positive.sum() < 2:
        raise ValueError(f"Too few positive bags: {is_positive.sum()}, and it takes at least 2.")

    # No centring: it would move the instances off a subspace through the origin.
    units = np.sqrt(np.mean(np.vstack(source.bags) ** 2, axis=0)) if scale else 1
    scaled = [bag / np.where(units > 0, units, 1) for bag in source.bags]
    features = [scaled[index] for index in np.flatnonzero(is_positive)]
    model = OneClassMIL(rho, lam, subspace, n_init, max_iter, seed, n_jobs, max_rank, n_folds)
    model.fit(features)

    scores = model.score_instances(scaled)
    positive = [np.zeros(len(bag), dtype=bool) for bag in scaled]
    for fitted, index in enumerate(np.flatnonzero(is_positive)):
        positive[index], scores[index] = model.labels_[fitted], -model.errors_[fitted]
    predicted = None
    if cv and not is_positive.all():
        predicted = _held_out_classes(source.bags, is_positive.astype(int), cv, seed, n_jobs)
    return Instances(source, positive, scores, model, features, predicted)


def _held_out_classes(
    bags: list[np.ndarray], labels: np.ndarray, cv: int, seed: int, n_jobs: int | None
) -> np.ndarray | None:
    fewest = int(np.bincount(labels).min())
    if fewest < _FEWEST_TO_CLASSIFY:
        message = f"No classifier was tested: it takes {_FEWEST_TO_CLASSIFY} bags of each class."
        warnings.warn(message, stacklevel=3)
        return None
    folds = StratifiedKFold(min(cv, fewest), shuffle=True, random_state=seed)

    def predict(split: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        train, test = ([bags[index] for index in part] for part in split)
        classifier = MILClassifier(random_state=seed)
        return classifier.fit(train, labels[split[0]]).predict(test)

    splits = list(folds.split(labels, labels))
    predicted = np.empty_like(labels)
    tested = np.concatenate([test for _, test in splits])
    predicted[tested] = np.concatenate(parallel_map(predict, splits, n_jobs, "Folds"))
    return predicted
