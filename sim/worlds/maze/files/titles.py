"""Tells a title above a maze from a line that may be a row, a heading or a setting."""

import re
import unicodedata

from sim.worlds.maze.files.header import may_be_setting
from sim.worlds.maze.files.headings import are_labels
from sim.worlds.maze.files.legend import Legend, look_up
from sim.worlds.maze.files.lines import FileLine, is_number, split_cells
from sim.worlds.maze.maze import MAX_SIDE

_DATE = re.compile(r"\W*\d+([-/.])\d+\1\d+\W*")
_UNDERLINE = re.compile(r"([-=~*])\1{2,}[\s,;]*")
_WORD = re.compile(r"[^\W\d_][^\W_]|[^\W\d_\0-\u2e7f]")  # In Chinese, one character is a word.


def count_titles(lines: list[FileLine], legend: Legend) -> int:
    """How many of the first lines are only words about the maze."""
    last = lines[-1]
    for index, line in enumerate(lines[:-1]):
        line = line._replace(text=unicodedata.normalize("NFKC", line.text[: 100 * MAX_SIDE]))
        if index and _UNDERLINE.fullmatch(line.text) and len(_cells(line)) != len(_cells(last)):
            continue
        if line.cells or _is_all_symbols(line, legend):
            return index
        if may_be_setting(line):
            raise line.error(
                f"{line.text.strip(' ,;')[:60]!r} may be a setting; give each on a line of its own, as in "
                "gamma = 0.5, or put title = before a title"
            )
        if _may_be_row(line, last, legend):
            return index
    # No earlier line is a row. If the last line is one, the rest are titles. If not, all are read as rows, so that the
    # first unknown symbol is named.
    return len(lines) - 1 if _may_be_row(last, FileLine(0, ""), legend) else 0


def _cells(line: FileLine) -> list[str]:
    cells = [cell for cell in split_cells(line) if cell]
    return list(cells[0]) if len(cells) == 1 and not is_number(cells[0]) else cells


def _is_all_symbols(line: FileLine, legend: Legend) -> bool:
    return all(look_up(cell, legend) or is_number(cell) for cell in _cells(line)) and not _DATE.fullmatch(line.text)


def _may_be_row(line: FileLine, last: FileLine, legend: Legend) -> bool:
    """Whether a line is a row, even a mistyped one, or the columns' headings."""
    cells, below = _cells(line), _cells(last)
    if not _WORD.search(line.text):
        return not _DATE.fullmatch(line.text)
    if are_labels(cells) or (len(cells) > 2 and are_labels(cells[1:])):
        return True

    def is_known(cell: str) -> bool:
        return bool(look_up(cell, legend)) or cell in below

    marks = re.sub(r"""[\s\d,;"'+−-]""", "", line.text)
    if 3 * sum(map(is_known, marks)) >= 2 * len(marks):
        return True
    unknown = [cell for cell in cells if not is_known(cell) and not is_number(cell)]
    if len(cells) != len(below):
        drawn = len(line.text) == len(last.text) and any(mark in last.text and not mark.isalnum() for mark in marks)
        return (3 * len(unknown) <= len(cells) and len(set(unknown)) < 4) or (drawn and "  " in line.text)
    if any(len(line.text.strip(" ,;\t").split(mark)) == len(cells) and mark in last.text.strip() for mark in ",;\t"):
        return True
    # A title as wide as the maze has mostly other marks, of several kinds, and no "." or "_" between them.
    repeated = len(set(unknown)) == 1 and (len(unknown) > 1 or len(unknown[0]) == 1)
    return 2 * len(unknown) <= len(cells) or repeated or not {".", "_"}.isdisjoint(cells[:-1])
