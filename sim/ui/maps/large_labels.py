"""A maze's numbers as large as they will go: one V on each cell or, in the hall view, its four Q-values."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from pygame import FRect

from agents.values.model import Array
from sim.numerals import brief
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import Colour, mix
from sim.ui.maps.chances import draw_chances
from sim.ui.maps.grid import ARROWS, Grid
from sim.ui.maps.shading import MapLayers, colours
from sim.ui.maps.td_errors import draw_errors, draw_signs
from sim.ui.maps.values_and_arrows import MOST_LABELLED, arrows_sprite, draw_arrows, draw_wrong, shown_masks
from sim.worlds.maze.maze import Place

SMALLEST = 9  # Of type, outside the hall view.
# How many times the smallest type a cell must measure, to have room for each of these.
ONE_NUMBER, CORNER_NUMBER, ONE_AND_PILL, FOUR_NUMBERS, FOUR_AND_PILL, EIGHT_NUMBERS = 2.5, 4.6, 5, 6.5, 8, 9

Inks = Mapping[tuple[int, int, int], Colour]  # By row, column and action: the values that an update is made of.


def has_room(canvas: Canvas, grid: Grid, times: float) -> bool:
    return grid.cell >= times * max(canvas.least, SMALLEST)


def _fitting(canvas: Canvas, texts: Collection[str], size: float, room: float) -> float:
    """One size for all, so that no number looks more important for being shorter."""
    longest = max(texts, key=lambda text: len(text) - 0.6 * ("." in text), default="0")
    return min(size, math.floor(2 * 20 * room / canvas.measure(longest, 20, "bold")) / 2)


def may_be_numbered(canvas: Canvas, grid: Grid, live: Array) -> bool:
    return has_room(canvas, grid, ONE_NUMBER) and live.sum() <= MOST_LABELLED


def value_size(canvas: Canvas, grid: Grid, layers: MapLayers, live: Array) -> float:
    """Of one number a cell, or 0 if there is no room for it."""
    least = max(canvas.least, SMALLEST)
    if not may_be_numbered(canvas, grid, live):
        return 0
    texts = {brief(value, layers.signed) for value in layers.summary[live].tolist()}
    size = _fitting(canvas, texts, max(grid.cell * (0.36 if grid.cell < 60 else 0.3), least), grid.cell * 0.84)
    return size if size >= least else 0


def _on_plate(
    canvas: Canvas, text: str, at: Point, size: float, ink: Colour, align: float = CENTRE, ground: Colour | None = None
) -> None:
    """Coloured ink, or a line behind it, needs a plain ground."""
    width = canvas.measure(text, size, "bold")
    plate = FRect(at[0] - width * align, at[1] - size * 0.62, width, size * 1.24).inflate(size * 0.36, 0)
    canvas.box(plate, ground or canvas.theme.well, size * 0.3)
    canvas.text(text, *at, size, ink, align, "bold")


def draw_values(
    canvas: Canvas, grid: Grid, layers: MapLayers, live: Array, shown: set[str], inks: Inks, route: Sequence[Place]
) -> None:
    """One number and one arrow a cell. Along the route, its line takes the place of arrows and δ."""
    if grid.cell < ARROWS:
        return
    theme, cell, masks = canvas.theme, grid.cell, shown_masks(layers, live) * live * ("policy" in shown)
    off_route = live.copy()
    for place in route if len(route) > 1 else ():
        off_route[place] = False
    masks *= off_route
    size = value_size(canvas, grid, layers, live) if "q" in shown else 0
    pills = has_room(canvas, grid, ONE_AND_PILL) and not (layers.td_error is None and layers.expected is None)
    arrows = layers.preferences is not None and "policy" in shown
    round_chances = layers.chances if "v" not in shown and "policy" in shown and not route else None
    if round_chances is not None:
        _draw_with_chances(canvas, grid, layers, round_chances, live, bool(size), inks)
    elif not size:
        draw_arrows(canvas, grid, masks)
    else:
        size = max(min(size, cell * 0.26), canvas.least) if pills and arrows else size
        # Where there could be arrows, the route and the agent also run under the number.
        lift = 0.27 if pills and arrows else 0.17 if layers.preferences is not None else 0.1 * pills
        for row, column in np.argwhere(live).tolist():
            (x, y), value = grid.centre(row, column), layers.summary[row, column]
            text, held = brief(value, layers.signed), np.flatnonzero(layers.values[row, column] == value).tolist()
            ink = next((inks[row, column, each] for each in held if (row, column, each) in inks), None)
            if ink:
                _on_plate(canvas, text, (x, y - lift * cell), size, ink)
            elif not off_route[row, column] and layers.visited[row, column]:  # The line passes behind the number.
                shade = colours(theme)[int(layers.scale.levels(np.array([value]))[0])]
                _on_plate(canvas, text, (x, y - lift * cell), size, theme.text, ground=shade)
            elif layers.visited[row, column]:
                canvas.text(text, x, y - lift * cell, size, theme.text, CENTRE, "bold")
            else:
                canvas.text(text, x, y - lift * cell, size, theme.soft, CENTRE)
            if mask := int(masks[row, column]):
                sprite = arrows_sprite(canvas, grid, mask, cell * (0.27 if pills else 0.36))
                canvas.stamp(sprite, x, y + cell * (0.02 if pills else 0.23))
    errors = layers.td_error if layers.expected is None else layers.expected
    # A pill of zero under a value of zero would only be mistaken for it.
    surprised = off_route & layers.visited & (errors is not None and np.abs(errors) >= 0.005)
    for row, column in np.argwhere(surprised).tolist() if pills else ():
        aside = 0 if round_chances is None else 0.22
        draw_errors(canvas, layers, row, column, *grid.centre(row + 0.32, column + aside), max(cell * 0.12, 9), False)
    if not pills:
        draw_signs(canvas, grid, layers, live, down=0.3)
    if "policy" in shown:
        draw_wrong(canvas, grid, layers)


def _draw_with_chances(
    canvas: Canvas, grid: Grid, layers: MapLayers, chances: Array, live: Array, numbered: bool, inks: Inks
) -> None:
    """The arrows fill the middle of each cell, and its number moves to a corner."""
    theme, texts = canvas.theme, {brief(value, layers.signed) for value in layers.summary[live].tolist()}
    size = max(_fitting(canvas, texts, grid.cell * 0.17, grid.cell * 0.31), canvas.least)
    draw_chances(canvas, grid, chances, live & layers.visited, theme.text)
    draw_chances(canvas, grid, chances, live & ~layers.visited, theme.faint)
    for row, column in np.argwhere(live).tolist() if numbered and has_room(canvas, grid, CORNER_NUMBER) else ():
        text, at = brief(layers.summary[row, column], layers.signed), grid.centre(row - 0.34, column - 0.45)
        if layers.values.shape[2] == 1 and (ink := inks.get((row, column, 0))):
            _on_plate(canvas, text, at, size, ink, 0)
        else:
            canvas.text(text, *at, size, theme.text if layers.visited[row, column] else theme.soft, face="bold")


def draw_action_values(
    canvas: Canvas, grid: Grid, layers: MapLayers, live: Array, shown: set[str], inks: Inks, estimates: Sequence[Array]
) -> None:
    """Four numbers round an arrow. If δ has the middle, the arrow moves beside its number."""
    theme, cell, masks = canvas.theme, grid.cell, shown_masks(layers, live) * ("policy" in shown)
    pills = has_room(canvas, grid, FOUR_AND_PILL) and not (layers.td_error is None and layers.expected is None)
    paired = len(estimates) == 2 and has_room(canvas, grid, EIGHT_NUMBERS) and not layers.signed
    texts = {brief(value, layers.signed) for value in layers.values[live].ravel().tolist()}
    size = max(_fitting(canvas, texts, cell * 0.155, cell * (0.3 if pills else 0.34)), canvas.least)
    for row, column in np.argwhere(live).tolist():
        (x, y), mask = grid.centre(row, column), int(masks[row, column])
        for action, (dx, dy) in enumerate(grid.directions):
            at, greedy = (row, column, action), bool(mask >> action & 1)
            text, edge = brief(layers.values[at], layers.signed), (x + dx * cell * 0.44, y + dy * cell * 0.36)
            if "q" in shown and paired:
                for number, estimate in enumerate(estimates):
                    across, down = (dx * 0.45, (number - 0.8) * 0.13) if dx else ((number - 0.5) * 0.28, dy * 0.38)
                    ink = theme.estimate(number) if layers.tried[at] else theme.soft
                    spot = grid.centre(row + down, column + across)
                    canvas.text(brief(estimate[at]), *spot, cell * 0.105, ink, (1 + dx) / 2, "bold")
            elif "q" in shown and at in inks:
                _on_plate(canvas, text, edge, size, inks[at], (1 + dx) / 2)
            elif "q" in shown:
                ink = theme.text if layers.tried[at] else mix(theme.soft, theme.faint, 0.3)
                canvas.text(text, *edge, size, ink, (1 + dx) / 2, "bold" if greedy and layers.tried[at] else "regular")
            chance = None if layers.chances is None or "policy" not in shown else float(layers.chances[at])
            if chance is not None or (greedy and pills):
                spot = (x + dx * cell * 0.33, y + cell * 0.17) if dx else (x, y + dy * cell * 0.185)
                length = 0.17 if chance is None else 0.2 * math.sqrt(chance)
                canvas.arrow(*spot, cell * length, (dx, dy), theme.text if mask == 1 << action else theme.soft)
        if mask and not pills and layers.chances is None:
            canvas.stamp(arrows_sprite(canvas, grid, mask, cell * 0.22), x, y)
        if pills and layers.visited[row, column]:
            draw_errors(canvas, layers, row, column, x, y, cell * 0.1, stacked=layers.preferences is None)
    if not pills:
        draw_signs(canvas, grid, layers, live, down=0.3)
    if "policy" in shown:
        draw_wrong(canvas, grid, layers)
