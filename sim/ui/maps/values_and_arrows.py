"""The values and arrows on a maze's cells. They give way to colour as the cells shrink."""

import math
from collections.abc import Sequence

import numpy as np
from pygame import FRect, Surface

from agents.values.model import Array
from sim.numerals import brief
from sim.ui.drawing import sprites
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import mix
from sim.ui.maps.chances import draw_chances
from sim.ui.maps.grid import ALL_NUMBERS, ARROWS, DIRECTIONS, ONE_NUMBER, Grid, stamp_cells
from sim.ui.maps.shading import MapLayers, greedy_masks
from sim.ui.maps.td_errors import PILLS, draw_errors, draw_signs

MOST_FULLY_LABELLED = 100  # Cells. Beyond these, the numbers would cost a frame and nobody could read them all.
MOST_LABELLED = 230
TWO_ESTIMATES = 72  # The cell size at which an action has room for two numbers.


def draw_labels(
    canvas: Canvas, grid: Grid, layers: MapLayers, live: Array, shown: set[str], estimates: Sequence[Array] = ()
) -> None:
    """On large cells, the two `estimates` that the values are the mean of are written in their place."""
    if grid.cell < ARROWS:
        return
    masks, count = shown_masks(layers, live), int(live.sum())
    labelled = grid.cell >= ONE_NUMBER and count <= MOST_LABELLED
    full = grid.cell >= ALL_NUMBERS and count <= MOST_FULLY_LABELLED and layers.values.shape[2] > 1
    if layers.chances is not None and not full:
        _draw_round_chances(canvas, grid, layers, layers.chances, live, shown, labelled)
    elif not labelled:
        draw_arrows(canvas, grid, masks * live * ("policy" in shown))
        draw_signs(canvas, grid, layers, live, down=-0.26)
    else:
        paired = full and len(estimates) == 2 and grid.cell >= TWO_ESTIMATES and "q" in shown and not layers.signed
        shown = shown - {"q"} if paired else shown
        for row, column in np.argwhere(live).tolist():
            (_draw_full if full else _draw_brief)(canvas, grid, layers, row, column, int(masks[row, column]), shown)
            if paired:
                _draw_estimates(canvas, grid, layers, estimates, row, column)
        if grid.cell < PILLS:
            draw_signs(canvas, grid, layers, live, down=0.3)
    draw_wrong(canvas, grid, layers)


def shown_masks(layers: MapLayers, live: Array) -> Array:
    """The greedy actions of the cells that have been visited."""
    if layers.preferences is None:
        return np.zeros(live.shape, np.int64)
    return greedy_masks(layers.preferences) * layers.visited


def draw_wrong(canvas: Canvas, grid: Grid, layers: MapLayers) -> None:
    if layers.wrong is not None:
        stamp_cells(
            canvas,
            grid,
            layers.wrong,
            sprites.ring(canvas.whole(grid.cell), canvas.whole(min(grid.cell / 14, 2.5)), canvas.theme.bad),
        )


def _draw_full(
    canvas: Canvas, grid: Grid, layers: MapLayers, row: int, column: int, mask: int, shown: set[str]
) -> None:
    theme, cell, (x, y) = canvas.theme, grid.cell, grid.centre(row, column)
    size = min(max(cell * 0.128, 9.5), 17)
    values, tried = layers.values[row, column].tolist(), layers.tried[row, column].tolist()
    inks = theme.faint, mix(theme.text, theme.high, 0.18)
    for action, (dx, dy) in enumerate(grid.directions):
        greedy = bool(mask >> action & 1)
        if "q" in shown:
            strong = greedy and tried[action]
            ink, face = (theme.text, "bold") if strong else (inks[tried[action]], "regular")
            edge = x + dx * cell * 0.455, y + dy * cell * 0.36
            canvas.text(
                brief(values[action], layers.signed),
                *edge,
                size,
                ink,
                (1 + dx) / 2,
                face,
                room=cell * (0.28 if dx else 0.6),
            )
        if "policy" in shown and (greedy or layers.chances is not None):
            spot = (x + dx * cell * 0.35, y + cell * 0.155) if dx else (x, y + dy * cell * 0.2)
            ink = theme.text if mask == 1 << action else theme.soft
            length = 0.16 if layers.chances is None else 0.2 * math.sqrt(layers.chances[row, column, action])
            canvas.arrow(*spot, cell * length, (dx, dy), ink)
    if layers.visited[row, column]:
        draw_errors(canvas, layers, row, column, x, y, size * 0.84, stacked=cell >= 80)


def _draw_estimates(
    canvas: Canvas, grid: Grid, layers: MapLayers, estimates: Sequence[Array], row: int, column: int
) -> None:
    """The first is to the left of the second, or above it."""
    theme, cell, (x, y) = canvas.theme, grid.cell, grid.centre(row, column)
    size = min(max(cell * 0.11, 9), 15)
    for number, estimate in enumerate(estimates):
        for action, (dx, dy) in enumerate(grid.directions):
            across, down = (dx * 0.455, (number - 0.85) * 0.13) if dx else ((number - 0.5) * 0.28, dy * 0.38)
            ink = theme.estimate(number) if layers.tried[row, column, action] else theme.faint
            text = brief(estimate[row, column, action])
            canvas.text(text, x + across * cell, y + down * cell, size, ink, (1 + dx) / 2, "bold", cell * 0.26)


def _draw_round_chances(
    canvas: Canvas, grid: Grid, layers: MapLayers, chances: Array, live: Array, shown: set[str], labelled: bool
) -> None:
    """The arrows fill the middle of each cell, and its numbers move to the corners."""
    theme, cell = canvas.theme, grid.cell
    if "policy" in shown:
        draw_chances(canvas, grid, chances, live & layers.visited, theme.text)
        if labelled:
            draw_chances(canvas, grid, chances, live & ~layers.visited, theme.faint)
    size, pills = min(max(cell * 0.15, 9), 17), labelled and cell >= ALL_NUMBERS
    for row, column in np.argwhere(live).tolist() if labelled else ():
        (x, y), visited = grid.centre(row, column), layers.visited[row, column]
        if "q" in shown:
            text, ink = brief(layers.summary[row, column], layers.signed), theme.text if visited else theme.faint
            canvas.text(text, x - cell * 0.44, y - cell * 0.33, size, ink, face="bold", room=cell * 0.4)
        if visited and pills:
            draw_errors(canvas, layers, row, column, x + cell * 0.27, y + cell * 0.35, max(size * 0.7, 8), False)
    if not pills:
        draw_signs(canvas, grid, layers, live, down=0.3)


def _draw_brief(
    canvas: Canvas, grid: Grid, layers: MapLayers, row: int, column: int, mask: int, shown: set[str]
) -> None:
    theme, cell, (x, y) = canvas.theme, grid.cell, grid.centre(row, column)
    visited, size = layers.visited[row, column], min(max(cell * 0.2, 10), 18)
    if "q" in shown:
        text = brief(layers.summary[row, column], layers.signed)
        canvas.text(
            text,
            x,
            y - cell * (0.29 if cell >= PILLS else 0.22),
            size,
            theme.text if visited else theme.faint,
            CENTRE,
            "bold" if visited else "regular",
        )
    if mask and "policy" in shown:
        canvas.stamp(arrows_sprite(canvas, grid, mask, max(cell * 0.3, 12)), x, y + cell * 0.16 * (cell < PILLS))
    if visited and cell >= PILLS:
        draw_errors(canvas, layers, row, column, x, y + cell * 0.3, max(size * 0.75, 8.5), stacked=False)


def arrows_sprite(canvas: Canvas, grid: Grid, mask: int, size: float) -> Surface:
    directions = tuple(DIRECTIONS[move] for action, move in enumerate(grid.moves) if mask >> action & 1)
    return sprites.arrows(
        canvas.whole(size), canvas.theme.text if len(directions) == 1 else canvas.theme.soft, directions
    )


def draw_arrows(canvas: Canvas, grid: Grid, masks: Array) -> None:
    for mask in np.unique(masks[masks > 0]).tolist():
        stamp_cells(
            canvas, grid, masks == mask, arrows_sprite(canvas, grid, mask, min(grid.cell * 0.6, 8 + grid.cell * 0.2))
        )


def draw_blocks(canvas: Canvas, grid: Grid, row_bins: list[int], column_bins: list[int]) -> None:
    """The borders of the blocks of cells that share a row of the binned agent's table."""
    area, width, colour = grid.area, min(max(grid.cell / 12, 0.5), 3), mix(canvas.theme.panel, canvas.theme.text, 0.8)
    if grid.area.w / (column_bins[-1] + 1) < 7:
        return
    for row in (0, *(np.flatnonzero(np.diff(row_bins)) + 1).tolist(), grid.rows):
        canvas.fill(
            FRect(area.x, min(max(area.y + row * grid.cell - width / 2, area.y), area.bottom - width), area.w, width),
            colour,
        )
    for column in (0, *(np.flatnonzero(np.diff(column_bins)) + 1).tolist(), grid.columns):
        canvas.fill(
            FRect(min(max(area.x + column * grid.cell - width / 2, area.x), area.right - width), area.y, width, area.h),
            colour,
        )
