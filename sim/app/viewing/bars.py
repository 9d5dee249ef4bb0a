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
FIRST_KEYS, MORE_KEYS = ("space", "n", "r", "l", "?"), ("b", "y", "e", "tab", "f", "o", "m", "w", "v")
DROPPED_FIRST = tuple(BINDINGS[key].cap for key in ("e", "tab", "w", "v", "m", "f"))


def header(app: App, all_keys: bool) -> Header:
    speed = "Flat out" if math.isinf(app.speed) else f"Speed ×{(count if app.speed >= 1000 else plain)(app.speed)}"
    overlays = (
        button_for(key, name, BINDINGS[key].command[1] in app.panel.shown) for key, name in OVERLAY_KEYS.items()
    )
    return Header(app.paused, speed, button_for("-"), button_for("+"), (*overlays,) if all_keys else ())


def notice(app: App) -> Notice | None:
    return Notice(app.notice.text, "bad" if app.notice.is_error else "accent") if app.notice else None


def footer(app: App, all_keys: bool) -> Notice | KeyHints | LessonBar:
    keys = FIRST_KEYS + MORE_KEYS * all_keys
    hints = (button_for(key, "Run" if key == "space" and app.paused else BINDINGS[key].footer) for key in keys)
    return lesson_bar(app) or notice(app) or app.offer or KeyHints((*hints,), DROPPED_FIRST)


def lesson_bar(app: App) -> LessonBar | None:
    if (lesson := cast("Player | None", app.lesson)) is None:
        return None
    onward = "Back to the lesson" if lesson.taken_over else "Finish" if lesson.scene == lesson.scenes - 1 else "Next"
    buttons = Button("Leave", ("leave_lesson",), key="Esc"), Button(onward, ("next_scene",), lesson.waiting, "Enter")
    caption = Label(lesson.caption, "soft" if lesson.taken_over else "text")
    return LessonBar(
        lesson.script.title, lesson.scene, lesson.scenes, caption, buttons * (not lesson.autoplay), notice(app)
    )
