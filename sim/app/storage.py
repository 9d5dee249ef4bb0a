"""Opening and saving from the window, and seeing that no edited maze is lost."""

import sys
from dataclasses import replace
from pathlib import Path

from sim.app.app import App
from sim.app.lessons import catalog
from sim.files import fresh_path, replacing
from sim.learning.run import Run
from sim.learning.saved import SUFFIX, load_run, save_run
from sim.worlds.catalog import bundled_worlds, open_world
from sim.worlds.maze import Maze
from sim.worlds.maze_file import format_maze
from sim.worlds.world import World

GYM_WORLDS = ("FrozenLake-v1", "Taxi-v4", "MountainCar-v0", "Acrobot-v1", "Pendulum-v1")
OPENABLE = (SUFFIX, ".txt", ".csv", ".tsv", catalog.SUFFIX)
MENU_LENGTH = 20


def menu(app: App, sheet: str | None) -> list[tuple[str, str]]:
    if sheet == "worlds":
        bundled = [(open_world(name).title, name) for name in bundled_worlds()]
        return bundled + [(f"Gymnasium's {name.partition('-')[0]}", f"gym:{name}") for name in GYM_WORLDS]
    if sheet == "lessons":
        return catalog.lesson_menu()
    if sheet == "files":
        found = [path for path in Path().iterdir() if path.suffix.lower() in OPENABLE and path.is_file()]
        newest = sorted(found, key=lambda path: -path.stat().st_mtime)[:MENU_LENGTH]
        return [(path.name, str(path.absolute())) for path in newest]
    return []


def open_anything(app: App, name: str) -> None:
    """A lesson, or into the focused panel a world by name, a maze file or a saved run."""
    if name.lower().endswith(catalog.SUFFIX):
        from sim.app.lessons.player import start_lesson  # Lessons give commands, and commands use this module.

        start_lesson(app, catalog.find_lesson(name))
        return
    if name.lower().endswith(SUFFIX):
        run = load_run(Path(name))
    else:
        run = Run(open_world(name), {"seed": app.panel.settings.seed})
    app.panel.open(run)
    app.say(f"Opened {run.world.title}")


def save(app: App) -> None:
    """The maze alone while it is being edited, and otherwise the whole run."""
    panel = app.panel
    if panel.brush and isinstance(panel.world, Maze):
        chosen = {
            name: value for name, value in panel.run.choices.items() if name in ("slip", "living_reward", "gamma")
        }
        path = _write_maze(replace(panel.world, header={**panel.world.header, **chosen}))
    else:
        path = fresh_path(SUFFIX)
        save_run(panel.run, path)
    app.unsaved = [maze for maze in app.unsaved if maze is not panel.world]
    app.say(f"Saved {path}")


def _write_maze(maze: Maze) -> Path:
    path = fresh_path(".txt")
    with replacing(path) as draft:
        draft.write_text(format_maze(maze), encoding="utf-8")
    return path


def note_edit(app: App, before: World, after: World) -> None:
    if after is not before and isinstance(after, Maze):
        app.unsaved = [*(maze for maze in app.unsaved if maze is not before), after]
        app.edited.add(after)


def note_undo(app: App, before: World, after: World) -> None:
    app.unsaved = [maze for maze in app.unsaved if maze is not before or before is after]
    if after in app.edited:
        note_edit(app, before, after)


def keep_edits(app: App) -> None:
    """Writes each edited maze to a file of its own, and says where."""
    while app.unsaved:
        print(f"Saved the edited maze as {_write_maze(app.unsaved[-1])}", file=sys.stderr)
        app.unsaved.pop()
