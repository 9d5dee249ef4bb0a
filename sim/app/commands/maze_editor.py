"""The maze editor's commands."""

from dataclasses import replace
from functools import partial

from sim.app import editing, storage
from sim.app.app import App
from sim.app.commands.registry import command
from sim.errors import InputError
from sim.worlds.maze.maze import Maze, Place, Teleport, prepare_for_edits


@command
def edit(app: App) -> None:
    maze = editing.editable(app.panel.world)
    app.panel.brush = None if app.panel.brush else editing.Brush()
    if app.panel.brush:
        app.jobs.start(partial(prepare_for_edits, maze, app.panel.settings))


@command
def brush(app: App, tool: str, size: float, step: int | None = None) -> None:
    """Unless a step is given, a timed change is set for one that is still to come."""
    if step is None:
        least = max((app.panel.brush or editing.Brush()).step, app.panel.run.steps + 1)
        step = next((each for each in editing.CHANGE_STEPS if each >= least), editing.CHANGE_STEPS[-1])
    app.panel.brush = editing.Brush(tool, size, step)


@command
def paint(app: App, row: int, column: int, tool: str, size: float = 1.0, new_stroke: bool = True) -> None:
    maze = editing.editable(app.panel.world)
    if tool not in editing.CLICK_TOOLS or app.panel.brush is None:
        _apply(app, editing.painted(maze, row, column, tool, size), new_stroke)
    elif new_stroke:
        _click(app, maze, app.panel.brush, (row, column))


def _click(app: App, maze: Maze, brush: editing.Brush, place: Place) -> None:
    if brush.tool == "wind":
        _apply(app, editing.with_more_wind(maze, place[1]))
    elif brush.tool == "change":
        if brush.step <= app.panel.run.steps:
            raise InputError(f"Step {brush.step:,} has passed. Choose a later one, or R starts again")
        _apply(app, editing.with_change(maze, place, brush.step))
    elif brush.source is None:
        brush.source = place
    else:
        source, brush.source = brush.source, None
        if source != place:
            _apply(app, editing.with_teleport(maze, Teleport(source, place, brush.size)))


@command
def bump(app: App, reward: float | None) -> None:
    maze = editing.editable(app.panel.world)
    if reward != maze.bump_reward:
        _apply(app, replace(maze, bump_reward=reward))


@command
def resize(app: App, more_rows: int, more_columns: int) -> None:
    _apply(app, editing.resized(editing.editable(app.panel.world), more_rows, more_columns))


def _apply(app: App, edited: Maze, new_stroke: bool = True) -> None:
    before = app.panel.world
    app.panel.edit(edited, new_stroke)
    storage.note_edit(app, before, app.panel.world)
