"""The table of commands, and how one is carried out."""

from collections.abc import Callable

from sim.app import storage
from sim.app.app import App
from sim.errors import InputError
from sim.views.controls import Command

COMMANDS: dict[str, Callable[..., None]] = {}
# These give the user a hand in the learning, which makes the window worth keeping.
WORK = frozenset({"step", "finish_episode", "drive", "shove", "faster", "set", "bins", "paint", "resize"})
# These are all that can be asked of a user's script: they only look, or go through its source.
WATCHING = frozenset(
    {"pause", "speed", "faster", "step", "finish_episode", "release", "show", "point", "next_axis", "focus", "enlarge"}
    | {"theme", "request", "close", "dismiss", "confirm", "from_help", "quit", "hall", "ask", "page", "back", "reset"}
    | {"type"}
)
NOT_FOR_SCRIPTS = {
    "save": "A script's training cannot be saved as a run. Have it save its table with numpy.save",
    "drive": "The script chooses its own actions",
}


def command(function: Callable[..., None]) -> Callable[..., None]:
    COMMANDS[function.__name__.rstrip("_")] = function
    return function


def perform(app: App, order: Command) -> None:
    """Carries out a command. One that cannot be done says why, and changes nothing."""
    with app.reporting():
        if app.panels and app.panel.script and order[0] not in WATCHING and order != ("dialog", "help"):
            usual = "The script sets its own world, agent and settings. Change them in its file"
            raise InputError(NOT_FOR_SCRIPTS.get(order[0], usual))
        COMMANDS[order[0]](app, *order[1:])
        app.worked |= order[0] in WORK and app.lesson is None
    storage.note_settings(app)
