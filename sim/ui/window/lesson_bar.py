"""What a lesson puts at the foot of the window and of the hall: its caption, its question and its buttons."""

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.captions import draw_caption
from sim.ui.drawing.theme import BODY, SMALL, Colour, mix
from sim.views.controls import Button
from sim.views.ink import Label
from sim.views.screen import LessonBar, Quiz

CAPTION_SIZES = (18, 17, 16, 15, 14, 13, 12)  # A caption takes the largest that fits.
CARD_SIZES = (22, 20, *CAPTION_SIZES)
FEEDBACK_SIZES = (14, 13, 12, 11)
MOST_PIPS = 24
CAPTION, CARD, HEADING, QUIZ, BUTTONS = 66, 84, 24, 30, 24  # Heights in the hall.
BOX, WIDEST_CHOICE = 130, 220


def draw_lesson_bar(canvas: Canvas, area: FRect, lesson: LessonBar) -> None:
    ground, quiz = canvas.theme.backdrop, lesson.quiz
    canvas.fill(area, ground)
    top, body = layout.take_top(FRect(area.x + 26, area.y + 4, area.w - 52, area.h - 7), 26)
    top.w = _draw_buttons(canvas, top, lesson) - top.x
    in_row = quiz and (quiz.is_open or quiz.earlier or not lesson.heading)  # It then takes the title's place.
    if lesson.notice:
        card = FRect(top.x - 10, top.y + 2, top.w + 10, top.h - 4)
        canvas.box(card, mix(ground, canvas.colour(lesson.notice.ink), 0.25), 8)
        canvas.text(lesson.notice.text, top.x, top.centery, room=top.w - 10)
        canvas.hotspot(card, ("dismiss",))
    elif quiz and in_row:
        named = canvas.text(lesson.heading, top.x, top.centery, BODY, canvas.theme.accent, face="bold")
        row = layout.take_right(top, top.w - named.w - 14)[0] if lesson.heading else top
        _draw_quiz(canvas, row, quiz, ground, LEFT)
    else:
        _draw_title(canvas, top, lesson)
    if aside := quiz and (quiz.earlier if in_row else quiz.words):
        beside, body = layout.take_right(body, body.w * 0.28, 16)
        _draw_words(canvas, beside, aside, CENTRE)
    draw_caption(canvas, lesson.caption.text, body, CAPTION_SIZES, canvas.colour(lesson.caption.ink))


def _draw_buttons(canvas: Canvas, row: FRect, lesson: LessonBar) -> float:
    """Draws the buttons at the row's right, with the count of scenes between Back and Next.

    It returns where the room to their left ends.
    """
    if not lesson.buttons:
        return row.right
    *others, onward = lesson.buttons
    right = widgets.shortcuts(canvas, row.right, row.centery, [onward], 16)
    count = canvas.text(f"{lesson.scene + 1} of {lesson.scenes}", right, row.centery, BODY, canvas.theme.soft, RIGHT)
    return widgets.shortcuts(canvas, count.x - 16, row.centery, others, 18)


def _draw_title(canvas: Canvas, area: FRect, lesson: LessonBar) -> None:
    theme, y, title = canvas.theme, area.centery, lesson.heading or lesson.title
    x = canvas.text(title, area.x, y, BODY, theme.accent, face="bold", room=area.w * 0.6).right + 14
    if lesson.scenes <= MOST_PIPS:
        pitch = min(18, (area.right - x) / lesson.scenes)
        for scene in range(lesson.scenes):
            canvas.box(FRect(x, y - 2, pitch - 4, 4), theme.accent if scene <= lesson.scene else theme.rule, 2)
            canvas.hotspot(FRect(x - 2, y - 10, pitch, 20), ("scene", scene), tip=f"Go to scene {scene + 1}")
            x += pitch


def draw_class_quiz(canvas: Canvas, area: FRect, quiz: Quiz) -> None:
    canvas.fill(area, canvas.theme.backdrop)
    _draw_quiz(canvas, area.inflate(-52, QUIZ - area.h), quiz, canvas.theme.backdrop, LEFT)


def _quiz_height(quiz: Quiz | None) -> float:
    return 0 if quiz is None else 2 * QUIZ if quiz.earlier else QUIZ


def hall_footer_height(lesson: LessonBar | None, quiz: Quiz | None) -> float:
    if lesson is None:
        return _quiz_height(quiz) and QUIZ + 12
    return (HEADING + CARD if lesson.heading else CAPTION) + _quiz_height(lesson.quiz) + BUTTONS * bool(lesson.buttons)


def draw_hall_footer(canvas: Canvas, area: FRect, lesson: LessonBar | None, quiz: Quiz | None) -> None:
    theme, room = canvas.theme, area.inflate(-32, -8)
    if lesson is None:
        if quiz:
            _draw_quiz(canvas, room, quiz, theme.panel, CENTRE)
        return
    quiz = lesson.quiz
    if not (quiz and quiz.is_open):  # A stray click must not skip a question.
        canvas.hotspot(area, ("next_scene",))
    for scene, mark in enumerate(layout.columns(FRect(area.x, area.bottom - 2, area.w, 2), lesson.scenes, 1)):
        canvas.fill(mark, theme.rule if scene <= lesson.scene else theme.panel)
        canvas.hotspot(mark.inflate(0, 12), ("scene", scene))
    if lesson.buttons:
        row, room = layout.take_bottom(room, BUTTONS)
        widgets.shortcut(canvas, row.x, row.centery, lesson.buttons[0])
        _draw_buttons(canvas, row, lesson._replace(buttons=lesson.buttons[1:]))
    if quiz and quiz.earlier:
        row, room = layout.take_top(room, QUIZ)
        _draw_words(canvas, row, quiz.earlier, CENTRE)
    if quiz:
        row, room = layout.take_bottom(room, QUIZ)
        _draw_quiz(canvas, row, quiz, theme.panel, CENTRE)
    if lesson.heading:
        row, room = layout.take_top(room, HEADING)
        canvas.text(lesson.heading, *row.center, BODY + 1, theme.accent, CENTRE, "bold")
    sizes = CARD_SIZES if lesson.heading else CAPTION_SIZES
    draw_caption(canvas, lesson.caption.text, room.inflate(-32, 0), sizes, canvas.colour(lesson.caption.ink), CENTRE)


def _draw_quiz(canvas: Canvas, row: FRect, quiz: Quiz, ground: Colour, align: float) -> None:
    theme, y = canvas.theme, row.centery
    if quiz.choices:
        width = min(row.w, WIDEST_CHOICE * len(quiz.choices))
        places = layout.columns(FRect(row.x + (row.w - width) * align, y - 12, width, 24), len(quiz.choices), 8)
        for place, choice in zip(places, quiz.choices, strict=True):
            _draw_choice(canvas, place, choice, ground)
    elif quiz.typed is not None:
        width = canvas.measure(quiz.words.text, BODY + 1) + 10
        x = row.x + (row.w - width - BOX) * align
        canvas.text(quiz.words.text, x, y, BODY + 1, canvas.colour(quiz.words.ink))
        box = FRect(x + width, y - 12, BOX, 24)
        canvas.box(box, mix(ground, theme.soft, 0.12), 6)
        canvas.box(box, theme.accent, 6, stroke=1)
        if quiz.typed:
            canvas.text(quiz.typed, *box.center, BODY + 2, None, CENTRE, "bold", room=BOX - 8)
        else:
            canvas.text("type a number", *box.center, SMALL, theme.soft, CENTRE)
        if quiz.submit:
            widgets.shortcut(canvas, box.right + 14, y, quiz.submit)
    else:
        right = widgets.shortcuts(canvas, row.right, y, [quiz.submit] if quiz.submit else [], 16)
        _draw_words(canvas, FRect(row.x, row.y, right - row.x, row.h), quiz.words, align)


def _draw_words(canvas: Canvas, area: FRect, words: Label, align: float) -> None:
    if align == LEFT and canvas.measure(words.text, FEEDBACK_SIZES[0]) < area.w:  # One line is centred in the row.
        area = area.inflate(0, 20 - area.h)
    if words.text:
        draw_caption(canvas, words.text, area, FEEDBACK_SIZES, canvas.colour(words.ink), align)


def _draw_choice(canvas: Canvas, area: FRect, choice: Button, ground: Colour) -> None:
    theme = canvas.theme
    canvas.box(area, theme.accent if choice.lit else mix(ground, theme.soft, 0.3 if canvas.hovering(area) else 0.16), 6)
    ink = theme.on_accent if choice.lit else theme.text
    canvas.text(choice.key, area.x + 12, area.centery, BODY, ink if choice.lit else theme.accent, CENTRE, "bold")
    draw_caption(canvas, choice.label, FRect(area.x + 22, area.y, area.w - 28, area.h), FEEDBACK_SIZES, ink, CENTRE)
    canvas.hotspot(area, choice.command)
