"""Build the book (``make site``) or the slides (``make slides``), from the committed lessons."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

from . import pictures
from .manual import contents, write_manual
from .reference import reference_pages
from .runs import ROOT, run_lessons
from .slides import as_deck

CACHE = ROOT / "build" / "lesson-runs"


def build(folder: Path, slides: bool = False, only: tuple[str, ...] = ()) -> None:
    """Write the book or the slides to `folder`, in place of an earlier build."""
    if any(folder.glob("*")) and not any(folder.glob("00_*.html")):
        raise ValueError(f"{folder} holds something other than the lessons. Name an empty folder.")
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        lessons = run_lessons(CACHE, source, only)
        for name, lesson in lessons.items():
            nbformat.write(as_deck(lesson) if slides else lesson, source / name)
        if slides:
            (source / "index.md").write_text("# Slides\n" + contents("Lessons", lessons))
        else:
            reference = reference_pages()
            for name, text in reference.items():
                (source / name).write_text(text, encoding="utf-8")
            write_manual(source, lessons, reference)
        options = ["--builder", "revealjs" if slides else "html", "--fail-on-warning", "--quiet"]
        options += ["--conf-dir", ROOT / "docs", "--doctree-dir", Path(scratch, "doctrees")]
        if build_main(list(map(str, [*options, source, built]))):
            raise ValueError("Sphinx gave the warnings above. Mend them, and build again.")
        shutil.copytree(source / pictures.FOLDER, built / pictures.FOLDER)
        for ours in (pictures.FOLDER, "_images", "_downloads", "_modules"):
            shutil.rmtree(folder / ours, ignore_errors=True)
        for page in folder.glob("*.html"):
            page.unlink()
        shutil.copytree(built, folder, dirs_exist_ok=True)


def main() -> None:
    """Build what the command line asks for."""
    parser = argparse.ArgumentParser(prog="python -m tools.book", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--slides", action="store_true", help="a deck for each lesson")
    parser.add_argument(
        "--only", nargs="+", default=(), metavar="NN", help="run only these; the rest show stills"
    )
    options = parser.parse_args()
    try:
        build(options.folder, options.slides, options.only)
    except ValueError as error:
        sys.exit(str(error))
    size = sum(file.stat().st_size for file in options.folder.rglob("*") if file.is_file())
    print(f"Wrote {size / 1e6:.0f} MB. Open {options.folder / 'index.html'}")


if __name__ == "__main__":
    main()
