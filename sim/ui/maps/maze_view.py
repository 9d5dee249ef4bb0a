"""The top of a maze's panel: the grid, and a sidebar of details beside it."""

from functools import partial

from pygame import FRect

from agents.values.bins import Bins
from agents.values.table import Table
from sim.app.commands import Command
from sim.app.panel import Panel
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL
from sim.ui.maps import (
    chances,
    greedy_route,
    large_labels,
    planning,
    shading,
    traces_and_backups,
    updated_cell,
    values_and_arrows,
    waiting_path,
)
from sim.ui.maps.editor import draw_tools
from sim.ui.maps.grid import ALL_NUMBERS, LARGEST_CELL, ONE_NUMBER, Grid, fit_grid, paint, paint_extras
from sim.ui.maps.maze_agent import draw_agent
from sim.ui.maps.playback import Playback, other_estimates, read_playback, rewound
from sim.ui.maps.shading import MapLayers
from sim.ui.maps.state_details import draw_colour_key
from sim.ui.maps.update_terms import Term, read_terms
from sim.ui.panels import inspector
from sim.ui.panels.model_view import draw_model
from sim.worlds.maze.maze import Maze
from sim.worlds.world import coordinates

SIDEBAR = 166
STRIP = 108


def draw_maze_view(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    maze = panel.run.layout
    assert isinstance(maze, Maze)
    side, room = (None, area) if canvas.hall and not panel.brush else _divide(area, panel, maze)
    trouble = panel.answers.warning.value or panel.answers.exact.problem
    if trouble:
        note, room = layout.take_bottom(room, 34, 2)
        canvas.paragraph(trouble[:1].upper() + trouble[1:], note, SMALL, canvas.theme.slip)
    rows, columns = maze.cells.shape
    grid, playback = fit_grid(canvas, room, rows, columns, maze.moves), read_playback(panel)
    layers = chances.with_softmax(panel, rewound(panel, playback, shading.read_layers(panel)))
    if (
        canvas.hall
        and "q" in shading.overlays(panel, layers)
        and (layers.signed or not large_labels.may_be_numbered(canvas, grid, maze.live))
    ):
        grid = fit_grid(canvas, layout.take_bottom(room, 14, 4)[1], rows, columns, maze.moves)
        draw_colour_key(canvas, max(min(grid.area.x, area.right - 230), area.x), grid.area.bottom + 11, layers)
    four = layers.values.shape[2] > 1 and large_labels.has_room(canvas, grid, large_labels.FOUR_NUMBERS)
    grid = grid._replace(undivided="v" in panel.shown or (canvas.hall and (panel.shows_route or not four)))
    # Faster than this, the marks of single steps would only flicker.
    marked = (lingering or panel.motion.duration > 0) and panel.live_run.greedy is None
    terms = read_terms(canvas.theme, panel, playback) if canvas.hall and marked else []

    def draw_cells() -> None:
        still = chances.without_pushed(panel, playback, layers) if marked else layers
        _draw_cells(canvas, grid, panel, maze, still, playback, terms)

    state = maze, layers.version, len(playback.pending), layers.scale, marked, terms, panel.shows_route
    canvas.region("grid", grid.area, state, draw_cells, hover=False)

    pointed = grid.locate(canvas.pointer)
    mistake = None if panel.iteration or panel.live_run.greedy else panel.live_run.first_mistake()
    wrong = divmod(mistake.update.state, columns) if mistake and mistake.update else None
    outlined = (
        (wrong, canvas.theme.slip),
        (pointed and pointed[:2], canvas.theme.soft),
        (panel.pinned, canvas.theme.text),
    )
    for place, colour in outlined:
        if place:
            square = grid.square(*place)
            spare, stroke = max(8 - grid.cell, 0), min(max(grid.cell / 20, 2), 4) if canvas.hall else 2
            canvas.box(square.inflate(spare, spare), colour, grid.cell / 14, stroke=stroke)
    if panel.iteration is None:
        _draw_marks(canvas, grid, panel, playback, lingering, marked)
        if marked:
            chances.draw_pushes(canvas, grid, panel, playback, layers)
        draw_agent(canvas, grid, panel, lingering)
    canvas.hotspot(grid.area, drag=lambda point, pressed: _on_click(grid, panel, point, pressed))

    if side and panel.brush:
        draw_tools(canvas, side, panel.brush, maze)
    elif side:
        live_run, motion = panel.live_run, panel.motion
        agent = layers.version, layers.scale, live_run.changes, live_run.active.steps, live_run.ready, live_run.problem
        moment = motion.phase, motion.hidden, len(playback.pending), lingering, panel.answers.greedy_value
        details = partial(_draw_details, canvas, side, panel, layers, pointed, lingering)
        place, subject = side.inflate(8, 6), (agent, moment, pointed, panel.pinned)
        canvas.in_turn("details", place, panel.turn("figures"), canvas.region, "details", place, subject, details)


def _draw_cells(
    canvas: Canvas,
    grid: Grid,
    panel: Panel,
    maze: Maze,
    layers: MapLayers,
    playback: Playback,
    terms: list[Term],
) -> None:
    shown = shading.overlays(panel, layers)
    paint(canvas, grid, maze, layers, "q" in shown)
    model = panel.run.model
    if panel.settings.agent == "binned" and isinstance(model, Table) and panel.iteration is None:
        edges = canvas.keep("blocks", (panel.live_run, maze.shape), lambda: _block_numbers(model, maze))
        values_and_arrows.draw_blocks(canvas, grid, *edges)
    others = {} if panel.iteration else other_estimates(panel, playback)
    estimates = [panel.live_run.value_map.on_map(each) for each in others.values()]
    route = []
    if panel.shows_route:
        route = greedy_route.follow(maze, canvas.keep("moves", maze, lambda: greedy_route.intended_moves(maze)), layers)
        greedy_route.draw_route(canvas, grid, maze, route, _route_offset(grid))
    paint_extras(canvas, grid, maze, bare=canvas.hall and not shown & {"q", "policy"})
    for term in terms:
        updated_cell.draw_term(canvas, grid, panel, term)
    place = panel.live_run.value_map.place
    inks = {(*place(term.cell), column): term.colour for term in terms for column in term.columns if not layers.signed}
    if grid.undivided:
        large_labels.draw_values(canvas, grid, layers, maze.live, shown, inks, route)
    elif canvas.hall:
        large_labels.draw_action_values(canvas, grid, layers, maze.live, shown, inks, estimates)
    else:
        values_and_arrows.draw_labels(canvas, grid, layers, maze.live, shown, estimates)


def _route_offset(grid: Grid) -> Point:
    """How far down and across from a cell's middle the route runs."""
    if grid.cell < ONE_NUMBER:
        return 0, 0
    if grid.undivided:
        return 0.24, 0
    return waiting_path.BESIDE_FOUR if grid.cell >= ALL_NUMBERS else waiting_path.BESIDE_ONE


def _block_numbers(model: Table, maze: Maze) -> list[list[int]]:
    """Which bin each row falls in, and each column."""
    bins = model.rows
    assert isinstance(bins, Bins)
    return [
        [bins.bin(axis, at) for at in coordinates((count,)).ravel().tolist()]
        for axis, count in enumerate(maze.cells.shape)
    ]


def _draw_marks(canvas: Canvas, grid: Grid, panel: Panel, playback: Playback, lingering: bool, marked: bool) -> None:
    def spot(row: int, column: int, action: int) -> Point:
        """Towards a corner of the action's wedge, clear of its number."""
        dx, dy = grid.directions[action] if panel.run.algorithm.by_action else (0.0, -1.0)
        return grid.centre(row + 0.38 * dy - 0.23 * abs(dx), column + 0.38 * dx - 0.23 * abs(dy))

    if panel.live_run.greedy is None:
        if lingering and panel.motion.reached("after") and not playback.pending:
            traces_and_backups.draw_changes(canvas, panel, grid.square)
        traces_and_backups.draw_traces(canvas, panel, spot, grid.cell * (1.5 if canvas.hall else 1))
        traces_and_backups.draw_replays(canvas, panel, spot, grid.cell)
    if marked:
        waiting_path.draw_path(canvas, grid, panel, playback)
        planning.draw_planned(canvas, grid, panel, playback, spot)
        planning.draw_ranks(canvas, grid, panel, playback)


def _on_click(grid: Grid, panel: Panel, point: Point, pressed: bool) -> Command | None:
    found = grid.locate(point)
    if found and panel.brush:
        return "paint", *found[:2], panel.brush.tool, panel.brush.size, pressed
    return ("point", found[:2]) if found and pressed else None


def _divide(area: FRect, panel: Panel, maze: Maze) -> tuple[FRect, FRect]:
    """The details go beside the grid, or under it if that leaves its cells larger."""
    rows, columns = maze.cells.shape
    beside = layout.take_right(area, SIDEBAR if area.w > 540 else SIDEBAR - 14, 14)
    under = layout.take_bottom(area, STRIP, 8)
    cell_beside, cell_under = (min(room.w / columns, room.h / rows, LARGEST_CELL) for _, room in (beside, under))
    return under if cell_under > 1.1 * cell_beside and not panel.brush else beside


def _draw_details(
    canvas: Canvas, area: FRect, panel: Panel, layers: MapLayers, pointed: tuple[int, int, int] | None, lingering: bool
) -> None:
    theme, subject = canvas.theme, inspector.subject(panel, pointed)
    if area.h == STRIP:
        values, area, legend = layout.columns(area, 3, max(22, area.w / 12 - 24))
        inspector.draw_values(canvas, values, panel, subject)
    else:
        legend, area = layout.take_bottom(area, 58, 4)
        area = layout.take_top(inspector.draw_values(canvas, area, panel, subject), 11)[1]
        if area.h >= 40:
            canvas.fill(FRect(area.x, area.y - 5, area.w, 1), theme.rule)
    canvas.text(layers.title, legend.x, legend.y + 7, SMALL, theme.soft)
    shading.draw_legend(canvas, FRect(legend.x, legend.y + 17, legend.w, 24), layers.scale)
    inspector.draw_error_key(canvas, legend.x, legend.y + 52, layers, legend.w)

    if area.h < 40:
        return
    if layers.signed and not pointed:
        inspector.draw_verdict(canvas, area, panel, layers)
    elif planning.has_queue(panel) and not (pointed or panel.pinned):
        planning.draw_queue(canvas, area, panel, read_playback(panel))
    elif pointed or panel.pinned or panel.iteration or panel.settings.agent not in ("linear", "neural", "binned"):
        inspector.draw_outcomes(canvas, area, panel, subject)
    else:
        draw_model(canvas, area, panel, lingering)
