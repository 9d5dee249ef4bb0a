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
from sim.views.cells import LEVELS, CellValues
from sim.views.marks import Spot
from sim.views.maze import Direction, Ground, MazePlan

# A cell's size in points at which each kind of detail appears.
ALL_NUMBERS, ONE_NUMBER, WEDGES, ARROWS = 58, 28, 17, 11
LARGEST_CELL = 170
NOTABLE = 0.08  # The share of the colour scale that a δ must pass to show on a small cell.
GROUND_SHADES = np.array([0, shading.WALL, LEVELS - 1, 0, shading.BLANK, LEVELS // 8])  # In the order of `Ground`.
ICONS = {Ground.GOAL: "flag", Ground.PIT: "flame", Ground.CLIFF: "cliff"}


class Grid(NamedTuple):
    area: FRect
    cell: float
    plan: MazePlan
    room: FRect  # Marks may reach beyond the cells, as far as this.
    by_action: bool = True  # Whether each cell has a value for each action,
    undivided: bool = False  # and whether it shows only one of them.

    @property
    def rows(self) -> int:
        return self.plan.live.shape[0]

    @property
    def columns(self) -> int:
        return self.plan.live.shape[1]

    @property
    def directions(self) -> tuple[Direction, ...]:
        return self.plan.directions

    @property
    def beside_numbers(self) -> Point:
        """How far down and across from a cell's middle a line can run, clear of its numbers."""
        return (-0.19, 0.22) if self.cell >= ALL_NUMBERS else (-0.04, 0.34)

    def centre(self, row: float, column: float) -> Point:
        return self.area.x + (column + 0.5) * self.cell, self.area.y + (row + 0.5) * self.cell

    def square(self, row: int, column: int) -> FRect:
        return FRect(self.area.x + column * self.cell, self.area.y + row * self.cell, self.cell, self.cell)

    def corner(self, row: int, column: int, action: int) -> Point:
        """A point near a corner of the action's wedge, clear of its number."""
        dx, dy = self.directions[action] if self.by_action else (0.0, -1.0)
        return self.centre(row + 0.38 * dy - 0.23 * abs(dx), column + 0.38 * dx - 0.23 * abs(dy))

    def wedge(self, row: int, column: int, action: int) -> list[Point]:
        """An action's wedge without its tip, which lies under the cell's δ."""
        (x, y), (dx, dy), half = self.centre(row, column), self.directions[action], self.cell * 0.5 - 2
        corners = (-1, 0.45 * half), (-1, half), (1, half), (1, 0.45 * half)
        return [(x + (dx + side * dy) * reach, y + (dy + side * dx) * reach) for side, reach in corners]

    def locate(self, point: Point) -> Spot | None:
        across, down = (point[0] - self.area.x) / self.cell, (point[1] - self.area.y) / self.cell
        if not (0 <= across < self.columns and 0 <= down < self.rows):
            return None
        action = _action_at(np.array(across % 1 - 0.5), np.array(down % 1 - 0.5), self.directions)
        return Spot(int(down), int(across), int(action))


def fit_grid(canvas: Canvas, room: FRect, plan: MazePlan) -> Grid:
    """Places a maze in a room.

    Cells of a whole number of pixels keep their edges sharp, unless that would waste much of the room.
    """
    (rows, columns), k = plan.live.shape, canvas.scale
    pixels = min(room.w / columns, room.h / rows, room.h if canvas.style.zooms else LARGEST_CELL) * k
    pixels = int(pixels) if pixels >= 6 else pixels
    left, top = round(room.centerx * k - pixels * columns / 2), round(room.centery * k - pixels * rows / 2)
    return Grid(FRect(left / k, top / k, pixels * columns / k, pixels * rows / k), pixels / k, plan, room)


def _action_at(dx: Array, dy: Array, directions: tuple[Direction, ...]) -> Array:
    """The action whose wedge holds a point that is so far from the middle of its cell."""
    left, right, up, down = map(directions.index, ((-1, 0), (1, 0), (0, -1), (0, 1)))
    return np.where(np.abs(dx) > np.abs(dy), np.where(dx < 0, left, right), np.where(dy < 0, up, down))


def _number_pixels(
    canvas: Canvas, size: tuple[int, int], shape: tuple[int, ...], wedges: tuple[Direction, ...]
) -> tuple[Array, Surface]:
    """The number of each pixel's cell or wedge, and a surface to colour."""
    rows, columns = shape
    across, down = ((np.arange(pixels) + 0.5) * count / pixels for pixels, count in zip(size, shape[::-1], strict=True))
    numbers = down.astype(np.intp)[:, None] * columns + across.astype(np.intp)
    if wedges:
        side = size[0] // columns  # Cells with wedges are a whole number of pixels across, and all alike.
        within = (np.arange(side) + 0.5) / side - 0.5
        numbers *= len(wedges)
        numbers.reshape(rows, side, columns, side)[:] += _action_at(within[None, :], within[:, None], wedges)[:, None]
    return numbers, Surface(size, 0, 32)


def stamp_cells(canvas: Canvas, grid: Grid, where: Array, sprite: Surface, offset: Point = (0, 0)) -> None:
    rows, columns = np.nonzero(where)
    x, y = grid.centre(rows + offset[0], columns + offset[1])  # type: ignore[arg-type]
    places = np.rint(np.column_stack((x, y)) * canvas.scale - np.array(sprite.size) / 2).astype(int).tolist()
    canvas.surface.fblits([(sprite, place) for place in places])


def paint(canvas: Canvas, grid: Grid, cells: CellValues) -> None:
    box, plan = canvas.pixels(grid.area), grid.plan
    if box.w < 1 or box.h < 1:
        return
    wedges = cells.numbers and grid.by_action and not grid.undivided and grid.cell >= WEDGES
    wedges &= box.w % grid.columns == 0 and box.w * grid.rows == box.h * grid.columns
    numbers, surface = canvas.keep(_number_pixels, box.size, plan.live.shape, plan.directions * wedges)
    values, tried = (cells.values, cells.tried) if wedges else (cells.summary[..., None], cells.visited[..., None])
    shades = shading.levels(cells, values)
    shades += np.where(tried, 0, shading.UNTRIED) if grid.cell >= ARROWS else _tints(cells)[..., None]
    lifeless, fixed = canvas.keep(_lifeless_cells, plan)
    shades.reshape(plan.live.size, -1)[lifeless] = fixed[:, None]

    packed = shading.packed_colours(canvas.theme).take(shades.ravel())
    packed.take(numbers, out=pygame.surfarray.pixels2d(surface).T, mode="clip")
    canvas.surface.blit(surface, box)
    if grid.cell >= ARROWS:
        canvas.surface.blit(canvas.keep(_lines_and_icons, plan, box.size, wedges), box)


def _tints(cells: CellValues) -> Array:
    """A tint for each cell, since cells too small to write on show δ and a wrong greedy action by their colour."""
    tints, surprises = (~cells.visited).astype(np.intp) * shading.UNTRIED, cells.surprises(NOTABLE)
    tints[surprises > 0], tints[surprises < 0] = shading.BETTER, shading.WORSE
    if cells.wrong is not None:
        tints[cells.wrong] = shading.WRONG
    return tints


def _lifeless_cells(canvas: Canvas, plan: MazePlan) -> tuple[Array, Array]:
    """The cells that have no values, and the shade of each."""
    lifeless = np.flatnonzero(~plan.live)
    return lifeless, GROUND_SHADES[plan.ground.ravel()[lifeless]]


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


def _lines_and_icons(canvas: Canvas, plan: MazePlan, pixels: tuple[int, int], wedges: bool) -> Surface:
    layer, size = Surface(pixels, pygame.SRCALPHA), pixels[0] // plan.live.shape[1]
    frames = [_frame(canvas.theme, size, canvas.scale, each) for each in (False, wedges)]
    layer.fblits([(frames[plan.live.item(at)], (at[1] * size, at[0] * size)) for at in np.ndindex(plan.live.shape)])
    labelled = size / canvas.scale >= ALL_NUMBERS - 10
    for row, column in np.argwhere(plan.ground > Ground.WALL).tolist():
        pieces = _exit_pieces(canvas, Ground(plan.ground[row, column]), plan.rewards.item(row, column), size, labelled)
        for sprite, down in pieces:
            layer.blit(sprite, sprite.get_rect(center=((column + 0.5) * size, (row + 0.5) * size + size * down)))
    if labelled or (canvas.style.large_labels and size / canvas.scale >= ONE_NUMBER):
        label = fonts.render("S", "bold", canvas.whole(max(10, canvas.least)), canvas.theme.soft)
        for row, column in plan.starts.tolist():
            centre = (column + 0.14) * size, (row + (0.86 if labelled else 0.78)) * size
            layer.blit(label, label.get_rect(center=centre))
    return layer


def _exit_pieces(
    canvas: Canvas, ground: Ground, reward: float, size: int, labelled: bool
) -> list[tuple[Surface, float]]:
    """An exit's or a cliff's icon and reward, each with how far below the cell's middle it goes."""
    theme, large, words = canvas.theme, canvas.style.large_labels, plain(reward, signed=True)
    if ground == Ground.HOLE:
        disc = sprites.disc(round(size * 0.62), mix(theme.neutral, (0, 0, 0), 0.8))
        zero = fonts.render("0", "bold", round(size * 0.3), THEMES["dark"].text)
        return [(disc, 0), (zero, 0)] if large and labelled else [(disc, 0)]
    # From afar, the reward says more than an icon does, unless it would make the goal look like a pit.
    if large and not (ground == Ground.GOAL and reward < 0):
        share = 0.31 if len(words) > 3 else 0.36 if labelled else 0.45
        label = fonts.render(words, "bold", round(size * share), theme.text)
        if size * 0.31 >= canvas.least * canvas.scale and label.width < size * 0.96:
            return [(label, 0)]
    icon = sprites.shapes(round(size * (0.38 if labelled else 0.6)), theme.text, sprites.ICONS[ICONS[ground]])
    if large or not labelled:
        return [(icon, 0)]
    return [(icon, -0.11), (fonts.render(words, "bold", round(size * 0.18), theme.text), 0.26)]
