"""The grid of cells that the rows of a maze file make."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.errors import InputError
from sim.worlds.maze.files.headings import without_headings
from sim.worlds.maze.files.legend import BUILT_IN, WORDS, Legend, look_up, meaning, reward_word
from sim.worlds.maze.files.lines import SPACE, TOO_BIG, FileLine, is_number, split_cells, split_fields
from sim.worlds.maze.maze import MAX_SIDE

Rows = list[list[str]]

_IF_SPACES = "if they are open cells, add this line above the grid: legend = space open"
_HOW_TO_EXPLAIN = (
    "If that is no typo, put a line like this above the grid: "
    f"legend = % wall, P start, E goal, 0 open, space open. A meaning is {', '.join(WORDS)} or an exit's reward"
)


class CellGrid(NamedTuple):
    cells: Array
    rewards: Array
    symbols: dict[str, str]
    rows: Rows  # Each cell as it was written.


def read_grid(lines: list[FileLine], legend: Legend, needs_start: bool = True) -> CellGrid:
    if len(lines) > MAX_SIDE + 1:  # One line may be the columns' headings.
        raise InputError(f"{len(lines)} rows are too many: {TOO_BIG}")
    by_position = not legend.keys().isdisjoint(" ,;")
    rows = _rows_by_position(lines, legend) if by_position else _separated_rows(lines, legend)
    lines, rows = without_headings(lines, rows, legend)
    if len(rows) > MAX_SIDE:
        raise InputError(f"{len(rows)} rows are too many: {TOO_BIG}")
    if not by_position and _has_gaps(lines, rows, legend):
        raise lines[0].error(f"the gaps are in doubt: if they only part the cells, leave one space; {_IF_SPACES}")
    return _grid(lines, rows, legend, needs_start)


def _separated_rows(lines: list[FileLine], legend: Legend) -> Rows:
    rows = [split_cells(line) for line in lines]
    margin = min(next((column for column, cell in enumerate(row) if cell), 0) for row in rows)
    rows = [row[margin:] for row in rows]

    def is_joined(text: str) -> bool:
        return len(text) > 1 and text not in legend and (not is_number(text) or set(text) <= {*legend, "0"})

    joined = [len(row) == 1 and is_joined(row[0]) for row in rows]
    # Among rows such as "S.", the row ".5" is two cells. Among single cells it is a number.
    compact = any(joined) and all(len(row) == 1 for row in rows)
    return [list(row[0]) if compact or together else row for row, together in zip(rows, joined, strict=True)]


def _rows_by_position(lines: list[FileLine], legend: Legend) -> Rows:
    """Each character is a cell, or each field of a sheet, and blank ones count. MiniGrid's cells take two."""
    size = 2 if {len(symbol) for symbol in legend if symbol != SPACE} == {2} else 1
    separator = next((mark for mark in ";\t," if mark not in legend and all(mark in line.text for line in lines)), "")

    def cells(line: FileLine) -> list[str]:
        if line.cells:
            return list(line.cells)
        if separator:
            return [field.strip() or SPACE for field in split_fields(line, separator)]
        if "\t" in line.text:
            raise line.error("a tab could stand for any number of cells; write spaces")
        text = line.text[: 4 * MAX_SIDE]
        return [text[start : start + size].strip() or SPACE for start in range(0, len(text), size)]

    rows = [cells(line) for line in lines]
    if SPACE not in legend or separator or lines[0].cells:
        return rows
    # Editors add and remove spaces at the ends of lines. Those are cells only if all lines are equally long, and the
    # last column of symbols is not all wall.
    width = max((column for row in rows for column, cell in enumerate(row, 1) if cell != SPACE), default=0)
    if len(set(map(len, rows))) == 1 and any(look_up(row[width - 1], legend) != "wall" for row in rows):
        return rows
    return [(row + [SPACE] * width)[:width] for row in rows]


def _has_gaps(lines: list[FileLine], rows: Rows, legend: Legend) -> bool:
    """Whether wide gaps part the symbols of a grid that has no open cell, as in "S   G"."""
    counts = Counter(cell for row in rows for cell in row)

    def may_be_floor(symbol: str) -> bool:
        word = look_up(symbol, legend)
        return word == "open" if word else counts[symbol] > 1 or symbol.isdigit()

    return (
        any("  " in line.text.strip() and not line.cells for line in lines)
        and not any(mark in line.text for line in lines for mark in ",;\t")
        and all(len(symbol) == 1 and not may_be_floor(symbol) for symbol in counts)
    )


def _grid(lines: list[FileLine], rows: Rows, legend: Legend, needs_start: bool) -> CellGrid:
    width = Counter(map(len, rows)).most_common(1)[0][0]
    symbols: dict[str, str] = {}
    for line, row in zip(lines, rows, strict=True):
        if len(row) > MAX_SIDE:
            raise line.error(f"there are too many columns: {TOO_BIG}")
        for column, text in enumerate(row, 1):
            if text not in symbols:
                symbols[text] = _word(text, line, column, legend)
        if len(row) != width:
            cause = f"the rows are ragged: this one has {len(row)} cells, and others have {width}"
            spaced = SPACE not in legend and any(SPACE in each.text for each in lines)
            raise line.error(f"{cause}. Spaces part the cells, so {_IF_SPACES}" if spaced else cause)
    if needs_start and "start" not in symbols.values():
        raise InputError(
            "the maze has no start; mark a cell with S, or name its symbol in a line such as: legend = 2 start"
        )
    meanings = {text: meaning(word) for text, word in symbols.items()}
    cells = np.array([[meanings[text][0] for text in row] for row in rows], np.uint8)
    return CellGrid(cells, np.array([[meanings[text][1] for text in row] for row in rows]), symbols, rows)


def _word(text: str, line: FileLine, column: int, legend: Legend) -> str:
    """What a cell means, in a legend's words."""
    if word := look_up(text, legend):
        return word
    if text == SPACE and line.cells:
        return "open"
    if is_number(text) and text != "0":
        with line.blamed():
            return reward_word(text, line.text)
    if not text.strip():
        cause = "is an empty cell, which could be open or a wall"
    elif text == "0":
        cause = "is a bare 0, which is open among zeros and ones, but could be an exit that pays 0 (write H)"
    else:
        cause = f"has {text[:20]!r}, which is not a number or one of {' '.join({**BUILT_IN, **legend}).strip()}"
    raise line.error(f"column {column} {cause}. {_HOW_TO_EXPLAIN}")
