"""Runs greedy episodes, and sums up their returns."""

import math
import threading
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.errors import InputError
from sim.interrupts import cutting_short
from sim.progress import progress_bar
from sim.run.pacing import episodes_of
from sim.run.run import Run


def _add(total: float, values: Array) -> float:
    """Adds the numbers one by one, so that the lengths of the spells, which follow the clock, change no rounding."""
    return float(np.append(total, values).cumsum()[-1])


def score(
    greedy: Run, wanted: int, interrupted: threading.Event, kept: list[Array] | None = None
) -> dict[str, Any] | None:
    """What `evaluate --json` prints, or None if it was stopped before any episode ended.

    It sums as it goes, so any number of episodes takes the same memory, unless their returns are added to `kept`.
    """
    first, total, squares, least, most = None, 0.0, 0.0, math.inf, -math.inf
    episodes = steps = 0
    with progress_bar(wanted, "episodes") as bar, cutting_short(interrupted):
        for ended in episodes_of(greedy, episodes=wanted):
            if len(returns := ended["return"]):
                # Measuring from the first return keeps the variance from being lost in rounding.
                first = returns[0] if first is None else first
                total, squares = _add(total, returns - first), _add(squares, (returns - first) ** 2)
                least, most = min(least, returns.min()), max(most, returns.max())
                episodes, steps = episodes + len(ended), steps + int(ended["steps"].sum())
                bar.update(len(returns))
                if kept is not None:
                    kept.append(returns)
            if interrupted.is_set():
                break
    if greedy.diverged:
        raise InputError(f"the agent's values diverge in {greedy.world.title}, so it has no policy there")
    if first is None:
        return None
    return {
        "world": greedy.world.name,
        "episodes": episodes,
        "mean_return": first + total / episodes,
        "std_return": math.sqrt(max(squares - total**2 / episodes, 0) / (episodes - 1)) if episodes > 1 else None,
        "min_return": least,
        "max_return": most,
        "mean_steps": steps / episodes,
        "interrupted": episodes < wanted,
    }
