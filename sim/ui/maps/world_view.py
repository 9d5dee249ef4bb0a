"""Chooses how the top of a panel shows its world: as a grid, a chain, a graph, a table or a slice."""

from pygame import FRect

from sim.app.panel import Panel
from sim.errors import InputError
from sim.numerals import fixed
from sim.run.step_curves import uses_own_features
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import BODY
from sim.ui.drawing.zoom import zoomed
from sim.ui.maps.chain_view import draw_chain_view, is_chain
from sim.ui.maps.graph_view import draw_graph, graph_for
from sim.ui.maps.maze_view import draw_maze_view
from sim.ui.maps.scenes.gym import display_for_drawing
from sim.ui.maps.slice_axes import AXIS_WIDTH
from sim.ui.maps.slice_view import draw_slice_map, draw_slice_view
from sim.ui.maps.state_details import draw_key
from sim.ui.maps.state_values import read_states
from sim.ui.maps.table_view import draw_table
from sim.ui.maps.weights_chart import draw_weights_chart
from sim.ui.maps.world_picture import draw_scene
from sim.ui.panels import model_view

ROOM_FOR_SCORE = 200  # A compared map taller than this has its last episode's return beneath it.


def aspect(panel: Panel) -> float | None:
    """The shape that suits the world, as width over height. None if its values need a map apart from it."""
    if is_chain(panel):
        return 3.0
    if panel.live_run.value_map.is_grid:
        rows, columns = panel.live_run.value_map.shape
        return columns / rows
    return 1.6 if len(panel.world.shape or ()) == 1 else None


def draw_map(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    if panel.compared and area.h > ROOM_FOR_SCORE:
        line, area = layout.take_bottom(area, 20, 2)
        if panel.run.episodes:
            score = fixed(panel.run.recent_episodes(1)["return"][0], 0)
            words = f"{panel.world.return_label}: {score}"
            canvas.text(words, line.x + AXIS_WIDTH, line.centery, BODY, face="bold", room=line.w - AXIS_WIDTH)
    draw_slice_map(canvas, area, panel, lingering)


def draw_model(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    if panel.settings.agent == "linear":  # Its pictures do not stretch, so they keep to the middle.
        area = area.inflate(min(1.4 * area.h - area.w, 0), 0) if area.h > 130 else area
    with zoomed(canvas, area, min(max(min(area.w / 190, area.h / 130), 1), 1.7)) as (large, room):
        model_view.draw_model(large, room, panel, lingering)


def draw_world(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    if is_chain(panel):
        draw_chain_view(canvas, area, panel, lingering)
    elif panel.live_run.value_map.is_grid:
        draw_maze_view(canvas, area, panel, lingering)
    elif (
        len(panel.world.shape or ()) != 1
        or (why := canvas.keep("why no picture", panel.world, lambda: _why_no_picture(panel))) is None
    ):
        (draw_scene if canvas.hall and aspect(panel) is None else draw_slice_view)(canvas, area, panel, lingering)
    else:
        _draw_states(canvas, area, panel, lingering, why)


def _why_no_picture(panel: Panel) -> str | None:
    """None if the world draws itself, and no words if it never meant to."""
    try:
        with display_for_drawing():
            return "" if panel.world.picture(panel.run.simulator) is None else None
    except InputError as error:
        return f"No picture. {error}"


def _draw_states(canvas: Canvas, area: FRect, panel: Panel, lingering: bool, note: str) -> None:
    states = read_states(panel)
    room = draw_key(canvas, area, panel, states, note)
    if uses_own_features(panel.run) and not panel.iteration:
        tall = room.h > room.w * 0.7
        chart, room = layout.take_bottom(room, room.h * 0.44, 8) if tall else layout.take_right(room, room.w * 0.46, 8)
        draw_weights_chart(canvas, chart, panel.run)
    if graph := graph_for(canvas, room, panel, states):
        draw_graph(canvas, room, panel, graph, states, lingering)
    else:
        draw_table(canvas, room, panel, states, lingering)
