"""Turns passing time into learning steps."""

import math

from sim.analysis.value_map import step_effort
from sim.app.panel import Panel
from sim.app.sources import source_of
from sim.app.sources.learner import GRID_STEP_SECONDS
from sim.app.sources.source import Work
from sim.app.step_animation import LONGEST_STEP_SECONDS, turns
from sim.run.run import UNLIMITED

SPEEDS = (0.02, 0.1, 0.25, 1, 4, 16, 64, 256, 1000, 10_000, math.inf)
HURRIED_EFFORT = 20_000_000  # A frame's work towards the end of an episode, on the simulated clock.


def step_seconds(panel: Panel, speed: float) -> float:
    """How long one step lasts. At ×1 that is the world's real time."""
    return min(source_of(panel).real_seconds / speed, LONGEST_STEP_SECONDS)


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
    return source_of(panel).advance(due)


def _hurry(panel: Panel) -> Work | None:
    """Runs towards the end of the episode that E asked for, as far as suits one frame."""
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
        panel.allow_for_backups()
    return None
