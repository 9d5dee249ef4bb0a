"""δ on a cell: a signed number in a pill or, where cells are small, a sign alone."""

import math

from agents.values.model import Array
from sim.numerals import brief, fixed
from sim.ui.drawing import sprites
from sim.ui.drawing.badges import badge
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import Colour
from sim.ui.maps.grid import NOTABLE, Grid, stamp_cells
from sim.ui.maps.shading import MapLayers

PILLS = 42  # The cell size at which δ is a number, not just a sign.


def draw_pill(
    canvas: Canvas, x: float, y: float, error: float, size: float, colour: Colour | None = None, terse: bool = False
) -> None:
    """A TD error, with its sign, so that colour is never the only cue."""
    text = brief(error, signed=True)
    if terse:  # A character fewer.
        text = fixed(error, 0, signed=True) if abs(error) >= 0.95 else fixed(error, 1, signed=True).replace("0.", ".")
    colour = colour or canvas.theme.sign(error if text[0] in "+−" else 0)
    canvas.stamp(badge(canvas, text, size, colour, canvas.theme.well), x, y)


def draw_errors(
    canvas: Canvas, layers: MapLayers, row: int, column: int, x: float, y: float, size: float, stacked: bool
) -> None:
    both = stacked and layers.td_error is not None and layers.expected is not None
    if (
        layers.td_error is not None
        and (both or layers.expected is None)
        and not math.isnan(layers.td_error[row, column])
    ):
        draw_pill(canvas, x, y - both * size * 0.68, layers.td_error[row, column], size * (0.9 if both else 1))
    if layers.expected is not None:
        draw_pill(
            canvas,
            x,
            y + both * size * 0.68,
            layers.expected[row, column],
            size * (0.9 if both else 1),
            canvas.theme.good,
        )


def draw_signs(canvas: Canvas, grid: Grid, layers: MapLayers, live: Array, down: float) -> None:
    theme, errors = canvas.theme, layers.expected if layers.expected is not None else layers.td_error
    if errors is not None:
        notable = NOTABLE / 4 * (layers.scale.high - layers.scale.low)
        for sign in (1, -1):
            colour = theme.good if layers.expected is not None else theme.sign(sign)
            mark = sprites.sign(canvas.whole(min(grid.cell * 0.42, 10)), sign > 0, colour, theme.well)
            stamp_cells(canvas, grid, (errors * sign > notable) & layers.visited & live, mark, (down, abs(down)))
