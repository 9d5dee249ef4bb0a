"""A maze: its cells, which hold still between updates, and the marks over them."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import mix
from sim.ui.maps import large_labels, shading, values_and_arrows
from sim.ui.maps.greedy_route import draw_route
from sim.ui.maps.grid import Grid, fit_grid, paint
from sim.ui.maps.marks import draw_trouble
from sim.ui.maps.maze_extras import draw_extras
from sim.ui.maps.maze_marks import BONUS_KEY, draw_marks
from sim.views.controls import Command
from sim.views.marks import Highlight
from sim.views.maze import MazeCells, MazeView


def draw_maze(canvas: Canvas, area: FRect, maze: MazeView) -> None:
    cells, values, room = maze.cells, maze.cells.values, draw_trouble(canvas, area, maze.trouble)
    below = BONUS_KEY if maze.marks and maze.marks.bonuses else 0
    grid, large = fit_grid(canvas, room, cells.plan), canvas.style.large_labels
    if below and grid.area.bottom + below > room.bottom:
        room = layout.take_bottom(room, below, 0)[1]
        grid = fit_grid(canvas, room, cells.plan)
    if large and values.numbers and (values.signed or not large_labels.may_be_numbered(canvas, grid)):
        grid = fit_grid(canvas, layout.take_bottom(room, 14, 4)[1], cells.plan)
        key = FRect(max(min(grid.area.x, area.right - 230), area.x), grid.area.bottom + below + 4, area.w, 14)
        shading.draw_key_line(canvas, key, values.key)
    by_action = values.values.shape[2] > 1
    four = by_action and large_labels.has_room(canvas, grid, large_labels.FOUR_NUMBERS)
    undivided = cells.one_value or (large and (cells.route is not None or not four))
    grid = grid._replace(by_action=by_action, undivided=undivided)
    canvas.part(_draw_cells, grid.area, grid, cells, bleed=(6, 6))

    for place, ink, _ in maze.outlines:
        spare, stroke = max(8 - grid.cell, 0), min(max(grid.cell / 20, 2), 4) if canvas.style.bold else 2
        canvas.box(grid.square(*place).inflate(spare, spare), canvas.colour(ink), grid.cell / 14, stroke=stroke)
    if maze.marks:
        draw_marks(canvas, grid, maze.marks)

    def paint_at(point: Point, pressed: bool) -> Command | None:
        return ("paint", *spot.place, *maze.paint, pressed) if maze.paint and (spot := grid.locate(point)) else None

    canvas.map(grid.area, grid.locate, paint_at if maze.paint else None)


def _draw_cells(canvas: Canvas, area: FRect, grid: Grid, cells: MazeCells) -> None:
    values, large = cells.values, canvas.style.large_labels
    paint(canvas, grid, values)
    if cells.blocks:
        _draw_blocks(canvas, grid, *cells.blocks)
    draw_route(canvas, grid, cells.route or ())
    draw_extras(canvas, grid, bare=large and not (values.numbers or values.arrows))
    for highlight in cells.highlights:
        _draw_highlight(canvas, grid, highlight)
    if grid.undivided:
        large_labels.draw_values(canvas, grid, cells)
    elif large:
        large_labels.draw_action_values(canvas, grid, cells)
    else:
        values_and_arrows.draw_labels(canvas, grid, cells)
    large_labels.draw_exit_values(canvas, grid, cells)


def _draw_blocks(canvas: Canvas, grid: Grid, rows: tuple[int, ...], columns: tuple[int, ...]) -> None:
    """The borders of the blocks of cells that share a row of the binned agent's table."""
    area, width, colour = grid.area, min(max(grid.cell / 12, 0.5), 3), mix(canvas.theme.panel, canvas.theme.text, 0.8)
    if area.w / len(columns) < 7:
        return
    for row in (*rows, grid.rows):
        y = min(max(area.y + row * grid.cell - width / 2, area.y), area.bottom - width)
        canvas.fill(FRect(area.x, y, area.w, width), colour)
    for column in (*columns, grid.columns):
        x = min(max(area.x + column * grid.cell - width / 2, area.x), area.right - width)
        canvas.fill(FRect(x, area.y, width, area.h), colour)


def _draw_highlight(canvas: Canvas, grid: Grid, highlight: Highlight) -> None:
    width, colour = min(max(grid.cell / 14, 1.5), 3), canvas.colour(highlight.ink)
    if grid.undivided or len(highlight.actions) != 1 or not grid.plan.live[highlight.place]:
        canvas.box(grid.square(*highlight.place).inflate(-1, -1), colour, grid.cell / 14, stroke=width)
        return
    (x, y), (dx, dy), half = grid.centre(*highlight.place), grid.directions[highlight.actions[0]], grid.cell / 2 - 2
    corners = [(x, y), *((x + (dx + side * dy) * half, y + (dy + side * dx) * half) for side in (-1, 1))]
    canvas.path([*corners, (x, y)], colour, width * 1.25)
    for corner in corners:
        canvas.dot(*corner, width / 2, colour)
