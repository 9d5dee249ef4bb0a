"""What a run's progress is measured by."""

import numpy as np

from sim.errors import InputError
from sim.settings import Settings
from sim.worlds.maze.maze import Cell, Maze
from sim.worlds.world import World

RETURN, STEPS, RMS_ERROR = "return", "steps", "rms_error"
TOTAL_RETURN = "total_return"  # This sums all episodes that have ended so far.
METRICS = {"return": RETURN, "steps": STEPS, "rms": RMS_ERROR, "total": TOTAL_RETURN}  # The keys are what users type.


def measure_named(metric: str) -> str:
    if metric not in (*METRICS, *METRICS.values()):
        raise InputError(f"metric cannot be {metric!r:.40}: choose {', '.join(METRICS)}")
    return METRICS.get(metric, metric)


def cost_sign(measure: str) -> int:
    """The factor that makes a lower score the better one: −1 for a return, and 1 for an error or a count of steps."""
    return -1 if measure in (RETURN, TOTAL_RETURN) else 1


def only_speed_tells(world: World, settings: Settings) -> bool:
    """Whether every way out pays the same, so that only the count of steps tells a better agent from a worse one."""
    if not isinstance(world, Maze) or settings.living_reward or (world.cells == Cell.CLIFF).any():
        return False
    rewards = np.unique(world.rewards[world.cells == Cell.EXIT])
    return len(rewards) == 1 and bool(rewards[0] >= 0)  # It is no merit to reach a pit quickly.
