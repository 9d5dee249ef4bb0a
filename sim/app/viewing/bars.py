"""The window's header and footer."""

import math
from typing import TYPE_CHECKING, cast

from sim.app.app import App
from sim.app.keys import BINDINGS, button_for
from sim.numerals import count, plain
from sim.views.controls import Button
from sim.views.ink import Label
from sim.views.screen import Header, KeyHints, LessonBar, Notice

if TYPE_CHECKING:  # Most windows need not wait for the lessons' format to load.
    from sim.app.lessons.player import Player

OVERLAY_KEYS = {"q": "Q-values", "t": "TD errors", "a": "Policy", "c": "vs exact"}
FOOTER_KEYS = ("space", "n", "b", "e", "r", "tab", "f", "o", "m", "w", "l", "v", "?")
DROPPED_FIRST = ("e", "tab", "w", "v", "m", "f")
GREETING = (
    "These agents are learning by trial and error, and blue marks the moves that they rate highly.   "
    "+ speeds them up · Space pauses · L opens the lessons"
)


def header(app: App) -> Header:
    speed = "Flat out" if math.isinf(app.speed) else f"Speed ×{(count if app.speed >= 1000 else plain)(app.speed)}"
    overlays = (
        button_for(key, name, BINDINGS[key].command[1] in app.panel.shown) for key, name in OVERLAY_KEYS.items()
    )
    return Header(app.paused, speed, button_for("-"), button_for("+"), (*overlays,))


def notice(app: App) -> Notice | None:
    return Notice(app.notice.text, "bad" if app.notice.is_error else "accent") if app.notice else None


def footer(app: App) -> Notice | KeyHints | LessonBar:
    if shown := lesson_bar(app) or notice(app):
        return shown
    if app.offer:
        carry_on = Button("Carry on", app.offer.command, lit=True, key="Enter")
        return Notice(app.offer.label, choices=(carry_on, button_for("ctrl+o", "Earlier")))
    if app.greeting:
        return Notice(GREETING)
    keys = (button_for(key, "Run" if key == "space" and app.paused else BINDINGS[key].footer) for key in FOOTER_KEYS)
    return KeyHints((*keys,), tuple(BINDINGS[key].cap for key in DROPPED_FIRST))


def lesson_bar(app: App) -> LessonBar | None:
    if (lesson := cast("Player | None", app.lesson)) is None:
        return None
    onward = "Back to the lesson" if lesson.taken_over else "Finish" if lesson.scene == lesson.scenes - 1 else "Next"
    buttons = Button("Leave", ("leave_lesson",), key="Esc"), Button(onward, ("next_scene",), lesson.waiting, "Enter")
    caption = Label(lesson.caption, "soft" if lesson.taken_over else "text")
    return LessonBar(
        lesson.script.title, lesson.scene, lesson.scenes, caption, buttons * (not lesson.autoplay), notice(app)
    )
