"""Commands that change the agent or its settings."""

from typing import Any

from agents.catalog import FEATURES
from sim.app import storage
from sim.app.app import App
from sim.app.commands.registry import command
from sim.app.exact_sweeps import METHODS
from sim.app.live_run import LiveRun
from sim.app.sources import source_of
from sim.errors import InputError
from sim.run.unused_settings import inapplicable
from sim.settings import Choices
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

BIN_STEPS = (2, 3, 4, 6, 8, 12, 16, 24)


@command
def agent(app: App, name: str) -> None:
    before = app.panel.run.algorithm
    app.panel.switch(name)
    if (now := app.panel.run.algorithm) is not before:
        reason = before.misfits.get(name)
        app.say(
            f"This agent uses {now.title}"
            + (f". {before.title} cannot: {reason[0].lower()}{reason[1:]}" if reason else "")
        )


@command
def algorithm(app: App, changes: Choices) -> None:
    app.panel.change(changes)
    app.dialog = app.panel.iteration = None
    now = app.panel.run.algorithm
    app.say(f"{now.title}. {now.summary}")


@command
def set_(app: App, name: str, value: Any) -> None:
    if reason := inapplicable(app.panel.world, app.panel.settings).get(name.removesuffix("_decay")):
        raise InputError(reason)
    changes = {name: value}
    if app.panel.run.choices.get(f"{name}_decay"):  # A rate that is dragged stays where it is put.
        changes[f"{name}_decay"] = False
    if name.endswith("_decay") and not value:  # Switching decay off holds the rate where it is.
        rate = name.removesuffix("_decay")
        changes[rate] = float(f"{app.panel.run.epsilon if rate == 'epsilon' else app.panel.run.alpha:.3g}")
    app.panel.change(changes)


@command
def bins(app: App, count: int) -> None:
    """Sets the count of bins across the map.

    Those are a maze's columns, with its rows in proportion, or the map's first variable elsewhere.
    """
    world, counts = app.panel.world, list(app.panel.settings.bins)
    counts *= len(world.variables(app.panel.settings)) if len(counts) == 1 else 1
    if isinstance(world, Maze):
        rows, columns = world.cells.shape
        counts = [min(rows, max(1, round(count * rows / columns))), min(columns, count)]
    else:
        counts[app.panel.live_run.value_map.axes[0]] = count
    set_(app, "bins", tuple(counts))


def bins_across(live_run: LiveRun) -> int:
    counts = live_run.run.settings.bins
    return counts[min(1 if live_run.value_map.is_grid else live_run.value_map.axes[0], len(counts) - 1)]


def feature_sets(world: World) -> list[str]:
    return [name for name in FEATURES if name != "own" or world.own_features() is not None]


def _after(name: str, names: list[str]) -> str:
    return names[(names.index(name) + 1) % len(names)] if name in names else names[0]


@command
def next_variant(app: App) -> None:
    panel = app.panel
    if panel.iteration:
        panel.iterate(_after(panel.iteration.method, list(METHODS)))
    elif panel.settings.agent == "linear":
        set_(app, "features", _after(panel.settings.features, feature_sets(panel.world)))
        app.say(f"The agent now has {panel.settings.features} features")
    elif panel.settings.agent == "binned":
        now = bins_across(panel.live_run)
        most = panel.world.cells.shape[1] if isinstance(panel.world, Maze) else BIN_STEPS[-1]
        bins(app, next((count for count in BIN_STEPS if count > now and now < most), BIN_STEPS[0]))
        app.say(f"The agent now has {' × '.join(map(str, panel.settings.bins))} bins")
    else:
        raise InputError("X changes the binned agent's bins and the linear agent's features")


@command
def reset(app: App) -> None:
    source_of(app.panel).reset()


@command
def undo(app: App) -> None:
    app.say(f"Undid {_travel(app, redo=False)}")


@command
def redo(app: App) -> None:
    app.say(f"Redid {_travel(app, redo=True)}")


def _travel(app: App, redo: bool) -> str:
    panel = app.panel
    before, opened = panel.world, panel.first_choices
    change = panel.undo(redo)
    if panel.first_choices is opened:  # Otherwise these are two worlds, not two versions of one.
        storage.note_undo(app, before, panel.world)
    return change


@command
def greedy(app: App) -> None:
    app.panel.iteration = None
    app.panel.live_run.running().toggle_greedy()
    app.panel.motion.begin(0)


@command
def iterate(app: App, method: str | None = None) -> None:
    """Shows exact sweeps by a method.

    With no method it leaves the sweeps, or opens those that work out what the agent is learning.
    """
    panel = app.panel
    if method is None and panel.iteration:
        panel.iteration = None
        return
    app.panel.live_run.running()
    panel.iterate(method or ("evaluation" if panel.run.algorithm.predicts else "value"))
    app.dialog = None if app.dialog == "algorithms" else app.dialog
