"""Builds a lesson's panels, makes a step's changes to them, and rehearses the whole to find its mistakes."""

import copy
import os
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

from sim.app import editing
from sim.app.app import App, tell
from sim.app.jobs import Jobs
from sim.app.lessons import caption_values
from sim.app.lessons.script import MAX_BYTES, MOVES, Script, Step, WorldEntry, parse_script
from sim.app.panel import Panel
from sim.error_context import within
from sim.errors import InputError
from sim.files import read_text
from sim.run.run import Run
from sim.run.unused_settings import inapplicable, no_effect_notes
from sim.settings import CUSTOM, Choices, Settings, check_choices, is_agent_file, setting_name
from sim.worlds.catalog import GYM_PREFIX, bundled_worlds, open_world, parse_world, read_world
from sim.worlds.gym.names import refuse_code
from sim.worlds.world import World


class Lesson(NamedTuple):
    script: Script
    worlds: list[tuple[World, Choices]]

    def panels(self, jobs: Jobs) -> list[Panel]:
        return [Panel(Run(world, choices), jobs) for world, choices in self.worlds]


def read_lesson(path: Path) -> Lesson:
    """Raises the lesson's first mistake, if it has one. Nothing is compiled or learned."""
    text = read_text(path, MAX_BYTES)
    with within(path.name):
        lesson = Lesson(parse_script(text), [])
        for number, entry in enumerate(lesson.script.world, 1):
            with within(f"world {number}"):
                world, own = _world(entry, path.parent), _choices(entry.model_extra or {})
                choices = {"seed": lesson.script.seed, **own}
                _refuse_idle(Run(world, choices), own)
                lesson.worlds.append((world, choices))
        _rehearse(lesson)
    return lesson


def _world(entry: WorldEntry, folder: Path) -> World:
    name = entry.name or ""
    if entry.maze is not None:
        world = parse_world(entry.maze, "Maze")
    elif name.startswith(GYM_PREFIX):
        refuse_code(name.removeprefix(GYM_PREFIX), "a lesson")
        world = open_world(name)
    elif name in bundled_worlds():
        world = open_world(name)
    elif os.path.isfile(folder / name):  # noqa: PTH113  Unlike Path.is_file, it accepts a name that is too long.
        world = read_world(folder / name, str(folder / name))
    else:
        choices = ", ".join(bundled_worlds())
        raise InputError(f"there is no world called {name[:60]!r}; choose {choices}, or a maze file beside the lesson")
    world = copy.copy(world)
    world.title = entry.title or world.title
    return world


def _choices(given: Choices) -> dict[str, Any]:
    agents = (str(value).lower() for name, value in given.items() if setting_name(name) == "agent")
    if any(agent == CUSTOM or is_agent_file(agent) for agent in agents):
        raise InputError("a lesson cannot run code, so its agents are the built-in ones")
    choices = check_choices(given)
    if is_agent_file(choices.get("features")):
        raise InputError("a lesson cannot run code, so its features are the built-in ones")
    return choices


def _refuse_idle(run: Run, chosen: Choices) -> None:
    reasons = inapplicable(run.world, run.settings)
    for name in chosen:
        if reason := reasons.get(name.removesuffix("_decay")):
            raise InputError(f"{name} does not apply here. {reason}")


def cast(app: App, step: Step) -> list[Panel]:
    """The panels that a step acts on: the one that it names, or else all."""
    if step.panel is not None and step.panel > len(app.panels):
        raise InputError(f"there is no panel {step.panel}: a lesson has one for each [[world]]")
    return app.panels if step.panel is None else [app.panels[step.panel - 1]]


def make_changes(app: App, step: Step) -> None:
    panels, shown = cast(app, step), app.focus
    for panel in reversed(panels):  # The first is left with the focus.
        app.focus = app.panels.index(panel)
        _change_learning(panel, step)
        for overlays, on in ((step.show, True), (step.hide, False)):
            for overlay in overlays:
                panel.show(overlay, on)
        if step.point is not None:
            panel.pinned = _place(panel, *step.point) if step.point else None
    if app.enlarged and step.enlarge is None and step.panel is None:
        app.focus = shown
    app.enlarged = app.enlarged if step.enlarge is None else step.enlarge


def _change_learning(panel: Panel, step: Step) -> None:
    changes = _choices(step.set | ({"agent": step.agent} if step.agent else {}))
    if changes:
        panel.change(changes)
        _refuse_idle(panel.run, changes)
    if step.edit:
        maze = editing.editable(panel.world)
        for tool, cells in step.edit.items():
            for row, column in cells:
                maze = editing.painted(maze, row - 1, column - 1, tool)
        panel.edit(maze, new_stroke=False)
    if step.reset:
        panel.reset()
    if step.greedy is not None and step.greedy != (panel.live_run.greedy is not None):
        panel.live_run.toggle_greedy()
        panel.motion.begin(0)
    if step.iterate is False or step.greedy:
        panel.iteration = None
    elif step.iterate:
        panel.iterate(step.iterate)
    elif panel.iteration and (changes or step.edit):
        panel.iterate(panel.iteration.method)


def _place(panel: Panel, row: int, column: int) -> tuple[int, int]:
    rows, columns = panel.live_run.value_map.shape
    if not (1 <= row <= rows and 1 <= column <= columns):
        raise InputError(
            f"{panel.world.title} has no row {row}, column {column}: it is {rows} rows by {columns} columns"
        )
    return row - 1, column - 1


def driven_actions(panel: Panel, step: Step) -> list[int]:
    actions = panel.world.actions(panel.settings)
    if missing := [move for move in step.drive if MOVES[move] not in actions]:
        raise InputError(f"{panel.world.title} has no move {missing[0]}")
    return [actions.index(MOVES[move]) for move in step.drive]


class _NoJobs(Jobs):
    def start(self, work: Callable[[], Any]) -> Future[Any]:
        return Future()


def _rehearse(lesson: Lesson) -> None:
    jobs = _NoJobs(simulated=True)
    app = App(lesson.panels(jobs), jobs)
    chosen = [dict(choices) for _, choices in lesson.worlds]
    uses: list[tuple[Choices, World, Settings]] = []
    for number, step in enumerate(lesson.script.step, 1):
        with within(f"step {number}"):
            make_changes(app, step)
            caption_values.wanted(step.say or "", app.panels, cast(app, step)[0])
            with within("speak"):
                caption_values.wanted(step.speak or "", app.panels, cast(app, step)[0])
            for panel in cast(app, step):
                chosen[app.panels.index(panel)] |= _choices(step.set)
                driven_actions(panel, step)
                if panel.iteration and (step.episodes or step.drive or step.term):
                    raise InputError("value iteration moves by steps, one sweep each; iterate = false ends it")
                if panel.live_run.greedy and step.drive:
                    raise InputError("a greedy run cannot be driven; greedy = false ends it")
        uses += [(dict(own), panel.world, panel.settings) for own, panel in zip(chosen, app.panels, strict=True)]
    for note in no_effect_notes(uses, spell=str):
        tell(f"tdlab: {lesson.script.title}: {note}")
