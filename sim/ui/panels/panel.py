"""One panel: its title and agent tabs, and the rooms below them."""

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import SMALL, TITLE
from sim.ui.inside.beats import draw_inside
from sim.ui.panels.charts import draw_chart
from sim.ui.panels.controls import SLIDER_HEIGHT, draw_drawer, draw_sliders, drawer_height
from sim.ui.panels.equation import draw_card
from sim.ui.panels.world import draw_world
from sim.views.controls import Drawer, Sliders
from sim.views.ink import Label
from sim.views.inside import InsideView
from sim.views.screen import Head, PanelView

BLEED = 6, 2  # A part may draw a little beyond its room.


def draw_panel(canvas: Canvas, area: FRect, panel: PanelView) -> None:
    theme, rooms, controls = canvas.theme, layout.rooms(area), panel.controls
    canvas.box(area, theme.panel, 12)
    if panel.focused:
        canvas.box(area, theme.accent, 12, stroke=1.5)
    canvas.hotspot(area)
    canvas.part(_draw_head, rooms.head, panel.head, bleed=BLEED)
    if isinstance(panel.world, InsideView):
        draw_inside(canvas, rooms.world.union(rooms.rest), panel.world)
        if isinstance(controls, Drawer):
            draw_drawer(canvas, _divide(rooms, controls, True)[0], controls)
        return
    draw_world(canvas, rooms.world if panel.card else rooms.world.union(rooms.equation), panel.world, panel.side)
    canvas.hotspot(rooms.rest.inflate(2 * layout.PADDING, 12), zone="curve")
    is_column = area.w >= layout.WIDE
    place, rest = _divide(rooms, controls, is_column)
    if panel.card and not place.colliderect(rooms.equation):
        canvas.part(draw_card, rooms.equation, panel.card, bleed=BLEED)
    places = layout.rows(rest, len(panel.charts), 14) if is_column else layout.columns(rest, len(panel.charts), 18)
    for room, chart in zip(places, panel.charts, strict=True):
        if room.h > 70:
            canvas.part(draw_chart, room, chart, bleed=BLEED)
    match controls:
        case Drawer():
            draw_drawer(canvas, place, controls)
        case Sliders():
            canvas.part(draw_sliders, place, controls, bleed=BLEED)
        case Label(text, ink):
            canvas.paragraph(text, place, SMALL, canvas.colour(ink))


def _divide(rooms: layout.Rooms, controls: Sliders | Drawer | Label | None, is_column: bool) -> tuple[FRect, FRect]:
    """The controls' place, and what that leaves for the charts. A drawer covers the equation whole or not at all."""
    if isinstance(controls, Drawer):
        place, rest = layout.take_bottom(rooms.rest, drawer_height(controls, rooms.rest.w), 8)
        return place.union(rooms.equation) if place.colliderect(rooms.equation) else place, rest
    if controls is None:
        return FRect(), rooms.rest
    if is_column:
        return layout.take_bottom(rooms.rest, 4 * SLIDER_HEIGHT + 12, 12)
    return layout.take_right(rooms.rest, rooms.rest.w / 2 - 9, 18)


def _draw_head(canvas: Canvas, area: FRect, head: Head) -> None:
    theme, width = canvas.theme, (70 if area.w < 560 else 76) * len(head.agents) - 36 * (len(head.agents) > 4)
    (top, line) = layout.take_top(area, 27, 2)
    tabs, top = layout.take_right(top, width, 26)
    if head.agents:
        canvas.part(widgets.tabs, tabs, head.agents)
    title = canvas.text(head.title, top.x, top.centery - 1, TITLE - 1, face="bold", room=top.w)
    if head.worlds:
        chooser = FRect(title.x, top.y, title.w + 20, top.h)
        canvas.icon("open", title.right + 11, top.centery, 9, theme.text if canvas.hovering(chooser) else theme.faint)
        canvas.hotspot(chooser, head.worlds.command, tip=head.worlds.tip)
    if head.more:
        place, line = layout.take_right(line, canvas.measure(head.more.label, SMALL) + 20, 8)
        canvas.part(widgets.button, place, head.more)
    x = widgets.chooser(canvas, line, head.algorithms).right + 10 if head.algorithms else line.x
    for number, fact in enumerate(head.facts):  # Each is rendered apart, since most stay the same as the steps run.
        text = f" · {fact}" if number else fact
        if x + canvas.measure(text, SMALL) > line.right:
            return
        x = canvas.text(text, x, line.centery, SMALL, theme.soft).right
