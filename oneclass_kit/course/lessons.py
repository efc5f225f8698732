"""Copying the lessons out of the kit, for a learner or for a class."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .._paths import shipped
from ..io.writing import new_file

# Remembers the cells as they were copied, to tell a learner's edits from a newer release.
_RECORD = ".oneclass-kit.json"


def lesson_paths() -> list[Path]:
    """Return the notebooks that come with the kit, in the order of the course."""
    return sorted(shipped("notebooks").glob("[0-9][0-9]_*.ipynb"))


def cell_tags(cell: NotebookNode) -> list[str]:
    """Return the tags of a cell, such as "solution" or "public-photo"."""
    return cell.metadata.get("tags", [])


def copy_lessons(folder: str | Path, student: bool = False) -> dict[str, str]:
    """Copy the lessons into `folder`, but never over a notebook whose cells were edited.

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
    folder.mkdir(parents=True, exist_ok=True)
    record_path = folder / _RECORD
    record = json.loads(record_path.read_bytes()) if record_path.exists() else {}
    student = student or any(copied["student"] for copied in record.values())
    report = {}
    for source in lesson_paths():
        notebook, target = nbformat.read(source, as_version=4), folder / source.name
        if student:
            _remove_answers(notebook)
        fresh = {"cells": _fingerprint(notebook), "student": student}
        state = report[source.name] = _state(target, fresh, record.get(source.name, fresh))
        if state in ("copied", "updated"):
            _write_whole(target, nbformat.writes(notebook) + "\n")
        if state != "kept":
            record[source.name] = fresh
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
