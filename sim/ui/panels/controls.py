"""The sliders under a panel, the drawer that holds every live setting, and the maze editor's tools."""

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import BODY, SMALL
from sim.views.controls import Button, Drawer, SliderRow, Stepper, Tools


def draw_sliders(canvas: Canvas, area: FRect, row: SliderRow) -> None:
    more, area = layout.take_right(area, 26, 12)
    places = layout.columns(area, 4, 14)
    if row.tabs:
        places[0], left = layout.take_right(area, min(places[0].w, area.w - 350), 10)
        widgets.tabs(canvas, FRect(left.x, left.y + 4, left.w, 28), row.tabs)
    for place, slider in zip(places, row.sliders, strict=False):
        canvas.part(widgets.slider, place, slider, bleed=(4, 0))
    widgets.button(canvas, FRect(more.x, more.y + 6, 26, 24), row.button)


def draw_drawer(canvas: Canvas, area: FRect, drawer: Drawer) -> None:
    canvas.box(area, canvas.theme.card, 10)
    canvas.hotspot(area)
    head, rest = layout.take_top(area.inflate(-24, -16), 26, 3)
    switches, rest = layout.take_bottom(rest, 20, 2)
    done, head = layout.take_right(head, 48, 6)
    widgets.button(canvas, done, Button("Done", ("dialog", "settings")))
    chooser = widgets.chooser(canvas, head, drawer.algorithm)
    if drawer.traces:
        widgets.tabs(canvas, layout.take_right(head, head.w - chooser.w - 6)[0], drawer.traces)
    for name, choices in drawer.tabs:
        row, rest = layout.take_top(rest, 26, 3)
        canvas.text(name, row.x, row.centery, SMALL, canvas.theme.soft)
        widgets.tabs(canvas, layout.take_right(row, row.w - 58)[0], choices)
    places = [place for row in layout.rows(rest, 2, 0) for place in layout.columns(row, 4, 14)]
    for place, slider in zip(places, drawer.sliders, strict=False):
        widgets.slider(canvas, FRect(place.x, place.centery - 17, place.w, 34), slider)
    for place, switch in zip(layout.columns(switches, max(len(drawer.switches), 4), 4), drawer.switches, strict=False):
        widgets.switch(canvas, place, switch)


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
