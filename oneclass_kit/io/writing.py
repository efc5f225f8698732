"""Writing files safely: whole or not at all, and never over one that was not offered.

An export ``NAME`` has its record beside it, in ``NAME.settings.json``, so that the export itself
holds nothing but data.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
Settings = Mapping[str, object]
_KIT = "oneclass-kit"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by looking at a folder
# Starts as a formula does, and is more than a signed number, amount or percentage.
_FORMULA = re.compile(r" *(?![+-][\d.,'’ \xa0\u202f$€£¥₹%]*([eE][+-]?\d+)?\Z)[=+\-@\t\r]")


@contextmanager
def new_file(
    path: PathLike,
    overwrite: bool = False,
    originals: Iterable[Path | None] = (),
    settings: Settings | None = None,
) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder. Give the name of a file.")
    if target.exists():
        if any(kept and kept.exists() and target.samefile(kept) for kept in originals):
            raise FileExistsError(f"{target} is one of your originals. Choose another name.")
        if not overwrite:
            raise FileExistsError(f"{target} exists. Choose another name, or pass overwrite=True.")
    with draft_beside(target) as draft:
        yield draft
        with _recording(target, settings):
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def new_folder(
    path: PathLike,
    overwrite: bool = False,
    originals: Iterable[Path | None] = (),
    settings: Settings | None = None,
) -> Iterator[Path]:
    """Yield a draft folder to fill, which becomes `path` if the block succeeds.

    `overwrite` replaces only a folder that was written with `settings`, and not added to since.
    """
    target = Path(path).expanduser().resolve()
    if target.exists() and any(kept and target in kept.resolve().parents for kept in originals):
        raise FileExistsError(f"{target} is not empty: it holds your originals. Name a new folder.")
    _check_replaceable(target, overwrite)
    with draft_beside(target) as draft, draft_beside(target) as earlier:
        draft.mkdir()
        yield draft
        _check_replaceable(target, overwrite)  # a file may have been added meanwhile
        with _recording(target, settings, draft):
            try:
                if target.exists():
                    shutil.copymode(target, draft)
                    target.rename(earlier)
                draft.rename(target)
            finally:
                if earlier.exists() and not target.exists():
                    earlier.rename(target)


def place_in(folder: Path, name: str, suffix: str = "") -> Path:
    """Return a free path for an image's `name` below `folder`, and make its subfolders."""
    parts = [part for part in PurePosixPath(name.replace("\\", "/")).parts if part.strip("./")]
    wanted = folder.joinpath(*(part.replace(":", "_") for part in parts or ["image"]))
    path = wanted = wanted.with_name(wanted.name + suffix)
    copies = 1
    while path.exists():
        copies += 1
        path = wanted.with_stem(f"{wanted.stem}_{copies}")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_csv(
    table: "pd.DataFrame",
    path: PathLike,
    overwrite: bool = False,
    originals: Iterable[Path | None] = (),
    settings: Settings | None = None,
) -> None:
    """Write a table that spreadsheets open with its accents intact and its text as text."""
    headings = [_as_text(heading) for heading in table.columns]
    table = table.set_axis(range(len(headings)), axis=1)  # headings may repeat
    for position in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        cells = table[position].to_numpy(dtype=object, copy=True)
        cells[:] = [_as_text(cell) for cell in cells]  # `map` would turn 1 beside a gap into 1.0
        table[position] = cells
    with new_file(path, overwrite, originals, settings) as draft:
        table.to_csv(
            draft,
            header=headings,
            index=False,
            encoding="utf-8-sig",
            errors="backslashreplace",
            lineterminator="\r\n",
        )


def _as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


@contextmanager
def draft_beside(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`: on the same disk, a rename is all or nothing."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{target.suffix}")
    try:
        yield draft
    finally:
        if draft.is_dir():
            for file in draft.rglob("*") if os.name == "nt" else ():
                file.chmod(0o700)  # Windows deletes no read-only file
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


@contextmanager
def _recording(
    target: Path, settings: Settings | None, folder: Path | None = None
) -> Iterator[None]:
    """Renew the record beside `target`, with what `folder` holds, if the block succeeds."""
    path, earlier = _record_of(target)
    if settings is None:
        yield
        if earlier:
            path.unlink()
        return
    if path.exists() and not earlier:
        raise FileExistsError(f"{path} is in the way of the settings. Choose another name.")
    record = {_KIT: version(_KIT), "settings": dict(settings)}
    if folder:
        record["sha256"] = _digests(folder)
    with new_file(path, overwrite=True) as draft:
        draft.write_text(json.dumps(record, indent=1, default=_plain), encoding="utf-8")
        yield


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _record_of(target: Path) -> tuple[Path, dict]:
    """Return where the record of `target` belongs, and its content if the kit wrote it."""
    path = target.with_name(f"{target.name}.settings.json")
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return path, {}
    return path, record if isinstance(record, dict) and _KIT in record else {}


def _digests(folder: Path) -> dict[str, str]:
    digests = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and path.name not in _LITTER:
            with path.open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        elif path.is_symlink():
            digests[name] = "link"
    return digests


def _check_replaceable(target: Path, overwrite: bool) -> None:
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    exported = _record_of(target)[1].get("sha256")
    if exported is None or not target.is_dir():
        raise FileExistsError(f"{target} is not empty, and no earlier export. Name a new folder.")
    if not overwrite:
        raise FileExistsError(f"{target} is not empty. Name a new folder, or pass overwrite=True.")
    for name, digest in _digests(target).items():
        is_checkpoint = ".ipynb_checkpoints/" in name and digest in exported.values()
        if exported.get(name) != digest and not is_checkpoint:
            raise FileExistsError(
                f"{target / name} was added or changed since the export. "
                "Move it elsewhere, or name a new folder."
            )
