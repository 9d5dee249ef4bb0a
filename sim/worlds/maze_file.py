"""Reads and writes maze files."""

from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.files import read_text
from sim.worlds.maze import Maze
from sim.worlds.maze_cells import read_grid, resembles_row, symbol
from sim.worlds.maze_header import TITLE, format_entry, header_entry, read_entry, unpadded
from sim.worlds.maze_lines import Line, filled_lines

MAX_BYTES = 2_000_000
MAX_PADDING = 8  # Columns line up unless a reward is longer than this, which would bloat a large file.


def read_maze(path: Path | str) -> Maze:
    return parse_maze(read_text(Path(path), MAX_BYTES), str(path))


def parse_maze(text: str, name: str = "maze") -> Maze:
    """`name` is the file's name: it opens any message, and gives a title to a maze without one."""
    try:
        return _parse(text, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _parse(text: str, name: str) -> Maze:
    if len(text) > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES / 1e6:g} MB")
    header, lines = _take_header(filled_lines(text))
    if not lines:
        raise InputError("the maze is empty: it has no rows")
    first = next((index for index, line in enumerate(lines) if resembles_row(line, lines[-1])), 0)
    cells, rewards = read_grid(lines[first:])
    title = header.pop(TITLE, unpadded(lines[0]) if first else Path(name).stem)
    return Maze(cells, rewards, name, title, header)


def _take_header(lines: list[Line]) -> tuple[dict[str, Any], list[Line]]:
    """The title and settings, and the lines that are left."""
    header: dict[str, Any] = {}
    rest = []
    for line in lines:
        if entry := header_entry(line):
            key, value = read_entry(line, *entry)
            if header.setdefault(key, value) != value:
                raise line.error(f"{key} is set twice")
        else:
            rest.append(line)
    return header, rest


def format_maze(maze: Maze) -> str:
    """Text that reads back as the same cells, rewards, title and header."""
    header = [format_entry(name, value) for name, value in {TITLE: maze.title, **maze.header}.items()]
    rows = [list(map(symbol, *row)) for row in zip(maze.cells.tolist(), maze.rewards.tolist(), strict=True)]
    widths = [min(max(map(len, column)), MAX_PADDING) for column in zip(*rows, strict=True)]
    grid = [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*header, "", *grid, ""])
