"""δ on a cell: a signed number in a pill or, where cells are small, a sign alone."""

from sim.ui.drawing import sprites
from sim.ui.drawing.canvas import Canvas
from sim.ui.maps.grid import NOTABLE, Grid, stamp_cells
from sim.views.cells import CellValues
from sim.views.ink import Label, sign_ink

PILLS = 42  # The cell size at which δ is a number, not just a sign.


def draw_pill(canvas: Canvas, x: float, y: float, pill: Label | None, size: float) -> None:
    if pill:
        canvas.badge(pill.text, x, y, size, canvas.colour(pill.ink), canvas.theme.well)


def draw_pills(canvas: Canvas, x: float, y: float, pills: list[Label], size: float, stacked: bool = False) -> None:
    """Draws a cell's one or two pills. Of two that are not `stacked`, only the second is drawn."""
    if stacked and len(pills) == 2:
        for side, pill in zip((-1, 1), pills, strict=True):
            draw_pill(canvas, x, y + side * size * 0.68, pill, size * 0.9)
    elif pills:
        draw_pill(canvas, x, y, pills[-1], size)


def draw_signs(canvas: Canvas, grid: Grid, cells: CellValues, down: float) -> None:
    surprises = cells.surprises(NOTABLE / 4) * grid.plan.live
    for sign in (1, -1):
        colour = canvas.colour(cells.error_ink or sign_ink(sign))
        mark = sprites.sign(canvas.whole(min(grid.cell * 0.42, 10)), sign > 0, colour, canvas.theme.well)
        stamp_cells(canvas, grid, surprises == sign, mark, (down, abs(down)))
