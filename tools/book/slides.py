"""Cutting a lesson into slides, for sphinx-revealjs."""

import copy
import math
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

# A slide's room, in lines of text. These follow the sizes in static/slides.css.
LINES, LINE_PIXELS, LINE_CHARACTERS, CODE_LINE = 17, 36, 90, 0.65
BREAK = "```{revealjs-break}\n```"


def as_deck(lesson: NotebookNode) -> NotebookNode:
    """Return a copy of `lesson` with a break wherever a slide is full. Headings start one too."""
    deck, used = copy.deepcopy(lesson), 0.0
    deck.cells = []
    for piece in _pieces(lesson):
        height = _height(piece)
        if piece.cell_type == "markdown" and re.match("#{1,3} ", piece.source):
            used = height = 0
        elif used and used + height > LINES:
            deck.cells.append(new_markdown_cell(BREAK))
            used = 0
        deck.cells.append(piece)
        used += height
    return deck


def _pieces(lesson: NotebookNode) -> Iterator[NotebookNode]:
    """Split the prose into paragraphs, lists and tables. A folded hint or solution stays whole."""
    parser = MarkdownIt("commonmark")
    for cell in lesson.cells:
        if cell.cell_type != "markdown" or "<details" in cell.source:
            yield cell
            continue
        lines = cell.source.splitlines()
        starts = [t.map[0] for t in parser.parse(cell.source) if t.level == 0 and t.map]
        for first, last in zip(starts, [*starts[1:], None], strict=False):
            yield new_markdown_cell("\n".join(lines[first:last]))


def _height(cell: NotebookNode) -> float:
    lines = cell.source.splitlines()
    if cell.cell_type == "markdown":
        if "<details" in cell.source:
            return 1.5
        rows = sum(bool(re.match(r"\||- |\d+\. ", line)) for line in lines)
        formulas = cell.source.count("$$")
        return 0.5 + math.ceil(len(cell.source) / LINE_CHARACTERS) + 0.6 * rows + formulas
    height = 1 + CODE_LINE * len(lines)
    for output in cell.outputs:
        data = output.get("data", {})
        html = data.get("text/html", "")
        height += sum(map(int, re.findall(r'<img [^>]*height="(\d+)"', html))) / LINE_PIXELS
        height += LINES * ('class="ok-replay"' in html)  # a panel has a slide to itself
        height += 0.5 + CODE_LINE * len(output.get("text", data.get("text/plain", "")).splitlines())
    return height
