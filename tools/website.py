"""Render the lessons, with their stored outputs, to static HTML: ``make site``."""

import argparse
import re
import shutil
from pathlib import Path

from nbconvert import HTMLExporter

from oneclass_kit.course.lessons import lesson_paths

_LESSON_LINK = re.compile(r'href="(?:\./)?(\d\d_\w+)\.ipynb')


def build_site(folder: Path) -> list[Path]:
    """Write a page for each lesson into `folder`. The first lesson is also the index."""
    folder.mkdir(parents=True, exist_ok=True)
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    pages = []
    for lesson in lesson_paths():
        html, _ = exporter.from_filename(str(lesson))
        pages.append(folder / f"{lesson.stem}.html")
        pages[-1].write_text(_LESSON_LINK.sub(r'href="\1.html', html), encoding="utf-8")
    shutil.copyfile(pages[0], folder / "index.html")
    return pages


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print(f"Rendered {len(build_site(folder))} lessons. Open {folder / 'index.html'}")
