"""One panel: its title and agent tabs, and the rooms below them."""

import re

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import SMALL, TITLE
from sim.ui.panels.charts import draw_chart
from sim.ui.panels.controls import draw_drawer, draw_sliders
from sim.ui.panels.equation import draw_card
from sim.ui.panels.world import draw_world
from sim.views.controls import Drawer, SliderRow
from sim.views.screen import Head, PanelView

BLEED = 6, 2  # A part may draw a little beyond its room.


def draw_panel(canvas: Canvas, area: FRect, panel: PanelView) -> None:
    theme, rooms, controls = canvas.theme, layout.rooms(area), panel.controls
    canvas.box(area, theme.panel, 12)
    if panel.focused:
        canvas.box(area, theme.accent, 12, stroke=1.5)
    canvas.hotspot(area)
    canvas.part(_draw_head, rooms.head, panel.head, bleed=BLEED)
    draw_world(canvas, rooms.world, panel.world, panel.side)

    floor = rooms.drawer.top - 8 if isinstance(controls, Drawer) else area.bottom
    if panel.card and rooms.equation.bottom <= floor:
        canvas.part(draw_card, rooms.equation, panel.card, bleed=BLEED)
    places = rooms.charts if panel.card else (rooms.equation.unionall(rooms.charts),)
    for place, chart in zip(places, panel.charts, strict=True):
        if floor - place.y > 70:
            canvas.part(draw_chart, layout.take_top(place, min(place.h, floor - place.y))[0], chart, bleed=BLEED)
    if isinstance(controls, Drawer):
        canvas.part(draw_drawer, rooms.drawer, controls)
    elif isinstance(controls, SliderRow):
        canvas.part(draw_sliders, rooms.sliders, controls, bleed=BLEED)
    else:
        canvas.paragraph(controls.text, rooms.sliders, SMALL, canvas.colour(controls.ink))


def _draw_head(canvas: Canvas, area: FRect, head: Head) -> None:
    width = (70 if area.w < 560 else 76) * len(head.agents) - 36 * (len(head.agents) > 4)
    tabs = FRect(area.right - width, area.y + 2, width, 30)
    if head.agents:
        canvas.part(widgets.tabs, tabs, head.agents)
    title = canvas.text(head.title, area.x, area.y + 11, TITLE - 1, face="bold", room=tabs.x - area.x - 26)
    if head.chooser:
        chooser, theme = FRect(title.x, area.y, title.w + 20, 22), canvas.theme
        canvas.icon(
            "open", title.right + 11, title.centery + 1, 9, theme.text if canvas.hovering(chooser) else theme.faint
        )
        canvas.hotspot(chooser, head.chooser.command, tip=head.chooser.tip)
    facts = list(head.facts)
    if canvas.measure(re.sub(r"\d", "0", " · ".join(facts[:3])), SMALL) > tabs.x - area.x - 6:
        del facts[1]  # The algorithm's name matters more.
    _draw_facts(canvas, facts, area.x, area.y + 32, tabs.x - area.x - 6)


def _draw_facts(canvas: Canvas, facts: list[str], x: float, y: float, room: float) -> None:
    """As many as fit. Each is rendered apart, since most stay the same while the step count runs."""
    pieces = [facts[0], *(f" · {fact}" for fact in facts[1:])]
    if canvas.measure(pieces[0], SMALL) + canvas.measure(pieces[1], SMALL) > room:
        pieces = [pieces[0] + pieces[1]]
    right = x + room
    for number, piece in enumerate(pieces):
        if number > 1 and x + canvas.measure(piece, SMALL) > right:
            return
        x = canvas.text(piece, x, y, SMALL, canvas.theme.soft, room=room).right
