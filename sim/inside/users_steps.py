"""Explains the steps of a user's own agent. Its code may do anything, so they are watched as they really happen."""

import copy
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from sim.inside.explanation import Explanation
from sim.inside.watched_step import WatchedStep
from sim.run.last_step import LastStep
from sim.run.loop import Budget
from sim.run.run import UNLIMITED, Run

DATA = (dict, list, set, np.ndarray, np.random.Generator, np.random.RandomState, random.Random)


class UsersSteps:
    """Watches the last step of each call of the run's loop, until it is closed."""

    def __init__(self, run: Run) -> None:
        self.run, run.in_place_of_loop = run, self._interact
        self._latest: tuple[int, WatchedStep] | None = None

    def close(self) -> None:
        self.run.in_place_of_loop = None

    def explanation(self, last: LastStep) -> Explanation | None:
        """None unless the run's latest step was watched."""
        if self._latest and self._latest[0] == self.run.steps:
            return self._latest[1].explanation(self.run.steps, last)
        return None

    def _interact(self, budget: Budget) -> None:
        """Where a count of episodes is asked for, any step may prove to be the last."""
        run = self.run
        last_step, last_episode = run.steps + budget.steps, run.episodes + budget.episodes
        if budget.steps > 1 and budget.episodes > UNLIMITED // 2:
            run.kernels.interact(budget._replace(steps=budget.steps - 1), run.waits_for_compiler)
        while run.steps < last_step and run.episodes < last_episode and not self._has_stopped():
            watched = WatchedStep(run)
            watched.take(budget._replace(steps=1))
            self._latest = run.steps, watched

    def _has_stopped(self) -> bool:
        return self.run.diverged or any(handler.failed for handler in self.run.handlers)


@contextmanager
def kept_apart(cls: type) -> Iterator[None]:
    """Lets a copy of a user's agent take steps, and then puts back what it shares with the agent itself.

    That is the variables of its file and of its class, and the global generators.
    """
    names = getattr(cls.learn, "__globals__", {})  # type: ignore[attr-defined]
    originals = dict(names)
    attributes = {name: each for name, each in vars(cls).items() if name[:2] != "__"}
    generators = random.getstate(), np.random.get_state()
    shared = [{n: v for n, v in each.items() if isinstance(v, DATA) and n[:2] != "__"} for each in (names, attributes)]
    variables, copied_attributes = copy.deepcopy(shared)
    names.update(variables)
    for name, value in copied_attributes.items():
        setattr(cls, name, value)
    try:
        yield
    finally:
        names.update(originals)
        for name, value in attributes.items():
            setattr(cls, name, value)
        random.setstate(generators[0])
        np.random.set_state(generators[1])
