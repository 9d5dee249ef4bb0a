"""The values and arrows on a maze's cells. They give way to colour as the cells shrink."""

import math
from collections.abc import Sequence

import numpy as np
from pygame import Surface

from agents.values.model import Array
from sim.numerals import brief
from sim.ui.drawing import sprites
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import Colour, mix
from sim.ui.maps.grid import ALL_NUMBERS, ARROWS, ONE_NUMBER, Grid, stamp_cells
from sim.ui.maps.td_errors import PILLS, draw_pills, draw_signs
from sim.views.cells import CellValues
from sim.views.ink import estimate_ink
from sim.views.maze import MazeCells

MOST_FULLY_LABELLED = 100  # With more cells than this, the numbers would cost a frame and nobody could read them all.
MOST_LABELLED = 230
TWO_ESTIMATES = 72  # The cell size at which an action has room for two numbers.
LONGEST_ARROW, ARROW_GAP = 0.42, 0.05  # In cells: a certain action's arrow, and how far from the middle each starts.
SHORTEST_ARROW = 3  # Pixels.


def draw_labels(canvas: Canvas, grid: Grid, maze: MazeCells) -> None:
    """Draws as much on each cell as it has room for.

    On large cells, two estimates are written in place of their mean.
    """
    if grid.cell < ARROWS:
        return
    cells, live, masks = maze.values, grid.plan.live, maze.values.greedy()
    labelled = grid.cell >= ONE_NUMBER and live.sum() <= MOST_LABELLED
    full = grid.cell >= ALL_NUMBERS and live.sum() <= MOST_FULLY_LABELLED and grid.by_action
    if cells.chances is not None and not full:
        _draw_round_chances(canvas, grid, cells, cells.chances, labelled)
    elif not labelled:
        draw_arrows(canvas, grid, masks * live * cells.arrows)
        draw_signs(canvas, grid, cells, down=-0.26)
    else:
        paired = full and len(maze.estimates) == 2 and grid.cell >= TWO_ESTIMATES and cells.numbers and not cells.signed
        cells = cells._replace(numbers=False) if paired else cells
        for row, column in np.argwhere(live).tolist():
            (_draw_full if full else _draw_brief)(canvas, grid, cells, row, column, masks.item(row, column))
            if paired:
                _draw_estimates(canvas, grid, cells, maze.estimates, row, column)
        if grid.cell < PILLS:
            draw_signs(canvas, grid, cells, down=0.3)
    draw_wrong(canvas, grid, cells)


def draw_wrong(canvas: Canvas, grid: Grid, cells: CellValues) -> None:
    if cells.wrong is not None:
        ring = sprites.ring(canvas.whole(grid.cell), canvas.whole(min(grid.cell / 14, 2.5)), canvas.theme.bad)
        stamp_cells(canvas, grid, cells.wrong, ring)


def _draw_full(canvas: Canvas, grid: Grid, cells: CellValues, row: int, column: int, mask: int) -> None:
    theme, cell, (x, y) = canvas.theme, grid.cell, grid.centre(row, column)
    size = min(max(cell * 0.128, 9.5), 17)
    values, tried = cells.values[row, column].tolist(), cells.tried[row, column].tolist()
    inks = theme.faint, mix(theme.text, theme.high, 0.18)
    for action, (dx, dy) in enumerate(grid.directions):
        greedy = bool(mask >> action & 1)
        if cells.numbers:
            ink, face = (theme.text, "bold") if greedy and tried[action] else (inks[tried[action]], "regular")
            edge, room = (x + dx * cell * 0.455, y + dy * cell * 0.36), cell * (0.28 if dx else 0.6)
            canvas.text(cells.written(values[action], (row, column)), *edge, size, ink, (1 + dx) / 2, face, room)
        if cells.arrows and (greedy or cells.chances is not None):
            spot = (x + dx * cell * 0.35, y + cell * 0.155) if dx else (x, y + dy * cell * 0.2)
            length = 0.16 if cells.chances is None else 0.2 * math.sqrt(cells.chances[row, column, action])
            canvas.arrow(*spot, cell * length, (dx, dy), theme.text if mask == 1 << action else theme.soft)
    draw_pills(canvas, x, y, cells.pills(row, column), size * 0.84, stacked=cell >= 80)


def _draw_estimates(
    canvas: Canvas, grid: Grid, cells: CellValues, estimates: Sequence[Array], row: int, column: int
) -> None:
    """Draws a cell's two estimates, with the first to the left of the second or above it."""
    cell, (x, y), size = grid.cell, grid.centre(row, column), min(max(grid.cell * 0.11, 9), 15)
    for number, estimate in enumerate(estimates):
        for action, (dx, dy) in enumerate(grid.directions):
            across, down = (dx * 0.455, (number - 0.85) * 0.13) if dx else ((number - 0.5) * 0.28, dy * 0.38)
            ink = canvas.colour(estimate_ink(number) if cells.tried[row, column, action] else "faint")
            text = brief(estimate[row, column, action])
            canvas.text(text, x + across * cell, y + down * cell, size, ink, (1 + dx) / 2, "bold", cell * 0.26)


def _draw_round_chances(canvas: Canvas, grid: Grid, cells: CellValues, chances: Array, labelled: bool) -> None:
    """The arrows fill the middle of each cell, and its numbers move to the corners."""
    theme, cell, live = canvas.theme, grid.cell, grid.plan.live
    if cells.arrows:
        draw_chances(canvas, grid, chances, live & cells.visited, theme.text)
        if labelled:
            draw_chances(canvas, grid, chances, live & ~cells.visited, theme.faint)
    size, pills = min(max(cell * 0.15, 9), 17), labelled and cell >= ALL_NUMBERS
    for row, column in np.argwhere(live).tolist() if labelled else ():
        x, y = grid.centre(row, column)
        if cells.numbers:
            text = cells.written(cells.summary[row, column], (row, column))
            ink = theme.text if cells.visited[row, column] else theme.faint
            canvas.text(text, x - cell * 0.44, y - cell * 0.33, size, ink, face="bold", room=cell * 0.4)
        if pills:
            draw_pills(canvas, x + cell * 0.27, y + cell * 0.35, cells.pills(row, column), max(size * 0.7, 8))
    if not pills:
        draw_signs(canvas, grid, cells, down=0.3)


def _draw_brief(canvas: Canvas, grid: Grid, cells: CellValues, row: int, column: int, mask: int) -> None:
    theme, cell, (x, y), size = canvas.theme, grid.cell, grid.centre(row, column), min(max(grid.cell * 0.2, 10), 18)
    if cells.numbers:
        ink, face = (theme.text, "bold") if cells.visited[row, column] else (theme.faint, "regular")
        above = y - cell * (0.29 if cell >= PILLS else 0.22)
        canvas.text(cells.written(cells.summary[row, column], (row, column)), x, above, size, ink, CENTRE, face)
    if mask and cells.arrows:
        canvas.stamp(arrows_sprite(canvas, grid, mask, max(cell * 0.3, 12)), x, y + cell * 0.16 * (cell < PILLS))
    if cell >= PILLS:
        draw_pills(canvas, x, y + cell * 0.3, cells.pills(row, column), max(size * 0.75, 8.5))


def arrows_sprite(canvas: Canvas, grid: Grid, mask: int, size: float) -> Surface:
    ways = tuple(way for action, way in enumerate(grid.directions) if mask >> action & 1)
    return sprites.arrows(canvas.whole(size), canvas.theme.text if len(ways) == 1 else canvas.theme.soft, ways)


def draw_arrows(canvas: Canvas, grid: Grid, masks: Array) -> None:
    size = min(grid.cell * 0.6, 8 + grid.cell * 0.2)
    for mask in np.unique(masks[masks > 0]).tolist():
        stamp_cells(canvas, grid, masks == mask, arrows_sprite(canvas, grid, mask, size))


def draw_chances(canvas: Canvas, grid: Grid, chances: Array, where: Array, colour: Colour) -> None:
    """Each arrow has an area in proportion to its chance."""
    lengths = np.rint(np.sqrt(chances) * (LONGEST_ARROW * grid.cell * canvas.scale)).astype(int) * where[..., None]
    for action, (dx, dy) in enumerate(grid.directions):
        for length in np.unique(lengths[..., action]).tolist():
            if length >= SHORTEST_ARROW:
                sprite = sprites.arrows(length, colour, ((dx, dy),))
                reach = ARROW_GAP + length / canvas.scale / grid.cell / 2
                stamp_cells(canvas, grid, lengths[..., action] == length, sprite, (dy * reach, dx * reach))
