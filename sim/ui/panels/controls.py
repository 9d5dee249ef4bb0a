"""The sliders under a panel, the drawer that holds every live setting, and the maze editor's tools."""

import math

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import BODY, SMALL
from sim.views.controls import Button, Drawer, Sliders, Stepper, Tools

SLIDER_HEIGHT, TABS_HEIGHT, SWITCH_HEIGHT = 27, 29, 22
SWITCH_WIDTH = 98  # A row of switches has about this much room for each.
TWO_COLUMNS = 460  # The width at which a drawer sets its sliders in pairs.


def draw_sliders(canvas: Canvas, area: FRect, shown: Sliders) -> None:
    if shown.tabs:
        row, area = layout.take_top(area, 28, 10)
        widgets.tabs(canvas, row, shown.tabs)
    for place, slider in zip(
        layout.rows(area, max(int(area.h / 25), 1) if shown.tabs else 4, 0), shown.sliders, strict=False
    ):
        canvas.part(widgets.slider, place, slider, bleed=(4, 0))


def _slider_rows(drawer: Drawer, width: float) -> int:
    return math.ceil(len(drawer.sliders) / (1 + (width >= TWO_COLUMNS)))


def _switch_rows(drawer: Drawer, width: float) -> list[tuple[Button, ...]]:
    count = max(int(width / SWITCH_WIDTH), 1)
    return [drawer.switches[first : first + count] for first in range(0, len(drawer.switches) or 1, count)]


def drawer_height(drawer: Drawer, width: float) -> float:
    sliders, switches = _slider_rows(drawer, width), len(_switch_rows(drawer, width))
    return 24 + TABS_HEIGHT * len(drawer.tabs) + SLIDER_HEIGHT * sliders + SWITCH_HEIGHT * switches


def draw_drawer(canvas: Canvas, area: FRect, drawer: Drawer) -> None:
    canvas.box(area, canvas.theme.card, 10)
    canvas.box(area, canvas.theme.rule, 10, stroke=1)
    canvas.hotspot(area)
    lines = _switch_rows(drawer, area.w)
    switches, rest = layout.take_bottom(area.inflate(-24, -18), SWITCH_HEIGHT * len(lines), 6)
    for name, choices in drawer.tabs:
        row, rest = layout.take_top(rest, TABS_HEIGHT - 3, 3)
        canvas.text(name, row.x, row.centery, SMALL, canvas.theme.soft)
        widgets.tabs(canvas, layout.take_right(row, row.w - 58)[0], choices)
    columns = layout.columns(rest, 1 + (area.w >= TWO_COLUMNS), 16)
    places = (place for column in columns for place in layout.rows(column, _slider_rows(drawer, area.w), 0))
    for place, slider in zip(places, drawer.sliders, strict=False):
        canvas.part(widgets.slider, place, slider, bleed=(4, 0))
    for row, shown in zip(layout.rows(switches, len(lines), 0), lines, strict=True):
        _draw_switches(canvas, row, shown)


def _draw_switches(canvas: Canvas, row: FRect, switches: tuple[Button, ...]) -> None:
    widths = [widgets.switch_width(canvas, switch) for switch in switches]
    x, spare = row.x, min((row.w - sum(widths)) / max(len(widths), 1), 24)
    for switch, width in zip(switches, widths, strict=True):
        widgets.switch(canvas, FRect(x, row.y, width + spare, row.h), switch)
        x += width + spare


def draw_tools(canvas: Canvas, area: FRect, tools: Tools) -> None:
    canvas.text(tools.hint, area.x, area.y + 8, BODY, face="bold", room=area.w)
    *rows, last = layout.rows(FRect(area.x, area.y + 22, area.w, min(area.h - 22, 320)), 10, 4)
    brush_rows, stepper_rows = rows[: -len(tools.steppers)], rows[-len(tools.steppers) :]
    places = [place for row in brush_rows for place in layout.columns(row, 2, 4)] + layout.columns(last, 3, 4)
    for place, button in zip(places, tools.brushes + tools.actions, strict=True):
        widgets.button(canvas, place, button)
    for row, stepper in zip(stepper_rows, tools.steppers, strict=True):
        _draw_stepper(canvas, row, stepper)


def _draw_stepper(canvas: Canvas, area: FRect, stepper: Stepper) -> None:
    width = 122 if stepper.wide else 92
    canvas.text(stepper.label, area.x, area.centery, SMALL, canvas.theme.soft, room=area.w - width - 2)
    plus, rest = layout.take_right(layout.take_right(area, width)[0], 29, 2)
    number, minus = layout.take_right(rest, rest.w - 31, 2)
    widgets.button(canvas, minus, Button("−", stepper.less))
    canvas.text(stepper.value, *number.center, SMALL, align=CENTRE, face="mono", room=number.w)
    widgets.button(canvas, plus, Button("+", stepper.more))
