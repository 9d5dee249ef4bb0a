"""The names and ends of the two variables that a map shows."""

import math

from pygame import FRect

from sim.app.panel import Panel
from sim.numerals import plain
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import TINY
from sim.worlds.world import Variable

AXIS_WIDTH = 46


def _edge(variable: Variable, panel: Panel, axis: int, share: float) -> str:
    bins = panel.live_run.value_map.span
    if bins is None or variable.levels:
        return str(
            round(share * (panel.live_run.value_map.counts[axis] - 1)) + (math.ceil(variable.low) if bins else 0)
        )
    value = (bins.low[axis] + share * bins.counts[axis] / bins.density[axis]) * variable.shown_scale
    return plain(round(value) if abs(value) > 9 else round(value, 3), signed=True) + variable.unit


def draw_axes(canvas: Canvas, area: FRect, panel: Panel) -> None:
    soft, value_map = canvas.theme.soft, panel.live_run.value_map
    variables, (across, up) = panel.world.variables(panel.settings), value_map.axes
    y, labels = area.bottom + 9, []
    for share in (0, 1):
        canvas.text(_edge(variables[across], panel, across, share), area.x + share * area.w, y, TINY, soft, share)
    labels.append(canvas.text(_name(variables[across]), area.centerx, y, TINY + 0.5, soft, CENTRE))
    if up < len(variables):
        for share, y in ((1, area.top + 6), (0, area.bottom - 6)):
            label = _edge(variables[up], panel, up, share if value_map.bins else 1 - share)
            if (unit := variables[up].unit) and canvas.measure(label, TINY) > AXIS_WIDTH - 4 and canvas.hall:
                label = label.removesuffix(unit)  # Type cannot shrink there, so the unit takes a line of its own.
                canvas.text(unit.strip(), area.x - 5, y + 12 * share, TINY, soft, RIGHT)
                y -= 12 * (1 - share)
            canvas.text(label, area.x - 5, y, TINY, soft, RIGHT, room=AXIS_WIDTH - 4)
        lines = canvas.wrap(_name(variables[up]), AXIS_WIDTH, TINY)[: min(3, int(area.h / 13) - 2)]
        for index, line in enumerate(lines):
            y = area.centery + 13 * (index - (len(lines) - 1) / 2)
            canvas.text(line, area.x - 5, y, TINY + 0.5, soft, RIGHT, room=AXIS_WIDTH - 4)
        labels.append(FRect(area.x - AXIS_WIDTH, area.centery - 12, AXIS_WIDTH - 12, 24))
    if len(labels) == 2:
        for which, name in enumerate(labels):
            canvas.hotspot(name.inflate(12, 12), ("next_axis", which), tip="Click to show another variable")


def _name(variable: Variable) -> str:
    if " " in variable.symbol:
        return variable.symbol
    return variable.name if variable.symbol in variable.name else f"{variable.name} {variable.symbol}"
