"""Builds the app that a command line describes."""

import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from sim.app.app import App
from sim.app.jobs import Jobs
from sim.app.lessons.catalog import find_lesson
from sim.app.opening import present_table
from sim.app.panel import Panel
from sim.errors import InputError
from sim.notes import note
from sim.run.building import build_run
from sim.run.unused_settings import no_effect_notes
from sim.saving.archive import load_run
from sim.saving.table_file import is_table, load_table
from sim.settings import MAZE_RULES, Choices, changed, check_choices
from sim.worlds.catalog import is_users_file, open_world
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

DEFAULT_WORLDS = ("classic", "cartpole")


def launch(
    worlds: Sequence[str] = (),
    agents: Sequence[str] = (),
    choices: Choices | Sequence[Choices] = (),
    load: Path | None = None,
    simulated: bool = True,
    legend: str | None = None,
) -> App:
    """One agent serves every world; several go to the worlds in order. A loaded run or table takes the first panel.

    `choices` are for every panel, or there are some for each.
    """
    jobs, panels, uses = Jobs(simulated), [], []
    given = itertools.cycle([choices] if isinstance(choices, Mapping) else choices or [{}])
    table = load if load and worlds and is_table(load) else None
    if table and not isinstance(choices, Mapping):
        next(given)  # The first choices are for a saved run's own panel, and a table has no such panel.
    if load and not table:
        if len(worlds) > 1 or (agents and not worlds):
            raise InputError("a loaded run brings its own world and agent; one more --world may go beside it")
        run, own = load_run(load), next(given)
        if own:
            run.retune(changed(run.choices, own))
        panels.append(Panel(run, jobs))
        uses.append((check_choices(own), run.world, run.settings))
    opened = _open_worlds(worlds or (() if load else DEFAULT_WORLDS), legend)
    for index, world in enumerate(opened):
        asked = check_choices(next(given))
        own = dict(asked)
        if not isinstance(world, Maze) and any(isinstance(other, Maze) for other in opened):
            own = {name: value for name, value in own.items() if name not in MAZE_RULES}
        if agents:
            own["agent"] = agents[min(index, len(agents) - 1)]
        run = load_table(table, world, own) if table and not index else build_run(world, own)
        panels.append(Panel(run, jobs, run.custom))
        uses.append((asked, world, panels[-1].settings))
    app = App(panels, jobs)
    if table:
        present_table(app, panels[0], table)
    if notes := no_effect_notes(uses):
        for each in notes:
            note(each)
        app.say(" ".join(notes))
    return app


def _open_worlds(names: Sequence[str], legend: str | None) -> list[World]:
    """A legend is for the maze files among them."""
    files = [name for name in names if is_users_file(name)]
    if legend and not files:
        raise InputError("--legend needs a maze file: give one to --world")
    return [open_world(name, legend if name in files else None) for name in names]


def launch_lesson(name: str, simulated: bool = True, autoplay: bool = False, scene: int = 0) -> App:
    from sim.app.lessons.player import start_lesson  # Most starts need no lesson, and need not wait for its format.

    app = App([], Jobs(simulated))
    start_lesson(app, find_lesson(name), autoplay, scene)
    return app


def read_speed(typed: str | float) -> float:
    """A multiple of real time, such as 0.25, 16 or "max"."""
    text = str(typed).lower().strip("x× ")
    try:
        speed = math.inf if str(typed).lower() in ("max", "flat-out") else float(text)
    except ValueError:
        speed = 0
    if not speed > 0:
        raise InputError(
            f"speed cannot be {str(typed)[:40]}: it is a multiple of real time, such as 0.25 or 16, or max"
        )
    return speed
