"""The window's header and footer."""

import math
from typing import TYPE_CHECKING, cast

from sim.app.app import App
from sim.app.keys import BINDINGS, button_for
from sim.app.questions import MarkedAnswer, OpenQuestion
from sim.numerals import count, plain
from sim.views.controls import Button
from sim.views.ink import Label
from sim.views.screen import Header, KeyHints, LessonBar, Notice, Quiz

if TYPE_CHECKING:  # Most windows need not wait for the lessons' format to load.
    from sim.app.lessons.player import Player

OVERLAY_KEYS = {"q": "Q-values", "t": "TD errors", "a": "Policy", "c": "vs exact"}
FIRST_KEYS, MORE_KEYS = ("space", "n", "r", "l", "?"), ("b", "y", "e", "tab", "f", "o", "m", "w", "v")
HEADINGS = {"question": "The question", "learned": "What you have learned"}
DROPPED_FIRST = tuple(BINDINGS[key].cap for key in ("e", "tab", "w", "v", "m", "f"))


def header(app: App, all_keys: bool) -> Header:
    speed = "Flat out" if math.isinf(app.speed) else f"Speed ×{(count if app.speed >= 1000 else plain)(app.speed)}"
    overlays = (
        button_for(key, name, BINDINGS[key].command[1] in app.panel.shown) for key, name in OVERLAY_KEYS.items()
    )
    return Header(app.paused, speed, button_for("-"), button_for("+"), (*overlays,) if all_keys else ())


def notice(app: App) -> Notice | None:
    if app.notice:
        return Notice(app.notice.text, "bad" if app.notice.is_error else "accent")
    return Notice(app.long_wait) if app.long_wait else None


def footer(app: App, all_keys: bool) -> Notice | KeyHints | LessonBar | Quiz:
    keys = FIRST_KEYS + MORE_KEYS * all_keys
    hints = (button_for(key, "Run" if key == "space" and app.paused else BINDINGS[key].footer) for key in keys)
    news = notice(app) if app.notice else app.offer or notice(app)
    failure = notice(app) if app.notice and app.notice.is_error else None
    return lesson_bar(app) or failure or class_quiz(app) or news or KeyHints((*hints,), DROPPED_FIRST)


def lesson_bar(app: App) -> LessonBar | None:
    if (lesson := cast("Player | None", app.lesson)) is None:
        return None
    last, question = lesson.scene == lesson.scenes - 1, lesson.question
    onward = "Back to the lesson" if lesson.taken_over else "Finish" if last else "Next"
    if question:
        onward = "Check" if question.typed else "Show the answer"
    buttons = (
        Button("Leave", ("leave_lesson",), key="Esc"),
        Button("Back", ("page", -1), key="PgUp"),
        Button(onward, ("next_scene",), bool(question.typed) if question else lesson.waiting, "Enter"),
    )
    return LessonBar(
        lesson.file.title,
        lesson.scene,
        lesson.scenes,
        Label(lesson.caption, "soft" if lesson.taken_over else "text"),
        () if lesson.autoplay else buttons,
        notice(app),
        HEADINGS.get(lesson.card or "", ""),
        _lesson_quiz(lesson) or class_quiz(app),
    )


def _lesson_quiz(lesson: "Player") -> Quiz | None:
    """The question or the feedback under a caption. One scene can answer a question and ask the next."""
    earlier, question = lesson.last_question, lesson.question
    said = None
    if earlier:
        said = _feedback(earlier.answer) if earlier.answer else Label(earlier.solution, "soft")
    if question:
        shown = _asking(question, "Your answer", interactive=not lesson.autoplay)
        return shown._replace(earlier=said)
    if lesson.card == "learned" and lesson.next_title:
        return Quiz(Label(f"Next lesson: {lesson.next_title}", "accent"), earlier=said)
    return Quiz(said) if said else None


def _asking(question: OpenQuestion, words: str, interactive: bool = True) -> Quiz:
    if question.choices:
        choices = (
            Button(choice, ("choose", number), question.typed == str(number), str(number))
            for number, choice in enumerate(question.choices, 1)
        )
        return Quiz(Label(""), (*choices,))
    if not interactive:
        return Quiz(Label("Work it out before the answer appears.", "soft"))
    return Quiz(Label(words, "soft"), typed=question.typed.replace("-", "−"))


def _feedback(answer: MarkedAnswer) -> Label:
    return Label(answer.feedback, "good" if answer.right else "bad")


def class_quiz(app: App) -> Quiz | None:
    """The box for δ while the class is being asked, and then the feedback until the next step."""
    for panel in app.visible:
        if (question := panel.motion.question) and panel.motion.hidden:
            submit = Button("Check" if question.typed else "Show it", ("confirm",), bool(question.typed), "Enter")
            return _asking(question, "What is δ?")._replace(submit=submit)
        if question and question.answer and panel.motion.asking and app.paused:
            return Quiz(_feedback(question.answer), submit=button_for("n", "Next step"))
    return None
