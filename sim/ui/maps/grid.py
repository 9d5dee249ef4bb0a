"""A maze's place on screen, and the colouring of its cells.

Each pixel is given the number of its wedge once. Colouring is then one array look-up, whatever the maze's size.
"""

import functools
from typing import NamedTuple

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.values.model import Array
from sim.numerals import plain
from sim.ui.drawing import fonts, sprites
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import THEMES, Theme, mix
from sim.ui.maps import shading
from sim.ui.maps.maze_extras import extras_layer, has_extras
from sim.ui.maps.shading import LEVELS, MapLayers
from sim.worlds.maze.maze import DOWN, LEFT, OFFSETS, RIGHT, UP, Cell, Maze

# A cell's size in points at which each kind of detail appears.
ALL_NUMBERS, ONE_NUMBER, WEDGES, ARROWS = 58, 28, 17, 11
LARGEST_CELL = 170
NOTABLE = 0.08  # The share of the colour scale that a δ must pass to show on a small cell.
DIRECTIONS = tuple((float(right), float(down)) for down, right in OFFSETS)


class Grid(NamedTuple):
    area: FRect
    rows: int
    columns: int
    cell: float
    moves: tuple[int, ...] = Maze.moves  # The way that each action points.
    undivided: bool = False  # Whether each cell shows one value, and has no wedges.

    @property
    def directions(self) -> tuple[Point, ...]:
        """For each action, a step across and down the screen."""
        return tuple(DIRECTIONS[move] for move in self.moves)

    def centre(self, row: float, column: float) -> Point:
        return self.area.x + (column + 0.5) * self.cell, self.area.y + (row + 0.5) * self.cell

    def square(self, row: int, column: int) -> FRect:
        return FRect(self.area.x + column * self.cell, self.area.y + row * self.cell, self.cell, self.cell)

    def wedge(self, row: int, column: int, action: int) -> list[Point]:
        """An action's wedge without its tip, which lies under the cell's δ."""
        (x, y), (dx, dy), half = self.centre(row, column), self.directions[action], self.cell * 0.5 - 2
        corners = (-1, 0.45 * half), (-1, half), (1, half), (1, 0.45 * half)
        return [(x + (dx + side * dy) * reach, y + (dy + side * dx) * reach) for side, reach in corners]

    def locate(self, point: Point) -> tuple[int, int, int] | None:
        """The row, column and action under a point."""
        across, down = (point[0] - self.area.x) / self.cell, (point[1] - self.area.y) / self.cell
        if not (0 <= across < self.columns and 0 <= down < self.rows):
            return None
        return int(down), int(across), int(_action_at(np.array(across % 1 - 0.5), np.array(down % 1 - 0.5), self.moves))


def fit_grid(canvas: Canvas, room: FRect, rows: int, columns: int, moves: tuple[int, ...] = Maze.moves) -> Grid:
    """Cells of a whole number of pixels keep their edges sharp, unless that would waste much of the room."""
    pixels = min(room.w / columns, room.h / rows, room.h if canvas.hall else LARGEST_CELL) * canvas.scale
    pixels = int(pixels) if pixels >= 6 else pixels
    left, top = (
        round(middle * canvas.scale - pixels * count / 2)
        for middle, count in zip(room.center, (columns, rows), strict=True)
    )
    k = canvas.scale
    return Grid(FRect(left / k, top / k, pixels * columns / k, pixels * rows / k), rows, columns, pixels / k, moves)


def _action_at(dx: Array, dy: Array, moves: tuple[int, ...]) -> Array:
    """The action whose wedge holds a point that is so far from the middle of its cell."""
    left, right, up, down = map(moves.index, (LEFT, RIGHT, UP, DOWN))
    return np.where(np.abs(dx) > np.abs(dy), np.where(dx < 0, left, right), np.where(dy < 0, up, down))


def _number_pixels(size: tuple[int, int], grid: Grid, wedges: bool) -> Array:
    rows, columns = grid.rows, grid.columns
    across, down = (
        (np.arange(pixels) + 0.5) * count / pixels for pixels, count in zip(size, (columns, rows), strict=True)
    )
    cells = down.astype(np.intp)[:, None] * columns + across.astype(np.intp)
    if not wedges:
        return cells
    side = size[0] // columns  # Cells with wedges are a whole number of pixels across, and all alike.
    within = (np.arange(side) + 0.5) / side - 0.5
    cells *= 4
    cells.reshape(rows, side, columns, side)[:] += _action_at(within[None, :], within[:, None], grid.moves)[:, None]
    return cells


def stamp_cells(canvas: Canvas, grid: Grid, where: Array, sprite: Surface, offset: Point = (0, 0)) -> None:
    rows, columns = np.nonzero(where)
    x, y = grid.centre(rows + offset[0], columns + offset[1])  # type: ignore[arg-type]
    places = np.rint(np.column_stack((x, y)) * canvas.scale - np.array(sprite.size) / 2).astype(int).tolist()
    canvas.surface.fblits([(sprite, place) for place in places])


def paint(canvas: Canvas, grid: Grid, maze: Maze, layers: MapLayers, show_values: bool) -> None:
    box = canvas.pixels(grid.area)
    if box.w < 1 or box.h < 1:
        return
    wedges = show_values and not grid.undivided and grid.cell >= WEDGES and layers.values.shape[2] == len(DIRECTIONS)
    wedges &= box.w % grid.columns == 0 and box.w * grid.rows == box.h * grid.columns
    numbers, surface = canvas.keep(
        "pixels",
        (box.size, maze.shape, grid.moves, wedges),
        lambda: (_number_pixels(box.size, grid, wedges), Surface(box.size, 0, 32)),
    )
    values, tried = (layers.values, layers.tried) if wedges else (layers.summary[..., None], layers.visited[..., None])
    shades = layers.scale.levels(values) if show_values else np.full(values.shape, LEVELS // 2)
    shades += np.where(tried, 0, shading.UNTRIED * LEVELS) if grid.cell >= ARROWS else _tints(layers)[..., None]
    special, fixed = canvas.keep("special", maze, lambda: _special_cells(maze))
    shades.reshape(maze.cells.size, -1)[special] = fixed[:, None]

    packed = shading.packed_colours(canvas.theme).take(shades.ravel())
    packed.take(numbers, out=pygame.surfarray.pixels2d(surface).T, mode="clip")
    canvas.surface.blit(surface, box)
    if grid.cell >= ARROWS:
        lines = canvas.keep("lines", (maze, box.size, wedges), lambda: _lines_and_icons(canvas, maze, box, wedges))
        canvas.surface.blit(lines, box)


def paint_extras(canvas: Canvas, grid: Grid, maze: Maze, bare: bool) -> None:
    """`bare` cells have no numbers or arrows to keep clear of."""
    box = canvas.pixels(grid.area)
    if has_extras(maze) and box.w > 0 and box.h > 0:
        layer = canvas.keep("extras", (maze, box.size, bare), lambda: extras_layer(canvas, maze, box.size, bare))
        canvas.surface.blit(layer, box)


def _tints(layers: MapLayers) -> Array:
    """Cells too small to write on show δ, and a wrong greedy action, by their colour."""
    tints = (~layers.visited).astype(np.intp) * (shading.UNTRIED * LEVELS)
    errors = layers.expected if layers.expected is not None else layers.td_error
    if errors is not None:
        notable = NOTABLE * (layers.scale.high - layers.scale.low)
        tints[(errors > notable) & layers.visited] = shading.BETTER * LEVELS
        tints[(errors < -notable) & layers.visited] = shading.WORSE * LEVELS
    if layers.wrong is not None:
        tints[layers.wrong] = shading.WRONG * LEVELS
    return tints


def _exit_kinds(maze: Maze) -> Array:
    """1 for a goal, −1 for a pit and 0 for a hole. Where every exit costs something, the cheapest is the goal."""
    exits = maze.rewards[maze.cells == Cell.EXIT]
    best = exits.max() if exits.size else 0
    return np.where((maze.rewards == best) & (best < 0), 1, np.sign(maze.rewards)).astype(int)


def _special_cells(maze: Maze) -> tuple[Array, Array]:
    """The cells that have no values, and the colour of each."""
    cells, kinds = maze.cells.ravel(), _exit_kinds(maze).ravel()
    special = np.flatnonzero(~maze.live)
    by_kind = np.array([shading.UNTRIED * LEVELS + LEVELS // 2, LEVELS - 1, 0])
    shades = np.select([cells == Cell.WALL, cells == Cell.CLIFF], [shading.WALL * LEVELS, LEVELS // 8], by_kind[kinds])
    return special, shades[special]


@functools.lru_cache(maxsize=16)
def _frame(theme: Theme, size: int, scale: float, wedges: bool) -> Surface:
    """One cell's gap, rounded corners and diagonals: a stencil to lay over its colours."""
    gap = max(min(size * 0.022, 2 * scale), 0.5)

    def draw(large: Surface, k: int) -> None:
        whole = large.get_rect()
        large.fill((*theme.panel, 255))
        inner = whole.inflate(-2 * round(gap * k), -2 * round(gap * k))
        pygame.draw.rect(large, (*theme.panel, 0), inner, border_radius=round(size * k * 0.05))
        if wedges:
            lines = Surface(whole.size, pygame.SRCALPHA)
            lines.fill((*theme.panel, 0))
            width = round(k * max(scale * min(size / scale / 50, 1.6), 1))
            pygame.draw.line(lines, (*theme.panel, 170), whole.topleft, whole.bottomright, width)
            pygame.draw.line(lines, (*theme.panel, 170), whole.topright, whole.bottomleft, width)
            large.blit(lines, (0, 0))

    return sprites.smooth((size, size), theme.panel, draw)


def _lines_and_icons(canvas: Canvas, maze: Maze, box: pygame.Rect, wedges: bool) -> Surface:
    theme, size = canvas.theme, box.w // maze.cells.shape[1]
    layer = Surface(box.size, pygame.SRCALPHA)
    plain_frame, wedge_frame = (_frame(theme, size, canvas.scale, each) for each in (False, wedges))
    live = maze.live
    layer.fblits(
        [(wedge_frame if live[at] else plain_frame, (at[1] * size, at[0] * size)) for at in np.ndindex(live.shape)]
    )

    kinds, labelled = _exit_kinds(maze), size / canvas.scale >= ALL_NUMBERS - 10
    for row, column in np.argwhere((maze.cells == Cell.EXIT) | (maze.cells == Cell.CLIFF)).tolist():
        x, y, reward = (column + 0.5) * size, (row + 0.5) * size, float(maze.rewards[row, column])
        name = "cliff" if maze.cells[row, column] == Cell.CLIFF else ("hole", "flag", "flame")[kinds[row, column]]
        words = "−100" if name == "cliff" else plain(reward, signed=True)
        # From afar, the reward says more than an icon does, unless it would make the goal look like a pit.
        if canvas.hall and name != "hole" and not (name == "flag" and reward < 0):
            label = fonts.render(
                words, "bold", round(size * (0.31 if len(words) > 3 else 0.36 if labelled else 0.45)), theme.text
            )
            if size * 0.31 >= canvas.least * canvas.scale and label.width < size * 0.96:
                layer.blit(label, label.get_rect(center=(x, y)))
                continue
        raised = labelled and name != "hole" and not canvas.hall
        if name == "hole":
            icon = sprites.disc(round(size * 0.62), mix(theme.neutral, (0, 0, 0), 0.8))
        else:
            icon = sprites.shapes(round(size * (0.38 if labelled else 0.6)), theme.text, sprites.ICONS[name])
        layer.blit(icon, icon.get_rect(center=(x, y - size * 0.11 * raised)))
        if name == "hole" and canvas.hall and labelled:
            label = fonts.render("0", "bold", round(size * 0.3), THEMES["dark"].text)
            layer.blit(label, label.get_rect(center=(x, y)))
        if raised:
            label = fonts.render(words, "bold", round(size * 0.18), theme.text)
            layer.blit(label, label.get_rect(center=(x, y + size * 0.26)))
    if (labelled or (canvas.hall and size / canvas.scale >= ONE_NUMBER)) and not maze.starts_anywhere:
        for row, column in np.argwhere(maze.cells == Cell.START).tolist():
            label = fonts.render("S", "bold", canvas.whole(max(10, canvas.least)), theme.soft)
            layer.blit(
                label, label.get_rect(center=((column + 0.14) * size, (row + (0.86 if labelled else 0.78)) * size))
            )
    return layer
