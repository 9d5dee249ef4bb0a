"""The top of a panel: its world's map, and the details that stand beside it or over it."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import TINY
from sim.ui.drawing.zoom import zoomed
from sim.ui.maps import shading
from sim.ui.maps.chain import draw_chain
from sim.ui.maps.graph import draw_graph, fitted_graph
from sim.ui.maps.grid import LARGEST_CELL
from sim.ui.maps.marks import draw_trouble
from sim.ui.maps.maze import draw_maze
from sim.ui.maps.scenes.picture import draw_picture
from sim.ui.maps.slice import draw_slice
from sim.ui.maps.table import draw_table
from sim.ui.maps.weights_chart import draw_weights_chart
from sim.ui.panels import inspector
from sim.ui.panels.controls import draw_tools
from sim.views.controls import Tools
from sim.views.details import Details
from sim.views.maze import MazeView
from sim.views.scenes import WorldPicture
from sim.views.screen import WorldView
from sim.views.slices import PictureAndMap
from sim.views.states import ChainView, StatesView

SIDEBAR, STRIP = 156, 108  # The width of the details beside a maze, or their height under it.


def draw_world(canvas: Canvas, area: FRect, world: WorldView, side: Details | Tools | None = None) -> None:
    details = side if isinstance(side, Details) else None
    match world:
        case MazeView():
            _draw_maze(canvas, area, world, side)
        case ChainView():
            with zoomed(canvas, area, (480, 190), 1.5) as (large, room):
                inspector.draw_card(large, *draw_chain(large, _draw_footing(large, room, world), world), details)
        case StatesView():
            _draw_states(canvas, _draw_footing(canvas, area, world), world, details)
        case WorldPicture():
            draw_picture(canvas, area, world)
        case PictureAndMap():
            _draw_picture_and_map(canvas, area, world, details)


def _draw_maze(canvas: Canvas, area: FRect, maze: MazeView, side: Details | Tools | None) -> None:
    """The details go beside the grid, or under it if that leaves its cells larger."""
    rows, columns = maze.cells.plan.live.shape
    beside = layout.take_right(area, SIDEBAR if area.w < 700 else SIDEBAR + 20, 14)
    under = layout.take_bottom(area, STRIP, 8)
    cell_beside, cell_under = (min(room.w / columns, room.h / rows, LARGEST_CELL) for _, room in (beside, under))
    if isinstance(side, Tools):
        draw_maze(canvas, beside[1], maze)
        draw_tools(canvas, beside[0], side)
    elif side:
        (place, room), draw = (
            (under, inspector.draw_strip) if cell_under > 1.1 * cell_beside else (beside, inspector.draw_sidebar)
        )
        canvas.part(draw, place, side, bleed=(8, 6))
        draw_maze(canvas, room, maze)
    else:
        draw_maze(canvas, area, maze)


def _draw_picture_and_map(canvas: Canvas, area: FRect, world: PictureAndMap, details: Details | None) -> None:
    top, below = layout.take_top(area, max(area.h * 0.46, 104), 8)
    side, scene = layout.take_right(top, 168 if area.w > 540 else 150, 12)
    draw_picture(canvas, scene if details else top, world.picture)
    draw_slice(canvas, below, world.map)
    if details:
        canvas.part(inspector.draw_stack, side, details, bleed=(8, 6))


def _draw_states(canvas: Canvas, area: FRect, view: StatesView, details: Details | None) -> None:
    if view.weights:
        tall = area.h > area.w * 0.7
        chart, area = layout.take_bottom(area, area.h * 0.44, 8) if tall else layout.take_right(area, area.w * 0.46, 8)
        with zoomed(canvas, chart, (250, 160), 1.5) as (large, room):
            draw_weights_chart(large, room, view.weights)
    x = canvas.pointer[0]
    if graph := fitted_graph(canvas, area, view):
        draw_graph(canvas, area, graph, view)
        x = graph.nodes[view.pinned].centerx if view.pinned in graph.nodes and not view.is_pointed_at else x
    else:
        with zoomed(canvas, area, (1, 1), 1.25) as (large, room):
            draw_table(large, room, view)
        details = details if view.is_pointed_at else None  # A table's pinned state only holds its page.
    inspector.draw_card(canvas, area, x, details)


def _draw_footing(canvas: Canvas, area: FRect, world: ChainView | StatesView) -> FRect:
    """Draws the colour bar and any trouble, and returns the room left above."""
    cells, (start_value, trouble) = world.states.cells, world.footing
    if canvas.style.small_print or cells.numbers:
        line, area = layout.take_bottom(area, 14, 6)
        x = shading.draw_key_line(canvas, line, cells.key) + 14
    if canvas.style.small_print and start_value:
        canvas.text(start_value, line.right, line.centery, TINY + 0.5, align=RIGHT, room=line.right - x)
    elif canvas.style.small_print:
        shading.draw_error_key(canvas, line.right - 126, line.centery, cells.key)
    return draw_trouble(canvas, area, trouble)
