"""Edits to a maze. Each returns a new maze and leaves the old one as it was."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sim.errors import InputError
from sim.settings import MAX_REWARD
from sim.worlds.maze.maze import MAX_SIDE, Cell, Maze, Place, Teleport, TimedChange
from sim.worlds.world import World

TOOLS = {
    "wall": (Cell.WALL, 0.0),
    "open": (Cell.OPEN, 0.0),
    "start": (Cell.START, 0.0),
    "goal": (Cell.EXIT, 1.0),
    "pit": (Cell.EXIT, -1.0),
    "hole": (Cell.EXIT, 0.0),
    "cliff": (Cell.CLIFF, 0.0),
}
REWARDS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
BUMP_REWARDS = (*(-size for size in reversed(REWARDS)), 0.0, None)  # None leaves a bump paying the living reward.
CHANGE_STEPS = tuple(first * 10**power for power in range(1, 12) for first in (1, 2, 3, 5))
STRONGEST_WIND = 3  # A click gives no more wind than this, though a file can.
# The tools that act once for each click, and how each is used.
CLICK_TOOLS = {
    "wind": "Click a column for wind",
    "teleport": "Click where it starts",
    "change": "Click cells to change",
}


@dataclass
class Brush:
    tool: str = "wall"
    size: float = 1.0  # What a goal or a teleport pays, and a pit costs.
    step: int = 1000  # When a timed change happens.
    source: Place | None = None  # The first end of a teleport whose other end is yet to be clicked.


def editable(world: World) -> Maze:
    if not isinstance(world, Maze) or not getattr(world, "editable", True):
        raise InputError(f"{world.title} cannot be edited. W chooses a maze that can")
    return world


def painted(maze: Maze, row: int, column: int, tool: str, size: float = 1.0) -> Maze:
    """The maze with one cell changed, or the same maze if the cell is so already.

    The start tool moves the start. The cell loses its teleport and its timed changes, so that it is what was painted at
    every step.
    """
    if tool not in TOOLS or not 0 < size <= MAX_REWARD:
        raise InputError(f"a cell can be {', '.join(TOOLS)}, with a reward's size up to {MAX_REWARD:g}")
    if not (0 <= row < maze.cells.shape[0] and 0 <= column < maze.cells.shape[1]):
        raise InputError(f"{maze.title} has no row {row + 1}, column {column + 1}")
    kind, sign = TOOLS[tool]
    if kind == Cell.START and maze.starts_anywhere:
        maze = replace(maze, starts_anywhere=False)
    maze = _keeping(maze, lambda place: place != (row, column))
    if (maze.cells[row, column], maze.rewards[row, column]) == (kind, sign * size):
        return _checked(maze)
    cells, rewards = maze.cells.copy(), maze.rewards
    # Unchanged rewards are shared, since every version of the maze is kept for stepping back.
    if rewards[row, column] != sign * size:
        rewards = rewards.copy()
        rewards[row, column] = sign * size
    if kind == Cell.START:
        cells[cells == Cell.START] = Cell.OPEN
    cells[row, column] = kind
    return _checked(replace(maze, cells=cells, rewards=rewards))


def resized(maze: Maze, more_rows: int, more_columns: int) -> Maze:
    """The maze, grown or shrunk at the bottom and the right."""
    rows, columns = maze.cells.shape[0] + more_rows, maze.cells.shape[1] + more_columns
    if not (1 <= min(rows, columns) <= max(rows, columns) <= MAX_SIDE) or rows * columns < 2:
        raise InputError(f"A maze has at least two cells, and at most {MAX_SIDE} a side")
    growth = (0, max(more_rows, 0)), (0, max(more_columns, 0))
    cells, rewards = (np.pad(array, growth)[:rows, :columns].copy() for array in (maze.cells, maze.rewards))
    wind = (*maze.wind, *[0] * more_columns)[:columns] if maze.wind else ()
    maze = _keeping(maze, lambda place: place[0] < rows and place[1] < columns)
    return _checked(replace(maze, cells=cells, rewards=rewards, wind=wind))


def with_more_wind(maze: Maze, column: int) -> Maze:
    """The maze with a stronger wind in that column. After the strongest wind comes none."""
    wind = list(maze.wind or [0] * maze.cells.shape[1])
    wind[column] = wind[column] + 1 if wind[column] < STRONGEST_WIND else 0
    return replace(maze, wind=tuple(wind) if any(wind) else ())


def with_teleport(maze: Maze, teleport: Teleport) -> Maze:
    """The maze with this teleport, in place of any that leaves from the same cell."""
    others = (each for each in maze.teleports if each.source != teleport.source)
    return _checked(replace(maze, teleports=(*others, teleport)))


def with_change(maze: Maze, place: Place, step: int) -> Maze:
    """The maze with a timed change that opens a wall, or walls up any other cell.

    If the cell already changes at that step, the change is removed instead.
    """
    by_step = {change.step: dict(change.cells) for change in maze.changes}
    cells = by_step.setdefault(step, {})
    if cells.pop(place, None) is None:
        cells[place] = TOOLS["open" if maze.at(step).cells[place] == Cell.WALL else "wall"]
    changes = tuple(TimedChange(when, cells) for when, cells in sorted(by_step.items()) if cells)
    return _checked(replace(maze, changes=changes))


def _keeping(maze: Maze, wanted: Callable[[Place], bool]) -> Maze:
    """The maze with only the teleports and timed changes of the wanted cells.

    If that is all of them, it is the same maze.
    """
    teleports = tuple(each for each in maze.teleports if wanted(each.source) and wanted(each.target))
    changes = tuple(
        TimedChange(step, kept)
        for step, cells in maze.changes
        if (kept := {place: becomes for place, becomes in cells.items() if wanted(place)})
    )
    same = (teleports, changes) == (maze.teleports, maze.changes)
    return maze if same else replace(maze, teleports=teleports, changes=changes)


def _checked(maze: Maze) -> Maze:
    if not maze.starts.any():
        raise InputError("That would remove the start. Move the start first")
    return maze.checked()
