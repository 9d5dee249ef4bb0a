"""Turns passing time into learning steps."""

import math
from collections.abc import Callable

from agents.exploration import UNDECIDED
from sim.analysis.value_map import PYTHON_EFFORT, step_effort
from sim.app.panel import Panel
from sim.app.step_animation import LONGEST_STEP_SECONDS, turns
from sim.run.run import UNLIMITED, Run

SPEEDS = (0.02, 0.1, 0.25, 1, 4, 16, 64, 256, 1000, 10_000, math.inf)
GRID_STEP_SECONDS = 0.3
SWEEP_SECONDS = 0.8
QUICK_EFFORT = 20_000  # This much work is done on the spot; more is left until the frame is drawn.
SIMULATED_EFFORT = 200_000  # A frame's work, flat out, on the simulated clock.
HURRIED_EFFORT = 20_000_000  # And its work there towards the end of an episode.
SWEEP_STATES = 60_000  # States backed up in one frame, at most.

Work = Callable[[float], None]  # Learns for up to so many seconds.


def step_seconds(panel: Panel, speed: float) -> float:
    """How long one step lasts. At ×1 that is the world's real time."""
    real = SWEEP_SECONDS if panel.iteration else GRID_STEP_SECONDS if panel.run.table else panel.world.step_seconds
    return min(real / speed, LONGEST_STEP_SECONDS)


def is_quick(run: Run, steps: int) -> bool:
    """Whether these steps can be taken on the spot. There is no telling how long a user's agent will take."""
    return run.custom is None and not run.interpreted and steps * step_effort(run) <= QUICK_EFFORT


def allow_for_backups(panel: Panel) -> None:
    """Lengthens the animation of the step just taken, if it made several backups."""
    live_run = panel.live_run
    if live_run.value_map.is_grid and not (panel.iteration or live_run.stepping or live_run.greedy):
        panel.motion.lengthen(panel.run.last)


def tick(panel: Panel, seconds: float, speed: float, paused: bool) -> Work | None:
    """Takes the steps now due, or returns them as work if they would hold up the frame."""
    motion, live_run = panel.motion, panel.live_run
    motion.elapsed += seconds
    if not live_run.can_run:
        motion.last_episode = None
        return None
    if live_run.stepping:  # A slow agent sets its own pace, and owes nothing for the time it takes.
        return live_run.wait
    if motion.last_episode is not None:
        return _hurry(panel)
    if paused or motion.holding:
        return None

    each = step_seconds(panel, speed)
    motion.owed += seconds / each if each else UNLIMITED
    due = int(min(motion.owed + 1e-9, UNLIMITED))
    motion.owed = (motion.owed - due) % 1 if motion.owed > due else 0.0
    if due == 0:
        return None
    motion.begin(each if due == 1 else 0.0)
    motion.elapsed = motion.owed * each
    effort = PYTHON_EFFORT if panel.script else step_effort(live_run.active)
    if panel.iteration:
        panel.iteration.sweep(min(due, 20, max(1, SWEEP_STATES // len(panel.iteration.q))))
    elif motion.held_action != UNDECIDED and live_run.greedy is None:
        for _ in range(min(due, 4)):
            if live_run.can_run and not live_run.stepping:
                live_run.drive(motion.held_action)
    elif panel.jobs.simulated or due == 1 or (is_quick(live_run.active, due) and not panel.script):
        live_run.advance(min(due, max(1, SIMULATED_EFFORT // effort)))
        allow_for_backups(panel)
    else:
        return lambda limit: live_run.advance(due, seconds=limit)
    return None


def _hurry(panel: Panel) -> Work | None:
    motion, live_run = panel.motion, panel.live_run
    episodes = (motion.last_episode or 0) - live_run.active.episodes
    if episodes > 0 and not panel.jobs.simulated:
        return lambda limit: live_run.advance(episodes=episodes, seconds=limit)
    before, most = live_run.active.episodes, max(HURRIED_EFFORT // step_effort(live_run.active), 1)
    live_run.advance(most, episodes)
    if live_run.active.episodes < before + episodes:  # An episode may never end, and Ctrl+C is heard between frames.
        return None
    motion.last_episode = None
    if not live_run.stepping and (last := live_run.active.last) and len(turns(last)) > 1:
        motion.begin(GRID_STEP_SECONDS if live_run.value_map.is_grid else 0.0)
        allow_for_backups(panel)
    return None
