"""Running the lessons for the book, with their panels recorded."""

import base64
import hashlib
import re
import shutil
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import nbformat
from nbformat import NotebookNode

from oneclass_kit.course.lessons import published_lessons

from .. import outputs
from . import pictures
from .alt_text import plain
from .kernel import ALT, REPLAY

ROOT = Path(__file__).parents[2]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run_lessons(cache: Path, root: Path, only: Collection[str] = ()) -> dict[str, NotebookNode]:
    """Return the lessons by name, with new outputs as HTML, whose pictures are put under `root`.

    A run is kept in `cache` until its code or the kit changes. If `only` gives the starts of some
    names, the other lessons show their stored outputs.
    """
    lessons = published_lessons()
    chosen = [name for name in lessons if name.startswith(tuple(only) or "")]
    if not chosen:
        raise ValueError(f"No lesson's name starts with {' or '.join(only)}.")
    kit = _kit_digest()

    def run(name: str) -> None:
        code = [cell for cell in lessons[name].cells if cell.cell_type == "code"]
        digest = hashlib.sha256(repr([kit, *(cell.source for cell in code)]).encode()).hexdigest()
        folder = cache / Path(name).stem / digest[:12]
        if not (folder / name).exists():
            began = time.monotonic()
            _run(code, folder / name)
            print(f"Ran {name} in {time.monotonic() - began:.0f} s", flush=True)
        for cell, done in zip(code, nbformat.read(folder / name, 4).cells, strict=True):
            cell.outputs = done.outputs
        shutil.copytree(folder / pictures.FOLDER, root / pictures.FOLDER, dirs_exist_ok=True)

    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(run, reversed(chosen)))  # the late lessons are the long ones
    for lesson in lessons.values():
        _pictures_to_html(lesson, root)
    return lessons


def _kit_digest() -> str:
    files = [*(ROOT / "oneclass_kit").rglob("*"), *(ROOT / "data").rglob("*")]
    files += [
        Path(__file__).with_name(f"{name}.py")
        for name in ("kernel", "recording", "alt_text", "pictures")
    ]
    sources = (f for f in sorted(files) if f.is_file() and "__pycache__" not in f.parts)
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()


def _run(cells: list[NotebookNode], path: Path) -> None:
    """Run `cells` as a notebook to be kept at `path`, in place of any older run."""
    shutil.rmtree(path.parents[1], ignore_errors=True)
    (path.parent / pictures.FOLDER).mkdir(parents=True)
    setup = (
        f"__import__('sys').path.insert(0, {str(ROOT)!r})\n"
        f"__import__('tools.book.kernel').book.kernel.install({str(path.parent.resolve())!r})"
    )
    sources = [setup, *(cell.source for cell in cells)]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    outputs.run(notebook, **ONE_THREAD)
    del notebook.cells[0]
    for cell in notebook.cells:
        for output in cell.outputs:
            if output.output_type == "error":  # of a recording, which does not stop the cell
                raise RuntimeError(f"{path.name}:\n" + "\n".join(output.traceback))
        cell.outputs = list(filter(_is_for_readers, cell.outputs))
    nbformat.write(notebook, path)


def _is_for_readers(output: NotebookNode) -> bool:
    """Tell a result from a warning, and from a widget that has nothing to show without Python."""
    data = output.get("data", {})
    is_widget = data.pop("application/vnd.jupyter.widget-view+json", None) is not None
    return output.get("name") != "stderr" and not (is_widget and set(data) <= {"text/plain"})


def _pictures_to_html(lesson: NotebookNode, root: Path) -> None:
    heading = ""
    for cell in lesson.cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#{1,3} (.+)", prose(cell.source), re.M)][-1]
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if html := data.get(REPLAY) or data.get("text/html"):
                output.data = {"text/html": html}
            elif encoded := data.get("image/png") or data.get("image/jpeg"):
                words = data.get(ALT, re.sub(r"^<.*>$", "", data.get("text/plain", "")))
                alt = ": ".join(filter(None, [plain(heading), words]))
                stored = pictures.store(pictures.opened(base64.b64decode(encoded)), root)
                output.data = {"text/html": pictures.tag(stored, " ".join(alt.split()))}


def prose(markdown: str) -> str:
    """Return `markdown` without its blocks of code."""
    return re.sub(r"^ *```.*?^ *```", "", markdown, flags=re.M | re.S)
