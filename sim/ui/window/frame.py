"""Draws one whole frame."""

from functools import partial
from typing import TYPE_CHECKING, cast

from pygame import FRect

from sim.app.app import App
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, NOWHERE, Canvas, Line
from sim.ui.drawing.theme import SMALL
from sim.ui.panels.panel_view import draw_panel
from sim.ui.window import bars, caption_bar, dialogs, hall

if TYPE_CHECKING:  # Most windows need not wait for the lessons' format to load.
    from sim.app.lessons.player import Player


def draw(canvas: Canvas, app: App, beat: int | None = None) -> None:
    """Given a `beat` that counts frames, the panels take turns: each repeats its picture in every other frame."""
    canvas.hotspots, canvas.lines, pointer = [], [], canvas.pointer
    if canvas.hall:
        hall.draw_hall(canvas, app)
        return
    modal = app.dialog not in (None, "settings")
    if modal:
        canvas.pointer = NOWHERE
    places = layout.screen(canvas.area, len(app.visible), captioned=app.lesson is not None)

    _clear_margins(canvas, places)
    _draw_header(canvas, places.header, app, None)
    for panel, area in zip(app.visible, places.panels, strict=True):
        canvas.panel = app.panels.index(panel)
        turn = object() if beat is None else (beat + canvas.panel) // 2
        canvas.repeat("panel", area, turn, partial(draw_panel, canvas, area, app, panel), again=beat is not None)
    canvas.panel = None
    _draw_footer(canvas, places.footer, app)

    canvas.pointer = pointer
    if modal:
        dialogs.draw_dialog(canvas, app)
    _draw_tip(canvas)


def lines_on_show(canvas: Canvas, app: App) -> list[Line]:
    """The lines of every chart in the frame. They are drawn again on a new canvas, which has nothing to repeat."""
    fresh = Canvas(canvas.surface.copy(), canvas.theme, canvas.density, canvas.hall)
    draw(fresh, app)
    return fresh.lines


def draw_recording(canvas: Canvas, app: App, length: str) -> None:
    """Adds the tag that says so, to a frame that the video has already taken."""
    if canvas.hall:
        hall.draw_recording(canvas, length)
        return
    _draw_header(canvas, layout.screen(canvas.area, 1, captioned=False).header, app, length)
    _draw_tip(canvas)


def _draw_header(canvas: Canvas, area: FRect, app: App, recording: str | None) -> None:
    status = app.paused, app.speed, sorted(app.panel.shown), recording
    name = "recording header" if recording else "header"
    canvas.region(name, area, status, lambda: bars.draw_header(canvas, area, app, recording))


def _draw_footer(canvas: Canvas, area: FRect, app: App) -> None:
    if lesson := cast("Player | None", app.lesson):
        state = caption_bar.appearance(app, lesson)
        canvas.region("footer", area, state, lambda: caption_bar.draw_caption_bar(canvas, area, app, lesson))
    else:
        state = app.paused, app.notice and app.notice.text, app.greeting, app.offer
        canvas.region("footer", area, state, lambda: bars.draw_footer(canvas, area, app))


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
