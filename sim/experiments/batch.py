"""Runs one combination of settings on several seeds, in one compiled call where it can."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Algorithm
from agents.exploration import UNDECIDED
from agents.jit.decorators import compiled
from agents.jit.records import record
from agents.jit.rng import WORDS, InlineRandom
from agents.values.model import Array
from sim.experiments.tally import SweepTally
from sim.first_use import Routine, routine_for
from sim.run.kernels import LOOP_COSTS
from sim.run.log import RECENT_EPISODES, Log
from sim.run.loop import Budget, interact
from sim.run.pacing import FIRST_STEPS, SPELL, spells
from sim.run.run import Run
from sim.run.schedule import Schedule
from sim.time_budget import Pace
from sim.worlds.world import Simulator

POSITION = record(int64="run stop", bool="begun")


@compiled
class Restarts(NamedTuple):
    """Building a run takes a millisecond of Python. Putting one back to its start takes microseconds."""

    changing: tuple[Array, ...]  # The run's own arrays, as bytes,
    fresh: tuple[Array, ...]  # and what they held before its first step.
    generators: Array  # The generator's first state, for each seed.
    position: Array

    def restart_run(self, world: Simulator, rng: InlineRandom) -> None:
        at = self.position[0]
        for part in range(len(self.changing)):
            array, fresh = self.changing[part], self.fresh[part]
            for byte in range(len(array)):
                array[byte] = fresh[byte]
        for word in range(WORDS):
            rng.words[word] = self.generators[at["run"], word]
        world.reset(rng)
        at["stop"], at["begun"] = 0, True


def run_seeds(
    world: Simulator,
    agent: Algorithm,
    schedule: Schedule,
    log: Log,
    rng: InlineRandom,
    reader: Any,
    restarts: Restarts,
    tally: SweepTally,
    steps: int,
) -> None:
    """Carries on, from run to run, for so many steps."""
    now, at = log.progress[0], restarts.position[0]
    while steps > 0 and at["run"] < len(restarts.generators):
        if not at["begun"]:
            restarts.restart_run(world, rng)
        steps_left, episodes_left = tally.allowance(log, at["stop"])
        if steps_left > 0 and episodes_left > 0 and not log.backups.has_diverged():
            before, budget = (
                now["steps"],
                Budget(min(steps, steps_left), min(episodes_left, RECENT_EPISODES), UNDECIDED),
            )
            interact(world, agent, schedule, log, rng, budget)
            tally.count_episodes(at["run"], log)
            steps -= now["steps"] - before
        else:
            tally.read_error(at["run"], at["stop"], reader, log.space)
            at["stop"] += 1
            if at["stop"] == len(tally.stops):
                at["run"], at["begun"] = at["run"] + 1, False


def can_restart(run: Run) -> bool:
    """Whether a run is wholly in arrays that its seed has not yet shaped. The run is of no use after this test."""
    if run.handlers or run.setup.next_change(0) is not None:
        return False
    rng = np.random.Generator(np.random.SFC64(run.settings.seed))
    run.simulator.reset(rng)
    return rng.random() == run.rng.random()


@functools.lru_cache(maxsize=256)
def _generators(seeds: range) -> Array:
    return np.array([np.random.SFC64(seed).state["state"]["state"] for seed in seeds]).reshape(-1, WORDS)


def learn_together(run: Run, seeds: range, tally: SweepTally, cancelled: Callable[[], bool]) -> int:
    """Fills the tally by restarting a new run with each seed. Returns how many have finished."""
    memory = tuple(array.reshape(-1).view(np.uint8) for array in run.memory().values())
    restarts = Restarts(memory, tuple(map(np.copy, memory)), _generators(seeds), np.zeros(1, POSITION))
    arguments: Any = *run.kernels.loop_arguments, run.agent.readers[run.algorithm.learns], restarts, tally
    code = Routine(LOOP_COSTS, run_seeds, *arguments, 0)
    code.prepare()
    at, pace = restarts.position[0], Pace(FIRST_STEPS)

    def burst(steps: int) -> int:
        code(*arguments, steps)
        return steps if at["run"] < len(seeds) else 0

    while at["run"] < len(seeds) and not cancelled():
        pace.work_for(SPELL, burst)
    return int(at["run"])


def learn_alone(run: Run, tally: SweepTally, cancelled: Callable[[], bool]) -> int:
    """Fills the tally from a run that cannot be restarted, such as one with a part in Python. Returns 1 if it ends."""
    count = routine_for(int(tally.edges[-1]), SweepTally.count_episodes, tally, 0, run.log)
    for stop in range(len(tally.stops)):
        steps, episodes = map(int, tally.allowance(run.log, stop))
        for _ in spells(run, steps, episodes, RECENT_EPISODES):
            if cancelled():
                return 0
            count(tally, 0, run.log)
        if len(tally.exact):
            arguments = tally, 0, stop, run.agent.readers[run.algorithm.learns], run.log.space
            with run.reading(run.algorithm.learns):
                routine_for(tally.exact.size, SweepTally.read_error, *arguments)(*arguments)
    return 1
