"""Draws one whole frame."""

from pygame import FRect

from sim.app.app import App
from sim.ui import bars, layout, sheets
from sim.ui.canvas import CENTRE, NOWHERE, Canvas
from sim.ui.panel_view import draw_panel
from sim.ui.theme import SMALL


def draw(canvas: Canvas, app: App, recording: str | None = None) -> None:
    """`recording` is the length so far of the video being recorded, if there is one."""
    canvas.hotspots, pointer = [], canvas.pointer
    modal = app.sheet not in (None, "settings")
    if modal:
        canvas.pointer = NOWHERE
    places = layout.screen(canvas.area, len(app.visible), captioned=app.lesson is not None)

    _clear_margins(canvas, places)
    status = app.paused, app.speed, sorted(app.panel.shown), recording
    canvas.region("header", places.header, status, lambda: bars.draw_header(canvas, places.header, app, recording))
    for panel, area in zip(app.visible, places.panels, strict=True):
        canvas.panel = app.panels.index(panel)
        draw_panel(canvas, area, app, panel)
    canvas.panel = None
    status = app.paused, app.notice and app.notice.text, app.greeting, app.lesson is None
    canvas.region("footer", places.footer, status, lambda: bars.draw_footer(canvas, places.footer, app))

    canvas.pointer = pointer
    if modal:
        sheets.draw_sheet(canvas, app)
    _draw_tip(canvas)


def _clear_margins(canvas: Canvas, places: layout.Screen) -> None:
    """Panels cover the rest, and at 4K a whole fill costs a millisecond or two."""
    top, height, reach = places.header.bottom, places.panels[0].h, layout.MARGIN + 14
    for edge in (0.0, *(panel.right for panel in places.panels)):
        canvas.fill(FRect(edge - 14, top, reach + 16, height), canvas.theme.backdrop)


def _draw_tip(canvas: Canvas) -> None:
    spot = canvas.under(canvas.pointer)
    if spot and spot.tip:
        tip = FRect(0, 0, canvas.measure(spot.tip, SMALL) + 20, 24)
        tip.midbottom = canvas.pointer[0], spot.area.top - 4 if spot.area.top > 40 else spot.area.bottom + 28
        tip.clamp_ip(canvas.area.inflate(-8, -8))
        canvas.box(tip, canvas.theme.text, 6)
        canvas.text(spot.tip, *tip.center, SMALL, canvas.theme.panel, CENTRE)
