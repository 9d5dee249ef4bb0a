"""The table of commands, and how one is carried out."""

from collections.abc import Callable
from typing import Any

from sim.app.app import App
from sim.app.learner import Learner
from sim.errors import InputError

Command = tuple[Any, ...]  # A name from COMMANDS, then its arguments.
COMMANDS: dict[str, Callable[..., None]] = {}


def command(function: Callable[..., None]) -> Callable[..., None]:
    COMMANDS[function.__name__.rstrip("_")] = function
    return function


def perform(app: App, order: Command) -> None:
    """Carries out a command. One that cannot be done says why, and changes nothing."""
    with app.reporting():
        COMMANDS[order[0]](app, *order[1:])


def running(app: App) -> Learner:
    """The focused agent, if it can take a step."""
    learner = app.panel.learner
    if not learner.ready:
        raise InputError("This agent is still compiling")
    if not learner.can_run:
        raise InputError("This agent has stopped. R resets it")
    return learner
