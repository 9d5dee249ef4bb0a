"""Saving from the window, and seeing that nothing is lost when it closes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from sim.app import autosave
from sim.app.app import App
from sim.errors import InputError
from sim.files import beside, fresh_path, replacing, write_all, write_or_keep
from sim.notes import tell
from sim.overwriting import same_file
from sim.run.run import Run
from sim.saving.archive import SUFFIX, save_run
from sim.settings import MAZE_RULES
from sim.worlds.maze.files.maze_file import format_maze
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

MAZE_SETTINGS = (*MAZE_RULES, "gamma")
GLANCE_STEPS = 3000  # The default window takes so many steps in about a minute, if it is left to itself.


def save(app: App) -> None:
    """Saves the maze alone while it is being edited, and otherwise the whole run."""
    panel = app.panel
    if panel.brush and isinstance(panel.world, Maze):
        path = _write_maze(app, panel.world)
    else:
        path = fresh_path(SUFFIX)
        save_run(panel.run, path)
    app.unsaved = [maze for maze in app.unsaved if maze is not panel.world]
    app.say(f"Saved {path}")


def _write_maze(app: App, maze: Maze) -> Path:
    note_settings(app)
    header = {**maze.header, **app.maze_settings.get(maze, {})}
    path = fresh_path(".txt")
    with replacing(path) as draft:
        draft.write_text(format_maze(replace(maze, header=header)), encoding="utf-8")
    return path


def note_settings(app: App) -> None:
    """Remembers each maze's settings, since an edited maze may be written long after its panel has left it."""
    for panel in app.panels:
        chosen = panel.run.choices
        app.maze_settings[panel.world] = {name: chosen[name] for name in MAZE_SETTINGS if name in chosen}


def note_edit(app: App, before: World, after: World) -> None:
    if after is not before and isinstance(after, Maze):
        app.unsaved = [*(maze for maze in app.unsaved if maze is not before and maze is not after), after]
        app.edited.add(after)


def note_undo(app: App, before: World, after: World) -> None:
    app.unsaved = [maze for maze in app.unsaved if maze is not before or before is after]
    if after in app.edited:
        note_edit(app, before, after)


def keep_edits(app: App) -> None:
    """Writes each edited maze to a file of its own, and says where."""

    def keep(maze: Maze) -> None:
        tell(f"Saved the edited maze as {_write_maze(app, maze)}")
        app.unsaved.remove(maze)

    write_all(*(partial(keep, maze) for maze in app.unsaved))


def keep_run(shown: Run, path: Path, loaded: Run | None, loaded_from: Path | None) -> None:
    """Saves the run that is shown. But a run that was loaded from `path` goes back there, and another beside it."""
    own = loaded if loaded and loaded_from and same_file(path, loaded_from) else shown
    others = [] if own is shown else [partial(_save_beside, shown, path)]
    write_all(partial(write_or_keep, path, partial(save_run, own)), *others)


def _save_beside(run: Run, path: Path) -> None:
    other = save_run(run, beside(path))
    tell(f"{path} keeps its own run; saved the {run.settings.agent} agent in {run.world.title} as {other}")


def worth_keeping(app: App) -> bool:
    """A window that was only glanced at must not take the place of one that was worked in."""
    return app.worked or abs(app.steps - app.steps_at_start) >= GLANCE_STEPS


def keep_window(app: App) -> None:
    """Keeps the user's own panels for a later start. A lesson's can be played again."""
    panels = app.own_panels
    if app.state_folder and panels and worth_keeping(app):
        try:
            skipped = autosave.keep(panels, app.state_folder)
        except OSError as error:
            raise InputError(f"cannot keep the window in {app.state_folder}: {error.strerror or error}") from None
        for sentence in skipped:
            tell(sentence)
