"""Saving a fitted ranker or discovery as arrays and JSON, in a zip file with no pickle."""

import dataclasses
import importlib
import json
import os
import pkgutil
import zipfile
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import models, vision
from .results.discovery import Discovery, DiscoveryRound
from .results.exports import PathLike, new_file
from .results.ranking import Ranking

FORMAT = "oneclass-kit"
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2_000_000_000
_MANIFEST = "manifest.json"


def save(model: Any, path: PathLike, overwrite: bool = False) -> None:
    """Keep a fitted model in one file, which holds no image and no code.

    Parameters
    ----------
    model : ImageRanker, Ranking or Discovery
        Of a `Ranking`, its ranker is saved, with its threshold.
    path : path
        Used as given; ``.ock`` is the usual ending.
    overwrite : bool
    """
    originals = model.images.paths if getattr(model, "images", None) else []
    if isinstance(model, Ranking) and model.model is not None:
        threshold, model = model.threshold, copy(model.model)
        model.threshold_ = threshold
    if isinstance(model, Discovery):
        model = dataclasses.replace(model, images=None)
    elif isinstance(model, vision.ImageRanker):
        check_is_fitted(model)
    else:
        raise TypeError(f"Only an ImageRanker or a Discovery is saved, not {type(model).__name__}.")

    arrays: list[np.ndarray] = []
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "model": _encode(model, arrays)}
    with (
        new_file(path, overwrite, originals) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load(path: PathLike) -> Any:
    """Open a file that `save` wrote. Nothing in the file is run.

    Parameters
    ----------
    path : path

    Returns
    -------
    ImageRanker or Discovery
    """
    with Path(path).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_model(archive)
        except Exception as error:  # a damaged file can fail at any step
            raise ValueError(
                f"Cannot load {os.fspath(path)} as a model saved by ok.save: {error}"
            ) from error


def _read_model(archive: zipfile.ZipFile) -> Any:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes.")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest.get("format") != FORMAT:
        raise ValueError("another program wrote it.")
    if manifest["version"] != FORMAT_VERSION:
        raise ValueError(
            f"it has format version {manifest['version']}, and this kit reads version "
            f"{FORMAT_VERSION}. Upgrade oneclass-kit."
        )
    model = _decode(manifest["model"], archive)
    if not isinstance(model, Discovery | vision.ImageRanker):
        raise ValueError("it holds neither a ranker nor a discovery.")
    return model


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """Describe `value` in JSON, and move its arrays to `arrays`."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    name = type(value).__name__
    if _records().get(name) is type(value):
        fields = vars(value)
        if dataclasses.is_dataclass(value):  # without what its cached properties have added
            fields = {f.name: fields[f.name] for f in dataclasses.fields(value) if f.init}
        return {"record": name, "fields": _encode(fields, arrays)}
    raise TypeError(
        f"The model holds a {name}, and a saved file holds only arrays and plain values. "
        "Fit it with built-in features, and with a number as random_state."
    )


def _decode(node: Any, archive: zipfile.ZipFile) -> Any:
    match node:
        case list():
            return [_decode(item, archive) for item in node]
        case {"array": int(number)}:
            with archive.open(f"{number}.npy") as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"dict": items}:
            return {key: _decode(item, archive) for key, item in items.items()}
        case {"record": name, "fields": fields} if name in _records():
            return _build(_records()[name], _decode(fields, archive))
        case dict():
            raise ValueError(f"it holds an unknown part, {node.get('record', list(node))}.")
    return node


def _build(record: type, fields: dict[str, Any]) -> Any:
    if dataclasses.is_dataclass(record):
        return record(**fields)
    estimator = record()
    vars(estimator).update(fields)
    return estimator


@cache
def _records() -> dict[str, type]:
    """The only classes that a file may name: the kit's own dataclasses and estimators."""
    classes: list[type] = [Discovery, DiscoveryRound]
    for package in (models, vision):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            classes += [
                member
                for member in vars(importlib.import_module(found.name)).values()
                if isinstance(member, type)
                and member.__module__ == found.name
                and (dataclasses.is_dataclass(member) or issubclass(member, BaseEstimator))
            ]
    return {record.__name__: record for record in classes}
