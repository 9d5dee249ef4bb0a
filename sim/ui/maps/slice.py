"""A map of values over two variables, with its axes, its key and the marks on it."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import BODY, TINY
from sim.ui.maps import relief, shading
from sim.ui.maps.marks import draw_changes, draw_traces
from sim.ui.maps.slice_cells import Lattice, draw_cells
from sim.views.slices import SliceAxis, SliceMap, SliceView

AXIS_WIDTH = 46
FOOTING = 32  # The height of the axis and the colour key.
ROOM_FOR_SCORE = 200  # A map must be taller than this to have a score beneath it.


def draw_slice(canvas: Canvas, area: FRect, view: SliceView) -> None:
    if view.score is not None and area.h > ROOM_FOR_SCORE:
        line, area = layout.take_bottom(area, 20, 2)
        canvas.text(view.score, line.x + AXIS_WIDTH, line.centery, BODY, face="bold", room=line.w - AXIS_WIDTH)
    chart, lattice = _places(area, view.map)
    canvas.part(_draw_map, area, view.map)
    draw_changes(canvas, view.changes, lattice.square)
    draw_traces(canvas, view.traces, lattice.foot, lattice.square(0, 0).h * 1.6)
    if view.present:
        square = lattice.square(*view.present.place)
        square.inflate_ip(max(6 - square.w, 1), max(6 - square.h, 1))
        canvas.box(square, canvas.colour(view.present.ink), 4, stroke=2)
    if view.pointed:
        canvas.box(lattice.square(*view.pointed), canvas.theme.soft, 4, stroke=1)
    if view.trajectory:
        relief.draw_trajectory(canvas, chart, view.trajectory)
    if view.pinned:
        canvas.box(lattice.square(*view.pinned), canvas.theme.accent, 4, stroke=2)
    canvas.map(lattice.area, lattice.locate)


def _places(area: FRect, shown: SliceMap) -> tuple[FRect, Lattice]:
    """What the axes and the key leave of the area, and where the cells lie in that."""
    chart = layout.take_right(layout.take_bottom(area, FOOTING)[1], area.w - AXIS_WIDTH)[0]
    left, right, bottom, top = shown.extent
    cells = FRect(
        chart.x + left * chart.w, chart.bottom - top * chart.h, (right - left) * chart.w, (top - bottom) * chart.h
    )
    rows, columns = shown.values.visited.shape
    return chart, Lattice(cells, rows, columns, shown.columns)


def _draw_map(canvas: Canvas, area: FRect, shown: SliceMap) -> None:
    (chart, lattice), values = _places(area, shown), shown.values
    if shown.relief:
        relief.draw_relief(canvas, chart, shown.relief, values.scale)
    else:
        shades = shading.levels(values, values.values) + shading.UNTRIED * ~values.tried
        shading.draw_shades(canvas, lattice.area, shades.reshape(lattice.rows, -1))
    if shown.has_cells:
        draw_cells(canvas, lattice, shown)
    across = shown.axes[0]
    for share, end in enumerate(across.ends):
        canvas.text(end + across.unit, chart.x + share * chart.w, chart.bottom + 9, TINY, canvas.theme.soft, share)
    name = canvas.text(across.name, chart.centerx, chart.bottom + 9, TINY + 0.5, canvas.theme.soft, CENTRE)
    for up in shown.axes[1:]:
        _draw_upright_axis(canvas, chart, up)
        for which, label in enumerate((name, FRect(chart.x - AXIS_WIDTH, chart.centery - 12, AXIS_WIDTH - 12, 24))):
            canvas.hotspot(label.inflate(12, 12), ("next_axis", which), tip="Click to show another variable")
    _draw_key(canvas, layout.take_bottom(area, 14)[0], shown)


def _draw_upright_axis(canvas: Canvas, chart: FRect, axis: SliceAxis) -> None:
    soft, x, room = canvas.theme.soft, chart.x - 5, AXIS_WIDTH - 4
    for share, y in enumerate((chart.bottom - 6, chart.top + 6)):
        label = axis.ends[share] + axis.unit
        if axis.unit and canvas.least and canvas.measure(label, TINY) > room:  # The type cannot shrink to fit.
            canvas.text(axis.unit.strip(), x, y + 12 * share, TINY, soft, RIGHT)
            label, y = axis.ends[share], y - 12 * (1 - share)
        canvas.text(label, x, y, TINY, soft, RIGHT, room=room)
    lines = canvas.wrap(axis.name, AXIS_WIDTH, TINY)[: min(3, int(chart.h / 13) - 2)]
    for index, line in enumerate(lines):
        canvas.text(line, x, chart.centery + 13 * (index - (len(lines) - 1) / 2), TINY + 0.5, soft, RIGHT, room=room)


def _draw_key(canvas: Canvas, area: FRect, shown: SliceMap) -> None:
    """After the colour bar comes as much else as there is room for."""
    theme, y, size = canvas.theme, area.centery, TINY + 0.5
    left, x = shading.draw_key_line(canvas, area, shown.values.key, 90) + 14, area.right
    if shown.hint:
        canvas.text(shown.hint, x, y, size, theme.slip, RIGHT, room=x - left)
    elif not shown.has_cells:
        for words, ink in shown.lines:
            if x - canvas.measure(words, size) - 18 < left:
                return
            x = canvas.text(words, x, y, size, theme.soft, RIGHT).x - 32
            canvas.fill(FRect(x + 14, y - 1, 13, 2), canvas.colour(ink))
    elif x - left > 136:
        shading.draw_error_key(canvas, x - 136, y, shown.values.key)
        if shown.values.numbers and x - 142 - left > canvas.measure("faded: untried", size):
            canvas.text("faded: untried", left, y, size, theme.faint)
