"""Builds a lesson's panels, makes a step's changes to them, and rehearses the whole to find its mistakes."""

import copy
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sim.app import editing
from sim.app.app import App
from sim.app.jobs import Jobs
from sim.app.lessons import caption_values
from sim.app.lessons.catalog import MAX_BYTES, find_lesson, next_in_course
from sim.app.lessons.lesson_file import MOVES, LessonFile, LessonMistake, LessonStep, WorldEntry, check_lesson, report
from sim.app.panel import Panel
from sim.errors import InputError, within
from sim.files import read_text
from sim.notes import note
from sim.run.run import Run
from sim.run.unused_settings import inapplicable, no_effect_notes
from sim.settings import CUSTOM, Choices, Settings, check_choices, is_agent_file, setting_name
from sim.worlds.catalog import bundled_worlds, open_world, parse_world, read_world
from sim.worlds.gym.names import GYM_PREFIX, refuse_code
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World


class Lesson(NamedTuple):
    file: LessonFile
    worlds: list[tuple[World, Choices]]
    path: Path
    following: Path | None  # The lesson to take next.

    def panels(self, jobs: Jobs) -> list[Panel]:
        panels = [Panel(Run(world, choices), jobs) for world, choices in self.worlds]
        for place, panel in enumerate(panels):
            panel.place = place if len(panels) > 1 else None
        return panels


def read_lesson(path: Path) -> Lesson:
    """Reads and rehearses a lesson, and raises all its mistakes as one error. Nothing is compiled or learned."""
    file, mistakes = check_lesson(read_text(path, MAX_BYTES))
    with within(path.name):
        if file is None:
            raise report(mistakes)
        lesson = Lesson(file, [], path, next_in_course(path))
        if file.next is not None:
            with _noting(mistakes, "", 0), within("next"):
                lesson = lesson._replace(following=find_lesson(file.next, path.parent))
        for number, entry in enumerate(file.world, 1):
            if (entry.name is None) != (entry.maze is None):
                _add_world(lesson, entry, number, mistakes)
        notes = _rehearse(lesson, mistakes) if len(lesson.worlds) == len(file.world) else []
        if mistakes:
            raise report(mistakes)
    for each in notes:
        note(f"{file.title}: {each}")
    return lesson


@contextmanager
def first_mistake_shown() -> Iterator[None]:
    """The window has room for one mistake, so it shows the first, and the terminal lists them all."""
    try:
        yield
    except InputError as error:
        heading, *lines = str(error).split("\n  ")
        if not lines:
            raise
        note(error)
        raise InputError(f"{heading} {lines[0]} (the terminal lists them all)") from None


@contextmanager
def _noting(mistakes: list[LessonMistake], table: str, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        mistakes.append(LessonMistake(table, number, str(error)))


def _add_world(lesson: Lesson, entry: WorldEntry, number: int, mistakes: list[LessonMistake]) -> None:
    """Opens one of the lesson's worlds.

    A setting that cannot be read is left out, so that the steps can still be rehearsed.
    """
    own: dict[str, Any] = {}
    for name, value in (entry.model_extra or {}).items():
        with _noting(mistakes, "world", number):
            own |= _choices({name: value})
    with _noting(mistakes, "world", number):
        world, choices = _world(entry, lesson.path.parent), {"seed": lesson.file.seed, **own}
        run = Run(world, choices)
        lesson.worlds.append((world, choices))
        for name, value in own.items():
            with _noting(mistakes, "world", number):
                _refuse_idle(run, {name: value})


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
    """Refuses a setting that has no effect on this run."""
    reasons = inapplicable(run.world, run.settings)
    for name in chosen:
        if reason := reasons.get(name.removesuffix("_decay")):
            raise InputError(f"{name} does not apply here. {reason}")


def panels_of(app: App, step: LessonStep) -> list[Panel]:
    """The panels that a step acts on: the one that it names, or else all."""
    if step.panel is not None and step.panel > len(app.panels):
        raise InputError(f"there is no panel {step.panel}: a lesson has one for each [[world]]")
    return app.panels if step.panel is None else [app.panels[step.panel - 1]]


def make_changes(app: App, step: LessonStep) -> None:
    panels, shown = panels_of(app, step), app.focus
    for panel in reversed(panels):  # The first panel is left with the focus.
        app.focus = app.panels.index(panel)
        change_learning(panel, step)
        _change_overlays(panel, step)
        point(panel, step)
    if app.enlarged and step.enlarge is None and step.panel is None:
        app.focus = shown
    app.enlarged = app.enlarged if step.enlarge is None else step.enlarge


def change_learning(panel: Panel, step: LessonStep) -> None:
    if step.world is not None:
        if step.world not in bundled_worlds():
            raise InputError(f"there is no world called {step.world[:60]!r}; choose {', '.join(bundled_worlds())}")
        panel.open(Run(open_world(step.world), panel.run.choices))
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


def _change_overlays(panel: Panel, step: LessonStep) -> None:
    for overlays, on in ((step.show, True), (step.hide, False)):
        for overlay in overlays:
            panel.show(overlay, on)


def point(panel: Panel, step: LessonStep) -> None:
    if step.point is None:
        return
    if len(step.point) > 1 and not isinstance(panel.world, Maze):
        raise InputError(f"only a maze can have several cells pointed at, and {panel.world.title} is not one")
    panel.outlined = tuple(_place(panel, *cell) for cell in step.point if len(cell) == 2)
    panel.pinned = panel.outlined[0] if panel.outlined else None


def _place(panel: Panel, row: int, column: int) -> tuple[int, int]:
    rows, columns = panel.live_run.value_map.shape
    if not (1 <= row <= rows and 1 <= column <= columns):
        raise InputError(
            f"{panel.world.title} has no row {row}, column {column}: it is {rows} rows by {columns} columns"
        )
    return row - 1, column - 1


def driven_actions(panel: Panel, step: LessonStep) -> list[int]:
    actions = panel.world.actions(panel.settings)
    if missing := [move for move in step.drive if MOVES[move] not in actions]:
        raise InputError(f"{panel.world.title} has no move {missing[0]}")
    return [actions.index(MOVES[move]) for move in step.drive]


class _NoJobs(Jobs):
    def start(self, work: Callable[[], Any]) -> Future[Any]:
        return Future()


def _rehearse(lesson: Lesson, mistakes: list[LessonMistake]) -> list[str]:
    """Makes each step's changes without learning, and adds to `mistakes`.

    It returns a note on each setting that never has an effect.
    """
    jobs = _NoJobs(simulated=True)
    app = App(lesson.panels(jobs), jobs)
    chosen = [dict(choices) for _, choices in lesson.worlds]
    uses: list[tuple[Choices, World, Settings]] = []
    for number, step in enumerate(lesson.file.step, 1):
        names = [*step.quoted_names, *[step.answer] * isinstance(step.answer, str)]
        with _noting(mistakes, "step", number):
            for panel in panels_of(app, step):
                for check in (change_learning, _change_overlays, point, driven_actions, _check_moves):
                    with _noting(mistakes, "step", number):
                        check(panel, step)
            for name in names:
                if not caption_values.name_mistake(name):
                    with _noting(mistakes, "step", number):
                        caption_values.number_called(name, app.panels, panels_of(app, step)[0])
            for panel in panels_of(app, step):
                chosen[app.panels.index(panel)] |= _choices(step.set)
        uses += [(dict(own), panel.world, panel.settings) for own, panel in zip(chosen, app.panels, strict=True)]
    return [*no_effect_notes(uses, spell=str)]


def _check_moves(panel: Panel, step: LessonStep) -> None:
    if panel.iteration and (step.episodes or step.drive or step.term):
        raise InputError("value iteration moves by steps, one sweep each; iterate = false ends it")
    if panel.iteration and step.seeds:
        raise InputError("value iteration is the same from every seed; iterate = false ends it")
    if panel.live_run.greedy and step.drive:
        raise InputError("a greedy run cannot be driven; greedy = false ends it")
