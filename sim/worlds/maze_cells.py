"""The symbols of a maze file, and the grid that rows of them make."""

import re
from collections import Counter

import numpy as np

from agents.model import Array
from sim.errors import InputError
from sim.settings import MAX_REWARD
from sim.worlds.maze import MAX_SIDE, Cell
from sim.worlds.maze_lines import TOO_BIG, Line, split_cells

# Where several mean the same, the first is the one written.
SYMBOLS = {
    "S": (Cell.START, 0.0),
    ".": (Cell.OPEN, 0.0),
    "F": (Cell.OPEN, 0.0),
    "_": (Cell.OPEN, 0.0),
    "#": (Cell.WALL, 0.0),
    "G": (Cell.EXIT, 1.0),
    "X": (Cell.EXIT, -1.0),
    "H": (Cell.EXIT, 0.0),
    "C": (Cell.CLIFF, 0.0),
}
_WRITTEN = {meaning: symbol for symbol, meaning in reversed(SYMBOLS.items())}
_NUMBER = re.compile(r"[-+−–]?(?:[0-9]++(?:[.,][0-9]++)?|\.[0-9]++)(?:[eE][-+−]?[0-9]++)?")
_THOUSANDS = re.compile(r"[-+−–]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_PLAIN_SIGNS = str.maketrans("−–,", "--.")


def symbol(cell: int, reward: float) -> str:
    """How a cell is written."""
    return _WRITTEN.get((Cell(cell), reward if cell == Cell.EXIT else 0.0)) or f"{reward:+}".removesuffix(".0")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def plain_number(text: str, line: Line) -> str:
    """A number as Python writes it, given one with a decimal comma or a typeset minus."""
    grouped = _THOUSANDS.fullmatch(text)
    # Sheets that part cells with semicolons group thousands with a point.
    if grouped and (grouped[1] == "," or ";" in line.text):
        whole, decimal = text.replace(grouped[1], ""), text.replace(",", ".")
        raise line.error(f"{text} can be read in two ways; write {whole} or {decimal}0")
    return text.translate(_PLAIN_SIGNS)


def resembles_row(line: Line, last_row: Line) -> bool:
    """Whether a line above the grid is a row, even a mistyped one, and so not a title."""
    marks = re.sub(r"""[\s\d,;"'+−-]""", "", line.text[: 10 * MAX_SIDE]).upper()
    if marks and 3 * sum(mark in SYMBOLS for mark in marks) >= 2 * len(marks):
        return True
    cells, width = _loose_cells(line), len(_loose_cells(last_row))
    unknown = [cell for cell in cells if cell.upper() not in SYMBOLS and not is_number(cell)]
    if len(cells) == width:
        # A title as wide as the maze has mostly other marks, of several kinds, and no "." or "_" between them.
        repeated = len(set(unknown)) == 1 and (len(unknown) > 1 or len(unknown[0]) == 1)
        return 2 * len(unknown) <= width or repeated or not {".", "_"}.isdisjoint(cells[:-1])
    return 3 * len(unknown) <= len(cells) and not re.fullmatch(r"\W*\d+([-/.])\d+\1\d+\W*", line.text)  # A date.


def _loose_cells(line: Line) -> list[str]:
    cells = [cell for cell in split_cells(line._replace(text=line.text[: 100 * MAX_SIDE])) if cell]
    return list(cells[0]) if len(cells) == 1 and not is_number(cells[0]) else cells


def read_grid(lines: list[Line]) -> tuple[Array, Array]:
    """The cells and their rewards."""
    if len(lines) > MAX_SIDE:
        raise InputError(f"{len(lines)} rows are too many: {TOO_BIG}")
    rows = _rows(lines)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    known = dict(SYMBOLS)
    for line, row in zip(lines, rows, strict=True):
        if len(row) > MAX_SIDE:
            raise line.error(f"{len(row)} columns are too many: {TOO_BIG}")
        for column, text in enumerate(row, 1):
            if text not in known:
                known[text] = _meaning(text, line, column)
        if len(row) != width:
            raise line.error(f"the rows are ragged: this one has {len(row)} cells, and others have {width}")
    cells = np.array([[known[text][0] for text in row] for row in rows], np.uint8)
    if Cell.START not in cells:
        raise InputError("the maze has no start; mark a cell with S")
    return cells, np.array([[known[text][1] for text in row] for row in rows])


def _rows(lines: list[Line]) -> list[list[str]]:
    rows = [split_cells(line) for line in lines]
    margin = min(next((column for column, cell in enumerate(row) if cell), 0) for row in rows)
    rows = [row[margin:] for row in rows]
    joined = [len(row) == 1 and len(row[0]) > 1 and not is_number(row[0]) for row in rows]
    # Among rows such as "S.", the row ".5" is two cells. Among single cells it is a number.
    compact = any(joined) and all(len(row) == 1 for row in rows)
    return [list(row[0]) if compact or together else row for row, together in zip(rows, joined, strict=True)]


def _meaning(text: str, line: Line, column: int) -> tuple[Cell, float]:
    if text.upper() in SYMBOLS:
        return SYMBOLS[text.upper()]
    if not text:
        raise line.error(f"column {column} is an empty cell; write . for an open one")
    if text == "0":
        raise line.error(
            f"column {column} is a bare 0, but a maze is not written in zeros and ones; "
            "write . for open, # for a wall and H for an exit that pays 0"
        )
    if not is_number(text):
        raise line.error(
            f"column {column} has {text[:20]!r}, which is not a number or one of {' '.join(SYMBOLS)}; is it a typo?"
        )
    reward = float(plain_number(text, line))
    if abs(reward) > MAX_REWARD:
        raise line.error(f"column {column} pays {text[:20]}, and the limit is ±{MAX_REWARD:.0f}")
    return Cell.EXIT, reward
