"""Commands for standing in front of a class."""

from sim.app.app import App
from sim.app.commands.registry import command, perform
from sim.app.marking import mark_number


@command
def hall(app: App) -> None:
    app.hall.on = not app.hall.on


@command
def ask(app: App) -> None:
    """Starts or stops asking the class.

    Meanwhile, each single step keeps its δ and its result back until they are asked for.
    """
    asking = not app.panel.motion.asking
    for panel in app.panels:
        panel.motion.asking = asking
    app.paused = True
    if not asking:
        reveal(app)
    app.say(
        "N takes a step for the class. Type its δ, or just press Enter" if asking else "Steps are no longer questions"
    )


def reveal(app: App) -> None:
    for panel in app.panels:
        panel.motion.reveal()


def answer(app: App) -> bool:
    """Answers the question on screen, and says whether there was one. A lesson's is answered by its next scene."""
    if not any(panel.motion.hidden for panel in app.visible):
        return False
    if app.lesson and app.lesson.asking:
        app.lesson.go_on()
        return True
    for panel in app.visible:
        if panel.motion.hidden and (question := panel.motion.question):
            question.submit()
            last = None if panel.live_run.stepping else panel.live_run.active.last
            if question.given and last and last.backup:
                question.answer = mark_number(question.given, "td_error", last.td_error, panel)
    reveal(app)
    return True


@command
def type_(app: App, key: str) -> None:
    if app.question:
        app.question.press(key)
        app.notice = None


@command
def choose(app: App, number: int) -> None:
    """A click on a choice answers at once."""
    if app.lesson and app.lesson.question:
        app.lesson.question.press(str(number))
        app.lesson.go_on()


@command
def page(app: App, direction: int) -> None:
    """A clicker's two buttons move through a lesson, or else take a step and take it back."""
    if direction > 0 and answer(app):
        return
    if app.lesson is None:
        perform(app, ("step" if direction > 0 else "back",))
    elif direction > 0:
        app.lesson.go_on()
    else:
        app.lesson.go_to(max(app.lesson.scene - 1, 0))
