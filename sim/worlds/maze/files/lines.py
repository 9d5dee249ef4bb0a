"""Cuts a maze file into lines and cells, as editors, spreadsheets and Python write them."""

import ast
import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import NamedTuple

from sim.errors import InputError, within
from sim.worlds.maze.maze import MAX_SIDE

MAX_LINES = MAX_SIDE + 100  # Leaves room for every setting and some lines of title.
TOO_BIG = f"a maze can have at most {MAX_SIDE}×{MAX_SIDE} cells"
PADDING = " \t,;\xa0"
SPACE = " "  # The symbol of a blank cell.
NUMBER = r"[-+−–]?(?:[0-9]++(?:[.,][0-9]++)?|\.[0-9]++)(?:[eE][-+−]?[0-9]++)?"

_NUMBER = re.compile(NUMBER)
_THOUSANDS = re.compile(r"[-+−–]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_PLAIN_SIGNS = str.maketrans("−–,", "--.")

# This matches any line but one of separators alone, a Markdown fence, or the line in which Excel names its separator.
_FILLED = re.compile(r'^(?!(?:""|[,;]|[^\S\n])*+$|```\w*+ *+$|"?sep=.?"?[,;\t]*+$).+', re.MULTILINE)
_LIST_START = re.compile(
    r"""^[ \t]*+(?:(?!title\b|legend\b)["']?[\w.]++["']? *+[=:] *+)?"""
    r"""(?=(?:[\w.]*array\(\s*+)?\[(?:[\s\[]{0,99}+["']|\s*+\[\s*+[-+\w.]++\s*+,))""",
    re.IGNORECASE | re.MULTILINE,
)


class FileLine(NamedTuple):
    number: int
    text: str
    cells: tuple[str, ...] = ()  # Only a row that was a Python list has its cells already.

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.number}: {cause}")

    def blamed(self) -> AbstractContextManager[None]:
        """Puts this line's number on any refusal."""
        return within(f"line {self.number}")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def plain_number(text: str, semicolons: bool) -> str:
    """Rewrites a decimal comma or a typeset minus as Python would. `semicolons` says whether the line has any."""
    grouped = _THOUSANDS.fullmatch(text)
    # Sheets that part cells with semicolons group thousands with a point.
    if grouped and (grouped[1] == "," or semicolons):
        whole, decimal = text.replace(grouped[1], ""), text.replace(",", ".")
        raise InputError(f"{text} can be read in two ways; write {whole} or {decimal}0")
    return text.translate(_PLAIN_SIGNS)


def filled_lines(text: str) -> list[FileLine]:
    """The lines that hold more than separators. A Python list gives a line for each of its rows."""
    text = with_plain_ends(text)
    pasted = _LIST_START.search(text)
    lines: list[FileLine] = []
    for line in _pasted_lines(text, pasted) if pasted else plain_lines(text):
        lines.append(line)
        if len(lines) > MAX_LINES:
            raise InputError(f"too many rows: {TOO_BIG}")
    return lines


def with_plain_ends(text: str) -> str:
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()


def with_blank_rows(rows: list[FileLine], text: str) -> list[FileLine]:
    """The rows, with the lines of blanks that are rows too: those between two rows, and those just above or below the
    grid that are as wide as it.
    """
    text = with_plain_ends(text)
    if _LIST_START.search(text):
        return rows
    every = [FileLine(number, line) for number, line in enumerate(["", *text.split("\n"), ""])]
    found = {line.number for line in rows}
    for above, below in pairwise(rows):
        for line in every[above.number + 1 : below.number]:
            if not line.text:
                raise line.error("an empty line could be a row of spaces; fill it with them, or delete it")
            if not line.text.strip(PADDING):
                found.add(line.number)
    for edge, step in ((rows[0], -1), (rows[-1], 1)):
        width, line = _width(edge), every[edge.number + step]
        while line.text and not line.text.strip(PADDING) and _width(line) >= width:
            found.add(line.number)
            line = every[line.number + step]
    return [every[number] for number in sorted(found)]


def _width(line: FileLine) -> int:
    return max(map(line.text.count, ",;\t")) + 1 if re.search("[,;\t]", line.text) else len(line.text)


def plain_lines(text: str) -> Iterator[FileLine]:
    number, position = 1, 0
    for match in _FILLED.finditer(text):
        number += text.count("\n", position, match.start())
        position = match.start()
        yield FileLine(number, match[0])


def _pasted_lines(text: str, start: re.Match[str]) -> Iterator[FileLine]:
    yield from plain_lines(text[: start.start()])
    above, source = text.count("\n", 0, start.start()), text[start.end() :]
    if source.count(",") > (MAX_SIDE + 1) ** 2:
        raise InputError(TOO_BIG)
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = ast.parse(source.rstrip(PADDING + "\n"), mode="eval").body
        if isinstance(rows, ast.Tuple) and len(rows.elts) == 1:  # The list was copied with the comma after it.
            rows = rows.elts[0]
        if isinstance(rows, ast.Call) and rows.args:  # np.array([...])
            rows = rows.args[0]
        if not isinstance(rows, ast.List):
            raise ValueError
        for node in rows.elts:
            row = list(map(_pasted_cell, node.elts)) if isinstance(node, ast.List) else ast.literal_eval(node)
            cells = () if isinstance(row, str) else tuple(str(cell).strip() or SPACE for cell in row)
            yield FileLine(above + node.lineno, row if isinstance(row, str) else " ".join(cells), cells)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        line = FileLine(above + (getattr(error, "lineno", None) or 1), source)
        raise line.error('this is not a Python list of rows, such as ["SF", "HG"]') from None


def _pasted_cell(node: ast.expr) -> object:
    return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)


def split_cells(line: FileLine) -> list[str]:
    """A row's cells, with "" for an empty one. A row without separators stays in one piece."""
    if line.cells:
        return list(line.cells)
    text = line.text.rstrip(PADDING)
    if bracketed := re.fullmatch(r" *+\[++([^][ ,]*+[ ,][^][]*+)\]++", text):  # NumPy prints a row in brackets.
        text = bracketed[1]
    separator = next((mark for mark in ";\t," if mark in text.lstrip()), "\t" if text.startswith("\t") else ",")
    fields = split_fields(FileLine(line.number, text), separator)
    if separator == "\t" or len(fields) == 1:
        fields = [cell for field in fields for cell in field.split() or [""]]
    elif any(len(field.split(None, 1)) > 1 for field in fields) and not re.search(r";|,\D|\D,", text):
        fields = text.split()  # Spaces part the cells, and the commas are decimal ones.
    # A spreadsheet marks text with an apostrophe, and rows copied from Python have one at each end.
    cells = [field.strip().strip("'") for field in fields]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_fields(line: FileLine, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        raise line.error(f"the line is too long: {TOO_BIG}") from None
