"""Writing files safely: whole or not at all, and never over one that was not offered."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def new_file(
    path: PathLike, overwrite: bool = False, originals: Iterable[Path | None] = ()
) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block succeeds."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder. Give the name of a file.")
    if target.exists():
        if any(kept and kept.exists() and target.samefile(kept) for kept in originals):
            raise FileExistsError(f"{target} is one of your originals. Choose another name.")
        if not overwrite:
            raise FileExistsError(f"{target} exists. Choose another name, or pass overwrite=True.")
    with _draft_of(target) as draft:
        yield draft
        draft.replace(target)


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Yield a draft folder to fill, which becomes `path` if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(f"{target} exists and is not empty. Name a new folder.")
    with _draft_of(target) as draft:
        draft.mkdir()
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)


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
) -> None:
    """Write a table that spreadsheets open with its accents intact and its text as text."""
    table = table.rename(columns=_as_text)
    words = table.select_dtypes(exclude=["number", "bool"]).columns
    table[words] = table[words].map(_as_text)
    with new_file(path, overwrite, originals) as draft:
        table.to_csv(
            draft,
            index=False,
            encoding="utf-8-sig",
            errors="backslashreplace",
            lineterminator="\r\n",
        )


def _as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`: on the same disk, a rename is all or nothing."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = tempfile.mkdtemp(prefix=".draft-", dir=target.parent)
    try:
        yield Path(scratch, target.name)
    finally:
        shutil.rmtree(scratch)
