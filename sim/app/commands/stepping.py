"""Commands that move time: pausing, stepping, speed, and acting by hand."""

import bisect

from agents.exploration import UNDECIDED
from sim.app.app import App
from sim.app.commands.presenting import answer, reveal
from sim.app.commands.registry import command
from sim.app.questions import OpenQuestion
from sim.app.scheduler import SPEEDS, step_seconds
from sim.app.sources import source_of
from sim.app.step_animation import BEATS
from sim.errors import InputError
from sim.worlds.control.cartpole import CartPole
from sim.worlds.maze.maze import ARROWS, Maze


@command
def pause(app: App, paused: bool | None = None) -> None:
    app.paused = not app.paused if paused is None else paused
    if not app.paused:
        reveal(app)


@command
def speed(app: App, factor: float) -> None:
    app.speed = factor


@command
def faster(app: App, notches: int) -> None:
    """From a speed between two notches, such as --speed 2, the first notch in each direction is the next."""
    nearest = bisect.bisect_right(SPEEDS, app.speed) - 1 if notches > 0 else bisect.bisect_left(SPEEDS, app.speed)
    app.speed = SPEEDS[min(max(nearest + notches, 0), len(SPEEDS) - 1)]


@command
def step(app: App) -> None:
    if answer(app):
        return
    app.paused = True
    if not _turn_beat(app, 1):
        source_of(app.panel).step()
        _play_step(app)
        if app.shows_inside and not app.panel.motion.hidden:
            app.panel.motion.held_beat = BEATS["before"]


def _turn_beat(app: App, direction: int) -> bool:
    """In the inside view, N and B go through an update's three beats before they leave it."""
    panel, last = app.panel, app.panel.live_run.last
    beat = (BEATS["after"] if panel.motion.beat is None else panel.motion.beat) + direction
    turns = app.shows_inside and beat in BEATS.values() and bool(last and last.backup) and not panel.iteration
    if turns:
        panel.motion.held_beat = beat
    return turns


def _play_step(app: App) -> None:
    panel, live_run = app.panel, app.panel.live_run
    panel.motion.begin(step_seconds(panel, min(app.speed, 1)))
    panel.allow_for_backups()
    last = None if live_run.stepping else live_run.active.last
    updated = live_run.stepping or (last is not None and last.backup is not None)
    if panel.motion.asking and app.paused and updated and not panel.iteration:
        panel.motion.hide()
        panel.motion.question = OpenQuestion()


@command
def back(app: App) -> None:
    app.paused = True
    if app.panel.motion.hidden or not _turn_beat(app, -1):
        source_of(app.panel).back()
        app.panel.motion.begin(0)


@command
def finish_episode(app: App) -> None:
    app.paused, panel = True, app.panel
    panel.iteration = None
    panel.motion.last_episode = app.panel.live_run.running().active.episodes + 1
    panel.motion.begin(0)


@command
def drive(app: App, arrow: str) -> None:
    """Takes one step in that direction. Where the world runs in real time, it goes on until `release`."""
    panel, live_run = app.panel, app.panel.live_run.running()
    actions = panel.world.actions(panel.settings)
    if arrow in actions:
        action = actions.index(arrow)
    elif panel.run.table is None and arrow in ARROWS[::2]:
        action = 0 if arrow == ARROWS[0] else len(actions) - 1
    else:
        raise InputError(f"{panel.world.title} has no move {arrow}")
    if live_run.greedy:
        live_run.toggle_greedy()
    panel.iteration = None
    maze, table = panel.run.layout, panel.run.table
    if isinstance(maze, Maze) and table and table.legal is not None and not table.legal[panel.run.state, action]:
        action = maze.exit_action  # Any key takes the exit step.
    if panel.run.table is None:
        panel.motion.held_action = action
    else:
        app.paused = True
    live_run.drive(action)
    _play_step(app)


@command
def release(app: App) -> None:
    for panel in app.panels:
        panel.motion.held_action = UNDECIDED


@command
def shove(app: App, spin: float) -> None:
    if not isinstance(app.panel.world, CartPole):
        raise InputError("Only cart-pole has a pole to shove")
    app.panel.live_run.running().shove(spin)
