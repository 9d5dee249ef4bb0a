"""The footer while a lesson plays: its title, how far it has got, its caption and its buttons."""

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.captions import draw_caption
from sim.ui.drawing.theme import BODY, SMALL, mix
from sim.views.screen import LessonBar

CAPTION_SIZES = (18, 17, 16, 15, 14, 13, 12)  # A caption takes the largest that fits.
MOST_PIPS = 24


def draw_lesson_bar(canvas: Canvas, area: FRect, lesson: LessonBar) -> None:
    canvas.fill(area, canvas.theme.backdrop)
    top, body = layout.take_top(FRect(area.x + 26, area.y + 4, area.w - 52, area.h - 7), 26)
    top.w = widgets.shortcuts(canvas, top.right, top.centery, lesson.buttons, 18) - top.x
    if lesson.notice:
        card = FRect(top.x - 10, top.y + 2, top.w + 10, top.h - 4)
        canvas.box(card, mix(canvas.theme.backdrop, canvas.colour(lesson.notice.ink), 0.25), 8)
        canvas.text(lesson.notice.text, top.x, top.centery, room=top.w - 10)
        canvas.hotspot(card, ("dismiss",))
    else:
        _draw_progress(canvas, top, lesson)
    draw_caption(canvas, lesson.caption.text, body, CAPTION_SIZES, canvas.colour(lesson.caption.ink))


def _draw_progress(canvas: Canvas, area: FRect, lesson: LessonBar) -> None:
    theme, y = canvas.theme, area.centery
    x = canvas.text(lesson.title, area.x, y, BODY, theme.accent, face="bold", room=area.w * 0.5).right + 14
    if lesson.scenes <= MOST_PIPS:
        pitch = min(18, (area.right - 60 - x) / lesson.scenes)
        for scene in range(lesson.scenes):
            canvas.box(FRect(x, y - 2, pitch - 4, 4), theme.accent if scene <= lesson.scene else theme.rule, 2)
            canvas.hotspot(FRect(x - 2, y - 10, pitch, 20), ("scene", scene), tip=f"Go to scene {scene + 1}")
            x += pitch
    canvas.text(f"{lesson.scene + 1} of {lesson.scenes}", x + 8, y, SMALL, theme.soft)
