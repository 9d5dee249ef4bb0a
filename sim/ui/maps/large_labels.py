"""A maze's numbers as large as they will go: one V on each cell or, in the hall view, its four Q-values."""

import math

import numpy as np
from pygame import FRect

from agents.values.model import Array
from sim.numerals import brief
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import Colour, mix
from sim.ui.maps.grid import ARROWS, Grid
from sim.ui.maps.shading import colour_of
from sim.ui.maps.td_errors import draw_pills, draw_signs
from sim.ui.maps.values_and_arrows import MOST_LABELLED, arrows_sprite, draw_arrows, draw_chances, draw_wrong
from sim.views.cells import CellValues
from sim.views.ink import estimate_ink
from sim.views.maze import MazeCells

SMALLEST = 9  # The smallest size of type, unless the style has a larger least size.
# How many times the smallest type a cell must measure, to have room for each of these.
ONE_NUMBER, CORNER_NUMBER, ONE_AND_PILL, FOUR_NUMBERS, FOUR_AND_PILL, EIGHT_NUMBERS = 2.5, 4.6, 5, 6.5, 8, 9

Inks = dict[tuple[int, int, int], Colour]  # By row, column and action: the values that an update is made of.


def has_room(canvas: Canvas, grid: Grid, times: float) -> bool:
    return grid.cell >= times * max(canvas.least, SMALLEST)


def may_be_numbered(canvas: Canvas, grid: Grid) -> bool:
    return has_room(canvas, grid, ONE_NUMBER) and grid.plan.live.sum() <= MOST_LABELLED


def _fitting(canvas: Canvas, cells: CellValues, values: Array, size: float, room: float) -> float:
    """One size of type that fits all the values, so that no number looks more important for being shorter."""
    widths = (canvas.measure(text, 20, "bold") for text in set(map(cells.written, values.ravel().tolist())))
    return min(size, math.floor(2 * 20 * room / max(widths)) / 2)


def _value_size(canvas: Canvas, grid: Grid, cells: CellValues) -> float:
    """The size of type for one number a cell, or 0 if there is no room for it."""
    if not (cells.numbers and may_be_numbered(canvas, grid)):
        return 0
    least = max(canvas.least, SMALLEST)
    largest = max(grid.cell * (0.36 if grid.cell < 60 else 0.3), least)
    size = _fitting(canvas, cells, cells.summary[grid.plan.live], largest, grid.cell * 0.84)
    return size if size >= least else 0


def _inks(canvas: Canvas, maze: MazeCells) -> Inks:
    lit = () if maze.values.signed else maze.highlights
    return {(*place, action): canvas.colour(ink) for place, actions, ink in lit for action in actions}


def _on_plate(
    canvas: Canvas, text: str, at: Point, size: float, ink: Colour, align: float = CENTRE, ground: Colour | None = None
) -> None:
    """Draws text on a plain plate, which coloured ink needs, and so does text with a line behind it."""
    width = canvas.measure(text, size, "bold")
    plate = FRect(at[0] - width * align, at[1] - size * 0.62, width, size * 1.24).inflate(size * 0.36, 0)
    canvas.box(plate, ground or canvas.theme.well, size * 0.3)
    canvas.text(text, *at, size, ink, align, "bold")


def draw_values(canvas: Canvas, grid: Grid, maze: MazeCells) -> None:
    """One number and one arrow a cell. Along the route, its line takes the place of arrows and δ."""
    if grid.cell < ARROWS:
        return
    cells, off_route, route = maze.values, grid.plan.live.copy(), maze.route or ()
    for place in route if len(route) > 1 else ():
        off_route[place] = False
    size, errors = _value_size(canvas, grid, cells), cells.errors
    pills = has_room(canvas, grid, ONE_AND_PILL) and errors is not None
    chances = cells.chances if cells.arrows and not (maze.one_value or route) else None
    if chances is not None:
        _draw_with_chances(canvas, grid, maze, chances, bool(size))
    elif size:
        _draw_numbers(canvas, grid, maze, off_route, size, pills)
    else:
        draw_arrows(canvas, grid, cells.greedy() * off_route * cells.arrows)
    if pills and errors is not None:
        # A pill of zero under a value of zero would only be mistaken for it.
        for row, column in np.argwhere(off_route & (np.abs(errors) >= 0.005)).tolist():
            at = grid.centre(row + 0.32, column + 0.22 * (chances is not None))
            draw_pills(canvas, *at, cells.pills(row, column), max(grid.cell * 0.12, 9))
    else:
        draw_signs(canvas, grid, cells, down=0.3)
    if cells.arrows:
        draw_wrong(canvas, grid, cells)


def _draw_numbers(canvas: Canvas, grid: Grid, maze: MazeCells, off_route: Array, size: float, pills: bool) -> None:
    theme, cell, cells, inks = canvas.theme, grid.cell, maze.values, _inks(canvas, maze)
    masks, crowded = cells.greedy() * off_route * cells.arrows, pills and cells.preferences is not None and cells.arrows
    size = max(min(size, cell * 0.26), canvas.least) if crowded else size
    # Where there could be arrows, the route and the agent also run under the number.
    lift = 0.27 if crowded else 0.17 if cells.preferences is not None else 0.1 * pills
    for row, column in np.argwhere(grid.plan.live).tolist():
        (x, y), value = grid.centre(row, column), cells.summary[row, column]
        text, at, held = cells.written(value), (x, y - lift * cell), np.flatnonzero(cells.values[row, column] == value)
        if ink := next((inks[row, column, each] for each in held.tolist() if (row, column, each) in inks), None):
            _on_plate(canvas, text, at, size, ink)
        elif not cells.visited[row, column]:
            canvas.text(text, *at, size, theme.soft, CENTRE)
        elif off_route[row, column]:
            canvas.text(text, *at, size, theme.text, CENTRE, "bold")
        else:
            _on_plate(canvas, text, at, size, theme.text, ground=colour_of(theme, cells, value))
        if mask := masks.item(row, column):
            sprite = arrows_sprite(canvas, grid, mask, cell * (0.27 if pills else 0.36))
            canvas.stamp(sprite, x, y + cell * (0.02 if pills else 0.23))


def draw_exit_values(canvas: Canvas, grid: Grid, maze: MazeCells) -> None:
    """With the exit step, an exit's value goes on a plate above its reward, which it only comes to equal."""
    cells, inks = maze.values, _inks(canvas, maze)
    if maze.valued_exits is None or not (cells.numbers and may_be_numbered(canvas, grid)):
        return
    size = max(grid.cell * (0.15 if canvas.style.large_labels else 0.11), canvas.least, SMALLEST)
    for row, column in maze.valued_exits.tolist():
        text = cells.written(cells.summary[row, column])
        named = text if cells.signed or not has_room(canvas, grid, CORNER_NUMBER) else f"V {text}"
        plain = canvas.theme.text if cells.visited[row, column] else canvas.theme.soft
        ink = next((ink for at, ink in inks.items() if at[:2] == (row, column)), plain)
        x, y = grid.centre(row - 0.48, column)
        _on_plate(canvas, named, (x, y + size * 0.75), size, ink)


def _draw_with_chances(canvas: Canvas, grid: Grid, maze: MazeCells, chances: Array, numbered: bool) -> None:
    """The arrows fill the middle of each cell, and its number moves to a corner."""
    theme, cells, live, inks = canvas.theme, maze.values, grid.plan.live, _inks(canvas, maze)
    draw_chances(canvas, grid, chances, live & cells.visited, theme.text)
    draw_chances(canvas, grid, chances, live & ~cells.visited, theme.faint)
    if not (numbered and has_room(canvas, grid, CORNER_NUMBER)):
        return
    size = max(_fitting(canvas, cells, cells.summary[live], grid.cell * 0.17, grid.cell * 0.31), canvas.least)
    for row, column in np.argwhere(live).tolist():
        text, at = cells.written(cells.summary[row, column]), grid.centre(row - 0.34, column - 0.45)
        if not grid.by_action and (ink := inks.get((row, column, 0))):
            _on_plate(canvas, text, at, size, ink, 0)
        else:
            canvas.text(text, *at, size, theme.text if cells.visited[row, column] else theme.soft, face="bold")


def draw_action_values(canvas: Canvas, grid: Grid, maze: MazeCells) -> None:
    """Four numbers round an arrow. If δ has the middle, the arrow moves beside its number."""
    theme, cell, cells, inks = canvas.theme, grid.cell, maze.values, _inks(canvas, maze)
    masks, pills = cells.greedy() * cells.arrows, has_room(canvas, grid, FOUR_AND_PILL) and cells.errors is not None
    paired = len(maze.estimates) == 2 and has_room(canvas, grid, EIGHT_NUMBERS) and not cells.signed
    size = _fitting(canvas, cells, cells.values[grid.plan.live], cell * 0.155, cell * (0.3 if pills else 0.34))
    size = max(size, canvas.least)
    for row, column in np.argwhere(grid.plan.live).tolist():
        (x, y), mask = grid.centre(row, column), masks.item(row, column)
        for action, (dx, dy) in enumerate(grid.directions):
            at, greedy = (row, column, action), bool(mask >> action & 1)
            text, edge = cells.written(cells.values[at]), (x + dx * cell * 0.44, y + dy * cell * 0.36)
            if cells.numbers and paired:
                for number, estimate in enumerate(maze.estimates):
                    across, down = (dx * 0.45, (number - 0.8) * 0.13) if dx else ((number - 0.5) * 0.28, dy * 0.38)
                    ink = canvas.colour(estimate_ink(number) if cells.tried[at] else "soft")
                    spot = grid.centre(row + down, column + across)
                    canvas.text(brief(estimate[at]), *spot, cell * 0.105, ink, (1 + dx) / 2, "bold")
            elif cells.numbers and at in inks:
                _on_plate(canvas, text, edge, size, inks[at], (1 + dx) / 2)
            elif cells.numbers:
                ink = theme.text if cells.tried[at] else mix(theme.soft, theme.faint, 0.3)
                canvas.text(text, *edge, size, ink, (1 + dx) / 2, "bold" if greedy and cells.tried[at] else "regular")
            chance = None if cells.chances is None or not cells.arrows else float(cells.chances[at])
            if chance is not None or (greedy and pills):
                spot = (x + dx * cell * 0.33, y + cell * 0.17) if dx else (x, y + dy * cell * 0.185)
                length = 0.17 if chance is None else 0.2 * math.sqrt(chance)
                canvas.arrow(*spot, cell * length, (dx, dy), theme.text if mask == 1 << action else theme.soft)
        if pills:
            draw_pills(canvas, x, y, cells.pills(row, column), cell * 0.1, stacked=cells.preferences is None)
        elif mask and cells.chances is None:
            canvas.stamp(arrows_sprite(canvas, grid, mask, cell * 0.22), x, y)
    if not pills:
        draw_signs(canvas, grid, cells, down=0.3)
    if cells.arrows:
        draw_wrong(canvas, grid, cells)
