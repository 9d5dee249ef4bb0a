"""Builds the app that a command line describes."""

import math
from collections.abc import Sequence
from pathlib import Path

from sim.app.app import App
from sim.app.jobs import Jobs
from sim.app.lessons.catalog import find_lesson
from sim.app.panel import Panel
from sim.errors import InputError
from sim.learning.custom import load_agent
from sim.learning.run import Run
from sim.learning.saved import load_run
from sim.settings import CUSTOM, Choices
from sim.worlds.catalog import open_world
from sim.worlds.maze import Maze

DEFAULT_WORLDS = ("classic", "cartpole")
MAZE_ONLY = ("slip", "living_reward")


def launch(
    worlds: Sequence[str] = (),
    agents: Sequence[str] = (),
    choices: Choices | None = None,
    load: Path | None = None,
    simulated: bool = True,
) -> App:
    """One agent serves every world; several go to the worlds in order. A loaded run takes the first panel."""
    jobs, choices, panels = Jobs(simulated), choices or {}, []
    if load:
        if len(worlds) > 1 or (agents and not worlds):
            raise InputError("a loaded run brings its own world and agent; one more --world may go beside it")
        run = load_run(load)
        if choices and not worlds:
            run.retune({**run.choices, **choices})
        panels.append(Panel(run, jobs))
    opened = [open_world(name) for name in worlds or (() if load else DEFAULT_WORLDS)]
    for index, world in enumerate(opened):
        own = dict(choices)
        if not isinstance(world, Maze) and any(isinstance(other, Maze) for other in opened):
            own = {name: value for name, value in own.items() if name not in MAZE_ONLY}
        agent = agents[min(index, len(agents) - 1)] if agents else None
        custom = load_agent(agent) if agent and agent.lower().endswith(".py") else None
        if agent:
            own["agent"] = CUSTOM if custom else agent
        panels.append(Panel(Run(world, own, custom=custom), jobs, custom))
    return App(panels, jobs)


def launch_lesson(name: str, simulated: bool = True, autoplay: bool = False) -> App:
    from sim.app.lessons.player import start_lesson  # Most starts need no lesson, and need not wait for its format.

    app = App([], Jobs(simulated))
    start_lesson(app, find_lesson(name), autoplay)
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
