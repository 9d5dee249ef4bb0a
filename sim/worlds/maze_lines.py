"""Cuts a maze file into lines and cells, as editors, spreadsheets and Python write them."""

import ast
import csv
import io
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from sim.errors import InputError
from sim.worlds.maze import MAX_SIDE

MAX_LINES = MAX_SIDE + 100  # Leaves room for every setting and some lines of title.
TOO_BIG = f"a maze can have at most {MAX_SIDE}×{MAX_SIDE} cells"
PADDING = " \t,;\xa0"

# Not a line of separators alone, a Markdown fence, or the line in which Excel names its separator.
_FILLED = re.compile(r'^(?!(?:""|[,;]|[^\S\n])*+$|```\w*+ *+$|"?sep=.?"?[,;\t]*+$).+', re.MULTILINE)
_LIST_START = re.compile(r"""^[ \t]*+(?:(?!title\b)["']?\w++["']? *+[=:] *+)?(?=\[[\s\[]{0,99}+["'])""", re.I | re.M)


class Line(NamedTuple):
    number: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.number}: {cause}")


def filled_lines(text: str) -> list[Line]:
    """The lines that hold more than separators. A Python list gives a line for each of its rows."""
    text = io.StringIO(text.removeprefix("\ufeff"), newline=None).read()
    pasted = _LIST_START.search(text)
    lines: list[Line] = []
    for line in _pasted_lines(text, pasted) if pasted else _plain_lines(text):
        lines.append(line)
        if len(lines) > MAX_LINES:
            raise InputError(f"too many rows: {TOO_BIG}")
    return lines


def _plain_lines(text: str) -> Iterator[Line]:
    number, position = 1, 0
    for match in _FILLED.finditer(text):
        number += text.count("\n", position, match.start())
        position = match.start()
        yield Line(number, match[0])


def _pasted_lines(text: str, start: re.Match[str]) -> Iterator[Line]:
    yield from _plain_lines(text[: start.start()])
    above, source = text.count("\n", 0, start.start()), text[start.end() :]
    if source.count(",") > (MAX_SIDE + 1) ** 2:
        raise InputError(TOO_BIG)
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = ast.parse(source.rstrip(PADDING + "\n"), mode="eval").body
        if not isinstance(rows, ast.List):
            raise ValueError
        for node in rows.elts:
            row = ast.literal_eval(node)
            yield Line(above + node.lineno, row if isinstance(row, str) else " ".join(map(str, row)))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        line = Line(above + (getattr(error, "lineno", None) or 1), source)
        raise line.error('this is not a Python list of rows, such as ["SF", "HG"]') from None


def split_cells(line: Line) -> list[str]:
    """A row's cells, with "" for an empty one. A row without separators stays in one piece."""
    text = line.text.rstrip(PADDING)
    separator = next((mark for mark in ";\t," if mark in text.lstrip()), "\t" if text.startswith("\t") else ",")
    fields = split_fields(Line(line.number, text), separator)
    if separator == "\t" or len(fields) == 1:
        fields = [cell for field in fields for cell in field.split() or [""]]
    elif any(len(field.split(None, 1)) > 1 for field in fields) and not re.search(r";|,\D|\D,", text):
        fields = text.split()  # Spaces part the cells, and the commas are decimal ones.
    # A spreadsheet marks text with an apostrophe, and Python's rows come in them.
    cells = [field.strip().strip("'") for field in fields]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_fields(line: Line, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        raise line.error(f"the line is too long: {TOO_BIG}") from None
