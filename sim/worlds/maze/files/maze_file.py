"""Reads and writes maze files."""

import re
from pathlib import Path
from typing import Any

from sim.errors import InputError, within
from sim.worlds.maze.files.cells import read_grid
from sim.worlds.maze.files.extras import Extras, format_extras
from sim.worlds.maze.files.header import TITLE, format_entry, header_entry, legend_entries, read_entry, unpadded
from sim.worlds.maze.files.legend import Legend, add_entries, look_up, parse_legend, symbol
from sim.worlds.maze.files.lines import SPACE, FileLine, filled_lines, with_blank_rows
from sim.worlds.maze.files.titles import count_titles
from sim.worlds.maze.maze import Maze

MAX_BYTES = 2_000_000
MAX_PADDING = 8  # Columns line up unless a reward is longer than this, which would bloat a large file.
_LEGEND_KEY = re.compile(r"^\s*legend\s*=")  # A file's whole legend line may be pasted after --legend.


def parse_maze(text: str, name: str = "maze", legend: str | None = None) -> Maze:
    """`name` is the file's: it opens any message, and titles a maze that has no title. `legend` beats the header's."""
    with within(name):
        return _parse(text, name, {} if legend is None else parse_legend(_LEGEND_KEY.sub("", legend)))


def _parse(text: str, name: str, given: Legend) -> Maze:
    if len(text) > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES / 1e6:g} MB")
    written, lines = _take_legend(filled_lines(text))
    # A given symbol replaces the header's in either letter case, unless the header tells the two cases apart.
    beaten = {each.upper() for each in given}
    legend: Legend = {
        each: word for each, word in written.items() if each.upper() not in beaten or each.swapcase() in written
    }
    extras = Extras(lines)
    legend = extras.completed({**legend, **given})
    header, lines = _take_header(extras.rest, legend)
    if not lines:
        raise InputError("the maze is empty: it has no rows")
    titles = count_titles(lines, legend)
    rows = with_blank_rows(lines[titles:], text) if SPACE in legend else lines[titles:]
    grid = read_grid(rows, legend, needs_start=not extras.starts_anywhere)
    title = header.pop(TITLE, unpadded(lines[0]) if titles else Path(name).stem)
    maze = Maze(grid.cells, grid.rewards, name, title, header, grid.symbols, starts_anywhere=extras.starts_anywhere)
    return extras.added_to(maze.checked(), grid.rows, legend)


def _take_legend(lines: list[FileLine]) -> tuple[Legend, list[FileLine]]:
    """The legend, which may take several lines, and the lines that are left."""
    legend: dict[str, str] = {}
    rest = []
    for line in lines:
        if entries := legend_entries(line):
            with line.blamed():
                add_entries(legend, entries)
        else:
            rest.append(line)
    return legend, rest


def _take_header(lines: list[FileLine], legend: Legend) -> tuple[dict[str, Any], list[FileLine]]:
    """The title and settings, and the lines that are left."""
    header: dict[str, Any] = {}
    rest = []
    for line in lines:
        is_row = line.cells or all(look_up(mark, legend) for mark in set(line.text) - {SPACE})
        if not is_row and (entry := header_entry(line)):
            key, value = read_entry(line, *entry)
            if header.setdefault(key, value) != value:
                raise line.error(f"{key} is set twice")
        else:
            rest.append(line)
    return header, rest


def format_maze(maze: Maze) -> str:
    """Text that reads back as the same maze. Only the cells of teleports and changes need its legend."""
    header = [format_entry(name, value) for name, value in {TITLE: maze.title, **maze.header}.items()]
    rows = [list(map(symbol, *row)) for row in zip(maze.cells.tolist(), maze.rewards.tolist(), strict=True)]
    extras, marks = format_extras(maze)
    for (row, column), mark in marks.items():
        rows[row][column] = mark
    widths = [min(max(map(len, column)), MAX_PADDING) for column in zip(*rows, strict=True)]
    grid = [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*header, *extras, "", *grid, ""])
