"""A maze, with each cell's value and an arrow for each of its best moves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from agents.values.model import Array
from sim.plots.colours import BLUE, FAINT, INK, ORANGE, SOFT, WALL, ZERO, add_colour_bar, shades
from sim.plots.finite_values import FiniteValues, Show
from sim.plots.lettering import signed, write, written
from sim.worlds.maze.maze import LETTERS, OFFSETS, Cell, Maze

MOST_NUMBERS, MOST_ARROWS = 16, 50  # With more cells along a side, these would be too small to read.
CLIFF = "#8a3c00"
# Outlines that point to the right, from the middle of a cell.
ARROW = np.array([(0, -0.022), (0.22, -0.022), (0.22, -0.1), (0.4, 0), (0.22, 0.1), (0.22, 0.022), (0, 0.022)])
ARROWHEAD = np.array([(0.35, -0.1), (0.47, 0), (0.35, 0.1)])


def grid_size(maze: Maze) -> tuple[float, float]:
    """The picture's width and height in inches."""
    rows, columns = maze.cells.shape
    cell = min(0.9, 9 / columns, 6 / rows)
    return max(columns * cell + 1.2 * (max(rows, columns) > MOST_NUMBERS), 4), max(rows * cell, 1) + 0.7


def draw_grid(ax: Axes, maze: Maze, shown: FiniteValues, show: Show) -> None:
    rows, columns = maze.cells.shape
    side, values = max(rows, columns), shown.values.reshape(rows, columns)
    numbered, shaded = show.values and side <= MOST_NUMBERS, show.values or side > MOST_ARROWS
    arrowed = show.arrows and side <= MOST_ARROWS
    scale = shades(values[maze.live])
    colours = np.asarray(scale.to_rgba(values)) if shaded else np.tile(to_rgba(ZERO), (rows, columns, 1))
    exits = maze.cells == Cell.EXIT
    goals = exits & (maze.rewards == maze.rewards[exits].max(initial=-np.inf))
    kinds = (maze.cells == Cell.WALL, WALL), (maze.cells == Cell.CLIFF, CLIFF), (exits, ORANGE), (goals, BLUE)
    for cells, colour in kinds:
        colours[cells] = to_rgba(colour)
    if side <= MOST_ARROWS:
        edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
        ax.pcolormesh(*edges, colours, edgecolors=FAINT, linewidth=min(0.6, 8 / side))
    else:
        ax.imshow(colours, interpolation="none")  # One small image, in place of thousands of shapes.
    if numbered:
        texts = written(values[maze.live])
        height = min(0.26, (0.95 if arrowed else 1.1) / max(map(len, texts)))
        for (row, column), text in zip(np.argwhere(maze.live), texts, strict=True):
            write(ax, column, row, text, height)
    elif shaded:
        add_colour_bar(ax, scale, "Value")
    if arrowed and shown.greedy is not None:
        _draw_arrows(ax, maze, shown.greedy, ARROWHEAD if numbered else ARROW)
    if side <= MOST_NUMBERS:
        _label_cells(ax, maze, _step_reward(shown) if numbered else None)
    else:
        _mark_ends(ax, maze, goals, arrowed)
    ax.add_patch(Rectangle((-0.5, -0.5), columns, rows, fill=False, edgecolor=WALL, linewidth=1, clip_on=False))
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5 + 0.9 * bool(maze.wind), -0.5), aspect="equal")
    ax.set_axis_off()
    if maze.wind:
        _label_wind(ax, maze)


def _draw_arrows(ax: Axes, maze: Maze, greedy: Array, outline: Array) -> None:
    states, actions = np.nonzero(greedy & maze.live.reshape(-1, 1))
    down, right = np.array(OFFSETS)[np.array(maze.moves)[actions]].T
    row, column = np.divmod(states, maze.cells.shape[1])
    turned = (column + 1j * row)[:, None] + (right + 1j * down)[:, None] * (outline @ (1, 1j))
    corners = np.stack((turned.real, turned.imag), axis=-1)
    ax.add_collection(PolyCollection(list(corners), facecolors=INK, linewidths=0, zorder=3, gid="arrows"))


def _step_reward(shown: FiniteValues) -> float | None:
    """What every move pays, if all pay the same."""
    assert shown.table is not None
    outcomes = shown.table.outcomes[shown.table.live]
    paid = np.unique(outcomes["reward"][outcomes["chance"] > 0])
    return float(paid[0]) if len(paid) == 1 else None


def _label_cells(ax: Axes, maze: Maze, step_reward: float | None) -> None:
    """An exit shows its reward. If that is only what any step pays, it shows its value of 0 among the other values."""
    for row, column in np.argwhere(maze.cells == Cell.EXIT):
        text = "0" if maze.rewards[row, column] == step_reward else signed(maze.rewards[row, column])
        write(ax, column, row, text, min(0.28, 1.2 / len(text)), color="white", weight="bold")
    for row, column in np.argwhere(maze.cells == Cell.CLIFF):
        write(ax, column, row, "cliff", 0.22, color="white")
    for row, column in np.argwhere(maze.cells == Cell.START) if not maze.starts_anywhere else ():
        write(ax, column - 0.44, row - 0.34, "S", 0.2, ha="left", weight="bold")
    for letter, (source, target, reward) in zip(LETTERS, maze.teleports, strict=False):
        write(ax, source[1] - 0.44, source[0] + 0.35, letter, 0.18, ha="left", weight="bold")
        write(ax, source[1] + 0.46, source[0] + 0.35, signed(reward), 0.15, ha="right")
        write(ax, target[1] + 0.46, target[0] - 0.35, f"{letter}′", 0.18, ha="right", weight="bold")


def _mark_ends(ax: Axes, maze: Maze, goals: Array, arrowed: bool) -> None:
    """One cell of a large maze would be lost without a mark. A dot would hide the start's arrow, so that is framed."""
    for cells, marker, colour in ((maze.starts, "o", INK), (goals, "*", BLUE)):
        if cells.sum() > MOST_NUMBERS:
            continue
        rows, columns = np.nonzero(cells)
        if marker == "o" and arrowed:
            for corner in zip(columns - 0.5, rows - 0.5, strict=True):
                ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=ORANGE, lw=1.8, zorder=4, clip_on=False))
        else:
            size = 6 if marker == "o" else 12
            ax.plot(columns, rows, marker, color=colour, markersize=size, markeredgecolor="white", clip_on=False)


def _label_wind(ax: Axes, maze: Maze) -> None:
    rows, columns = maze.cells.shape
    if max(rows, columns) <= MOST_ARROWS:
        for column, push in enumerate(maze.wind):
            write(ax, column, rows - 0.25, f"{'↑' if push > 0 else '↓'}{abs(push)}" if push else "0", 0.26, color=SOFT)
        write(ax, (columns - 1) / 2, rows + 0.15, "Wind", 0.26, color=SOFT)
