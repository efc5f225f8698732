"""Copying the lessons out of the kit, for a learner or for a class."""

import hashlib
import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .._paths import shipped
from ..io.writing import new_file

# Remembers the cells as they were copied, to tell a learner's edits from a newer release.
_RECORD = ".oneclass-kit.json"
_LESSON_NAME = "[0-9][0-9]_*.ipynb"


def lesson_paths() -> list[Path]:
    """Return the notebooks that come with the kit, in the order of the course."""
    return sorted(shipped("notebooks").glob(_LESSON_NAME))


def published_lessons() -> dict[str, NotebookNode]:
    """Read the lessons by file name, without anything that was typed or run in the originals.

    In a clone, they are those of the last commit. Without git, a notebook that an editor has
    saved is refused, since nothing can tell what it was before.
    """
    folder = shipped("notebooks")
    present = {path.name: path.read_bytes() for path in lesson_paths()}
    committed = _committed(folder)
    lessons = {
        name: nbformat.reads(text.decode(), as_version=4)
        for name, text in (committed or present).items()
    }
    if committed:
        if changed := ", ".join(name for name in present if present[name] != committed.get(name)):
            print(f"Left out your uncommitted changes to {changed}.", file=sys.stderr)
        return lessons
    for name, lesson in lessons.items():
        # Editors record the kernel's version when they save. `make outputs` takes it out.
        if "version" in lesson.metadata.get("language_info", {}):
            raise ValueError(
                f"{folder / name} was saved from a notebook editor, and may hold your answers or "
                "pictures. Move it to your own folder, and unpack or install the kit again. "
                "If your changes are meant for others, run `make outputs` on it."
            )
    return lessons


def _committed(folder: Path) -> dict[str, bytes]:
    """Return the lessons in git's last commit, or none if `folder` is not in a clone."""
    if (folder.parent / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "archive", "--format=zip", "-0", "HEAD", "."]
            packed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                names = (name for name in sorted(archive.namelist()) if "/" not in name)
                return {n: archive.read(n) for n in names if fnmatch(n, _LESSON_NAME)}
    return {}


def cell_tags(cell: NotebookNode) -> list[str]:
    """Return the tags of a cell, such as "solution"."""
    return cell.metadata.get("tags", [])


def copy_lessons(folder: str | Path, student: bool = False) -> dict[str, str]:
    """Copy the lessons into `folder`, but never over a notebook whose cells were edited.

    In a clone, the lessons are those of the last commit, so nothing typed or run since is copied.

    Parameters
    ----------
    folder : str or Path
        Created if need be.
    student : bool
        Leave out the solutions and the outputs. Hints stay. A student copy remains one.

    Returns
    -------
    dict
        For each file name: "copied", "unchanged", "updated" (it was an unedited copy of another
        edition) or "kept" (it was edited).
    """
    folder = Path(folder).expanduser()
    if folder.resolve() == shipped("notebooks").resolve():
        if student:
            raise ValueError(f"{folder} holds the originals. Name another folder for the copy.")
        return {path.name: "unchanged" for path in lesson_paths()}
    lessons = published_lessons()
    folder.mkdir(parents=True, exist_ok=True)
    record_path = folder / _RECORD
    record = json.loads(record_path.read_bytes()) if record_path.exists() else {}
    student = student or any(copied["student"] for copied in record.values())
    report = {}
    for name, notebook in lessons.items():
        target = folder / name
        if student:
            _remove_answers(notebook)
        fresh = {"cells": _fingerprint(notebook), "student": student}
        state = report[name] = _state(target, fresh, record.get(name, fresh))
        if state in ("copied", "updated"):
            _write_whole(target, nbformat.writes(notebook) + "\n")
        if state != "kept":
            record[name] = fresh
    _write_whole(record_path, json.dumps(record, indent=1))
    return report


def _state(target: Path, fresh: dict, recorded: dict) -> str:
    if not target.exists():
        return "copied"
    try:
        present = _fingerprint(nbformat.read(target, as_version=4))
    except (ValueError, AttributeError, nbformat.ValidationError):  # damaged, but theirs
        return "kept"
    if present == recorded["cells"] and recorded != fresh:
        return "updated"
    return "unchanged" if present == fresh["cells"] else "kept"


def _fingerprint(notebook: NotebookNode) -> str:
    """Digest what a learner types. Running a notebook does not change it."""
    cells = [(cell.cell_type, cell.source) for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()


def _remove_answers(notebook: NotebookNode) -> None:
    notebook.cells = [cell for cell in notebook.cells if "solution" not in cell_tags(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None


def _write_whole(path: Path, text: str) -> None:
    with new_file(path, overwrite=True) as draft:
        draft.write_text(text, encoding="utf-8")
