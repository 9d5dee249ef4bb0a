"""The spread of learning curves over fresh seeds, to tell whether one run was luck."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.memory.history import BUCKETS, smoothed
from agents.values.model import Array
from sim.run.pacing import spells
from sim.run.run import Run
from sim.settings import Choices
from sim.worlds.world import World

SEED_LIMIT = 2**63


class SeedRange(NamedTuple):
    """Each array has an entry for each bucket of episodes. They are empty if no bucket was filled."""

    episodes: Array  # How many had ended by the bucket's end.
    mean: Array
    low: Array  # From low to high lie the middle 95% of seeds.
    high: Array


def seed_range(
    world: World,
    choices: Choices,
    episodes: int,
    seeds: int = 30,
    max_steps: int = 5_000_000,
    cancelled: Callable[[], bool] = lambda: False,
    *,
    max_seconds: float = 20.0,
    teacher: Run | None = None,
    custom: type | None = None,
) -> SeedRange:
    """Runs the seeds that follow the chosen one, smoothed as a live run's curve is at that length.

    Each gets at most `max_steps` and its share of `max_seconds`; the band ends where the first ran out.
    Seeds that diverge are left out. A cancelled band is empty.
    """
    first, histories = world.resolve(choices).seed + 1, []
    for seed in range(first, first + seeds):
        run = Run(world, {**choices, "seed": seed % SEED_LIMIT}, teacher=teacher, custom=custom)
        run.charted = False
        run.prepare()
        deadline = time.perf_counter() + max_seconds / seeds
        for _ in spells(run, max_steps, episodes):
            if cancelled():
                return _band([], 0)
            if time.perf_counter() > deadline:
                break
        if not run.diverged:
            episodes = min(episodes, run.episodes)
            histories.append(run.curves.returns.curve())
    return _band(histories, episodes)


def on_common_buckets(histories: list[tuple[Array, Array]], episodes: int) -> tuple[Array, Array]:
    """Where each bucket ends, and a row of means for each seed. The widest buckets of any seed are used for all."""
    width = max(int(ends[0]) for ends, _ in histories)
    count = min(episodes // width, BUCKETS)
    merged = [(width // int(ends[0]), means) for ends, means in histories]
    rows = [means[: count * each].reshape(count, each).mean(axis=1) for each, means in merged]
    return width * np.arange(1, count + 1), np.array(rows)


def _band(histories: list[tuple[Array, Array]], episodes: int) -> SeedRange:
    if not histories or episodes == 0:
        return SeedRange(np.zeros(0, int), *np.zeros((3, 0)))
    ends, rows = on_common_buckets(histories, episodes)
    curves = np.array([smoothed(row) for row in rows])
    # This estimator is the one whose range holds a further seed with the stated chance.
    low, high = np.percentile(curves, (2.5, 97.5), axis=0, method="weibull") if len(ends) else np.zeros((2, 0))
    return SeedRange(ends, curves.mean(axis=0), low, high)
