"""Draws the view of one whole frame."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, NOWHERE, Canvas
from sim.ui.drawing.theme import SMALL
from sim.ui.panels.panel import draw_panel
from sim.ui.window import bars, hall
from sim.ui.window.dialogs import draw_dialog
from sim.ui.window.lesson_bar import draw_class_quiz, draw_lesson_bar
from sim.views.charts import Curve
from sim.views.screen import HallView, LessonBar, Quiz, WindowView


def draw(canvas: Canvas, view: WindowView | HallView) -> None:
    canvas.hotspots, canvas.curves, pointer = [], [], canvas.pointer
    if isinstance(view, HallView):
        hall.draw_hall(canvas, view)
        return
    if view.dialog:
        canvas.pointer = NOWHERE
    places = layout.screen(canvas.area, len(view.panels), captioned=isinstance(view.footer, LessonBar))
    _clear_margins(canvas, places)
    canvas.part(bars.draw_header, places.header, view.header)
    for panel, area in zip(view.panels, places.panels, strict=True):
        canvas.panel = panel.number
        canvas.part(draw_panel, area, panel)
    canvas.panel = None
    if isinstance(view.footer, LessonBar):
        canvas.part(draw_lesson_bar, places.footer, view.footer)
    elif isinstance(view.footer, Quiz):
        canvas.part(draw_class_quiz, places.footer, view.footer)
    else:
        canvas.part(bars.draw_footer, places.footer, view.footer)
    canvas.pointer = pointer
    if view.dialog:
        draw_dialog(canvas, view.dialog)
    _draw_tip(canvas)


def curves_on_show(canvas: Canvas, view: WindowView | HallView) -> list[Curve]:
    """The curves that there is room for. The frame is drawn again on a new canvas, which has no pixels to repeat."""
    fresh = Canvas(canvas.surface.copy(), canvas.theme, canvas.density, canvas.style)
    draw(fresh, view)
    return fresh.curves


def draw_recording(canvas: Canvas, view: WindowView | HallView, length: str) -> None:
    """Adds the tag that says that the window is recording, to a frame that the video has already taken."""
    if isinstance(view, HallView):
        hall.draw_recording(canvas, length)
    else:
        bars.draw_recording(canvas, layout.screen(canvas.area, 1, captioned=False).header, length)
        _draw_tip(canvas)


def _clear_margins(canvas: Canvas, places: layout.Screen) -> None:
    """Fills only the margins, since panels cover the rest, and at 4K a whole fill costs a millisecond or two."""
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
