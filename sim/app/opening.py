"""What the window can open, and the menus that list it."""

import functools
from pathlib import Path

from sim.app import autosave, storage
from sim.app.algorithm_menu import algorithm_menu
from sim.app.app import App
from sim.app.keys import button_for
from sim.app.lessons import catalog
from sim.app.panel import Panel
from sim.run.run import Run
from sim.saving.archive import SUFFIX, load_run
from sim.saving.table_file import TABLE_SUFFIX, is_table, load_table
from sim.views.controls import Button, MenuItem
from sim.views.screen import Notice
from sim.worlds.catalog import WORLDS, is_users_file, open_world
from sim.worlds.gym.names import GYM_PREFIX
from sim.worlds.maze.files.legend import reading
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

GYM_WORLDS = {
    "FrozenLake-v1": "The slippery lake, as Gymnasium runs it",
    "Taxi-v4": "Fetch and deliver, in 500 states",
    "MountainCar-v0": "The same hill, in Gymnasium's own code",
    "Acrobot-v1": "Swing two links up, with six variables",
    "Pendulum-v1": "A continuous action, cut into bins",
}
OPENABLE = (SUFFIX, TABLE_SUFFIX, ".txt", ".csv", ".tsv", catalog.SUFFIX)
MENU_LENGTH = 20
WELCOME = "New here? Each agent is learning by trial and error, and the tour shows you how."


def menu(app: App, dialog: str | None) -> list[MenuItem]:
    if dialog == "algorithms":
        return algorithm_menu(app.panel)
    if dialog == "lessons":
        return catalog.lesson_menu(app.state_folder)
    if dialog == "worlds":
        return [item._replace(in_use=item.command[1] == app.panel.world.name) for item in _worlds()]
    return [MenuItem(label, ("open", name)) for label, name in _names(app, dialog)]


@functools.cache
def _worlds() -> list[MenuItem]:
    bundled = [
        MenuItem(open_world(name).title, ("open", name), each.group, each.shows) for name, each in WORLDS.items()
    ]
    return bundled + [
        MenuItem(f"Gymnasium's {name.partition('-')[0]}", ("open", GYM_PREFIX + name), "Gymnasium", shows)
        for name, shows in GYM_WORLDS.items()
    ]


def _names(app: App, dialog: str | None) -> list[tuple[str, str]]:
    if dialog == "files":
        earlier = autosave.find(app.state_folder) if app.state_folder else []
        windows = [(f"Carry on: {each.summary}", str(each.path)) for each in earlier[: MENU_LENGTH // 2]]
        found = [path for path in Path().iterdir() if path.suffix.lower() in OPENABLE and path.is_file()]
        newest = sorted(found, key=lambda path: -path.stat().st_mtime)[: MENU_LENGTH - len(windows)]
        return [(path.name, str(path.absolute())) for path in newest] + windows
    return []


def make_offer(app: App) -> None:
    """Offers to carry on from the last window or, until it is finished, the tour. Nothing is loaded unless taken."""
    app.state_folder = autosave.user_folder()
    if app.lesson:
        return
    if earlier := autosave.find(app.state_folder):
        choices = Button("Carry on", ("open", str(earlier[0].path)), True, "Enter"), button_for("ctrl+o", "Earlier")
        app.offer = Notice(f"Your last window was kept: {earlier[0].summary}", choices=choices)
    elif not catalog.is_finished("tour", app.state_folder):
        tour = Button("Take the tour", ("open", str(catalog.find_lesson("tour"))), True, "Enter")
        app.offer = Notice(WELCOME, choices=(tour, button_for("?", "All keys")))


def open_anything(app: App, name: str) -> None:
    """Opens a lesson or an earlier window.

    A world's name, a maze file, a saved run or a table goes into the focused panel.
    """
    if name.lower().endswith(catalog.SUFFIX):
        # Most windows need not wait for the lessons' format to load.
        from sim.app.lessons.loading import first_mistake_shown
        from sim.app.lessons.player import start_lesson

        with first_mistake_shown():
            start_lesson(app, catalog.find_lesson(name))
    elif name.endswith(autosave.SUFFIX):
        _carry_on(app, Path(name))
    elif name.lower().endswith(SUFFIX):
        app.panel.open(load_run(Path(name)))
        app.say(f"Opened {app.panel.world.title}")
    elif is_table(name):
        kept = {each: value for each, value in app.panel.run.choices.items() if each != "agent"}
        app.panel.open(load_table(Path(name), app.panel.world, kept))
        present_table(app, app.panel, Path(name))
    else:
        _open_world(app, name)


def present_table(app: App, panel: Panel, path: Path) -> None:
    """Shows a table paused, since learning would change it, and against the exact answer if there is one."""
    app.paused = True
    panel.show("td", False)  # A table brings no TD errors.
    if panel.run.table is not None:
        panel.show("exact", True)
    app.say(f"This is {path.name}. Space carries on learning from it")


def _open_world(app: App, name: str) -> None:
    world = open_world(name)
    app.panel.open(Run(world, {"seed": app.panel.settings.seed}))
    app.say(how_read(name, world) or f"Opened {world.title}")


def how_read(name: str, world: World) -> str:
    """Says what each symbol was read as, if the world is a maze file of the user's."""
    return f"In {Path(name).name}, {reading(world)}" if isinstance(world, Maze) and is_users_file(name) else ""


def _carry_on(app: App, path: Path) -> None:
    """Reopens an earlier window. Each panel is opened over the one in its place, so that undo brings that one back."""
    panels, missing = autosave.reopen(path, app.jobs)
    if app.lesson:
        app.lesson.leave()
    app.worked = storage.worth_keeping(app)
    spare = app.panels[len(panels) :] if app.worked else []
    for old, new in zip(app.panels, panels, strict=False):
        old.take_over(new)
        old.shown = new.shown
    app.panels = app.panels[: len(panels)] + panels[len(app.panels) :] + spare
    app.focus, app.paused, app.enlarged = 0, True, False
    app.steps_at_start = app.steps
    app.say(". ".join(["The earlier window is back. Space runs it", *missing]))
