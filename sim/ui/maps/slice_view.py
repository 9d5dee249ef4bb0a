"""The top of the panel for a world that is not a maze: its scene, and a map of values over two variables."""

from pygame import FRect

from sim.analysis.fine_map import share_of, value_at
from sim.app.panel import Panel
from sim.numerals import plain
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import TINY
from sim.ui.maps import shading, traces_and_backups, value_surface
from sim.ui.maps.shading import MapLayers
from sim.ui.maps.slice_axes import AXIS_WIDTH, draw_axes
from sim.ui.maps.slice_cells import Lattice, draw_cells, draw_colours, shows_cells
from sim.ui.maps.world_picture import draw_scene
from sim.ui.panels import inspector
from sim.ui.panels.equation import phase_colour
from sim.ui.panels.model_view import RAW_HINT, draw_model
from sim.worlds.control.cartpole import CartPole

FOOTING = 32  # The height of the axis and the colour key.


def draw_slice_view(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    top, below = layout.take_top(area, max(area.h * (0.42 if isinstance(panel.world, CartPole) else 0.46), 104), 8)
    if canvas.hall:
        draw_scene(canvas, top, panel, lingering)
        draw_slice_map(canvas, below, panel, lingering)
        return
    side, scene = layout.take_right(top, 168 if area.w > 540 else 150, 12)
    draw_scene(canvas, scene, panel, lingering)
    pointed = draw_slice_map(canvas, below, panel, lingering)
    canvas.in_turn(
        "details", side.inflate(8, 6), panel.turn("figures"), _draw_details, canvas, side, panel, pointed, lingering
    )


def _draw_details(
    canvas: Canvas, area: FRect, panel: Panel, pointed: tuple[int, int, int] | None, lingering: bool
) -> None:
    plain_table = panel.settings.agent == "tabular" and panel.world.shape is not None
    if pointed or panel.pinned or panel.iteration or plain_table:
        subject = inspector.subject(panel, pointed)
        inspector.draw_outcomes(canvas, inspector.draw_values(canvas, area, panel, subject), panel, subject)
    else:
        draw_model(canvas, area, panel, lingering)


def _chart_in(area: FRect) -> FRect:
    """What the axes and the key leave of the area."""
    chart = layout.take_bottom(area, FOOTING)[1]
    return layout.take_right(chart, chart.w - AXIS_WIDTH)[0]


def _lattice_in(chart: FRect, panel: Panel) -> Lattice:
    """The agent's own cells fill the chart, unless its axes have been widened to match another's."""
    value_map = panel.live_run.value_map
    if value_map.span and value_map.bins and value_map.span != value_map.bins:
        (left, right), (bottom, top) = (
            [share_of(value_map.span, axis, value_at(value_map.bins, axis, end)) for end in (0, 1)]
            for axis in value_map.axes
        )
        corner = chart.x + left * chart.w, chart.bottom - top * chart.h
        chart = FRect(corner, ((right - left) * chart.w, (top - bottom) * chart.h))
    return Lattice(chart, *value_map.shape, panel.run.columns)


def draw_slice_map(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> tuple[int, int, int] | None:
    """Returns the cell and action under the pointer."""
    chart, value_map = _chart_in(area), panel.live_run.value_map
    value_map.share_axes([other.live_run.value_map for other in panel.compared], panel.live_run.present)
    lattice = _lattice_in(chart, panel)
    canvas.in_turn("map", area, panel.turn("map"), _refresh_map, canvas, area, lattice, panel)
    pointed = lattice.locate(canvas.pointer)
    if panel.iteration is None:
        _draw_marks(canvas, lattice, panel, lingering)
    if value_map.span:
        if pointed:
            canvas.box(lattice.square(*pointed[:2]), canvas.theme.soft, 4, stroke=1)
        value_surface.draw_path(canvas, chart, panel, value_map.span)
    if panel.pinned:
        canvas.box(lattice.square(*panel.pinned), canvas.theme.accent, 4, stroke=2)
    canvas.hotspot(
        lattice.area,
        drag=lambda point, pressed: ("point", found[:2]) if pressed and (found := lattice.locate(point)) else None,
    )
    return pointed


def _refresh_map(canvas: Canvas, area: FRect, lattice: Lattice, panel: Panel) -> None:
    layers, value_map = shading.read_layers(panel), panel.live_run.value_map
    if value_map.bins:
        title = layers.title.replace("Q-value", "Best Q")
        layers = layers._replace(title=title, scale=value_surface.surface_scale(panel))
    version = layers.version, layers.scale, value_map.span, value_map.fine and value_map.fine.pictures
    canvas.region("map", area, version, lambda: _draw_map(canvas, area, lattice, panel, layers), hover=False)


def _draw_map(canvas: Canvas, area: FRect, lattice: Lattice, panel: Panel, layers: MapLayers) -> None:
    shown, chart = shading.overlays(panel, layers), _chart_in(area)
    if panel.live_run.value_map.bins:
        value_surface.draw_surface(canvas, chart, panel, layers.scale)
    else:
        draw_colours(canvas, lattice, layers, shown)
    if shows_cells(panel):
        draw_cells(canvas, lattice, panel, layers, shown)
    elif "policy" in shown:
        value_surface.draw_action_names(canvas, chart, panel)
    draw_axes(canvas, chart, panel)
    _draw_key(canvas, layout.take_bottom(area, 14)[0], panel, layers)


def _draw_key(canvas: Canvas, area: FRect, panel: Panel, layers: MapLayers) -> None:
    theme, y = canvas.theme, area.centery
    low, high = plain(layers.scale.low), plain(layers.scale.high)
    x = canvas.text(layers.title, area.x, y, TINY + 0.5, theme.soft).right + 8
    x = canvas.text(low, x, y, TINY, theme.soft).right + 4
    ramp = FRect(x, y - 3.5, max(min(90, area.right - x - canvas.measure(high, TINY) - 4), 10), 7)
    shading.draw_ramp(canvas, ramp, layers.scale)
    x = canvas.text(high, ramp.right + 4, y, TINY, theme.soft).right + 14
    if panel.settings.agent == "linear" and panel.settings.features == "raw" and not canvas.hall:
        canvas.text(RAW_HINT, area.right, y, TINY + 0.5, theme.slip, RIGHT, room=area.right - x)
    elif not shows_cells(panel):
        _draw_line_key(canvas, FRect(x, area.y, area.right - x, area.h), panel)
    elif area.right - x > 136:
        inspector.draw_error_key(canvas, area.right - 136, y, layers, 136)
        if "q" in panel.shown and area.right - 142 - x > canvas.measure("faded: untried", TINY + 0.5):
            canvas.text("faded: untried", x, y, TINY + 0.5, theme.faint)


def _draw_line_key(canvas: Canvas, area: FRect, panel: Panel) -> None:
    """Says what the lines are, as far as there is room."""
    theme, x = canvas.theme, area.right
    lines = [("recent path", theme.better)]
    if value_surface.shows_boundary(panel):
        lines.append(("greedy action changes", theme.text))
    for words, colour in lines:
        if x - canvas.measure(words, TINY + 0.5) - 18 < area.x:
            return
        x = canvas.text(words, x, area.centery, TINY + 0.5, theme.soft, RIGHT).x - 18
        canvas.fill(FRect(x, area.centery - 1, 13, 2), colour)
        x -= 14


def _draw_marks(canvas: Canvas, lattice: Lattice, panel: Panel, lingering: bool) -> None:
    live_run, phase = panel.live_run, panel.motion.phase
    value_map, last = live_run.value_map, live_run.last
    if not shows_cells(panel):
        return
    if live_run.greedy is None:
        if lingering and panel.motion.reached("after"):
            traces_and_backups.draw_changes(canvas, panel, lattice.square)
        traces_and_backups.draw_traces(canvas, panel, lattice.spot, lattice.square(0, 0).h * 1.6)
    state = last.state if last and phase in ("before", "error", "after") else live_run.present
    square = lattice.square(*value_map.place(value_map.cell_of(state)))
    canvas.box(
        square.inflate(max(6 - square.w, 1), max(6 - square.h, 1)), phase_colour(canvas, phase or ""), 4, stroke=2
    )
