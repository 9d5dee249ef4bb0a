"""Commands for dialogs and files."""

from sim.app import opening, storage
from sim.app.app import App
from sim.app.commands.presenting import answer
from sim.app.commands.registry import command, perform
from sim.errors import InputError
from sim.views.controls import Command


@command
def dialog(app: App, name: str) -> None:
    opened = None if app.dialog == name else name
    app.dialog, app.menu = opened, opening.menu(app, opened)
    likeliest = [item.in_use or (name == "lessons" and not item.done) for item in app.menu]
    app.highlighted = likeliest.index(True) if any(likeliest) else 0


@command
def close(app: App) -> None:
    """Esc closes one thing at a time, the topmost first."""
    panel = app.panel
    if app.dialog:
        app.dialog = None
    elif app.lesson and not panel.brush:
        app.lesson.leave()
    elif panel.brush or panel.iteration:
        panel.brush = panel.iteration = None
    elif app.hall.inside:
        app.hall.inside = False
    elif panel.pinned:
        panel.pinned = None
    else:
        app.enlarged, app.notice = False, None


@command
def dismiss(app: App) -> None:
    app.notice = None


@command
def confirm(app: App) -> None:
    """Enter takes a dialog's highlighted choice or the opening offer, shows an answer, or moves a lesson on."""
    if app.dialog == "quit":
        quit_(app, "keep")
    elif app.dialog and app.menu:
        item = app.menu[app.highlighted]
        if item.why_not:
            raise InputError(item.why_not)
        perform(app, item.command)
    elif app.offer:
        perform(app, app.offer.choices[0].command)
    elif app.dialog in (None, "settings") and not answer(app):
        next_scene(app)


@command
def next_scene(app: App) -> None:
    if app.lesson:
        app.lesson.go_on()


@command
def scene(app: App, index: int) -> None:
    if app.lesson:
        app.lesson.go_to(index)


@command
def leave_lesson(app: App) -> None:
    if app.lesson:
        app.lesson.leave()


@command
def from_help(app: App, order: Command) -> None:
    app.dialog = None
    perform(app, order)


@command
def open_(app: App, name: str) -> None:
    app.dialog = None
    opening.open_anything(app, name)


@command
def save(app: App) -> None:
    storage.save(app)


@command
def quit_(app: App, edits: str = "ask") -> None:
    """`edits` says what to do with edited mazes: ask, keep or discard.

    Asking again answers nothing, since one Cmd+Q or one click on the window's corner arrives as two requests.
    """
    if app.unsaved and edits == "ask":
        app.dialog, app.menu = "quit", []
        return
    if edits == "discard":
        app.unsaved = []
    storage.keep_edits(app)
    app.finished = True
