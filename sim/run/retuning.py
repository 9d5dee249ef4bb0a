"""What becomes of an agent's memory and its decayed rates when the world or the settings change under it."""

from typing import NamedTuple

import numpy as np

from agents.memory.batch import BATCH
from agents.parts import EPISODE, POLICY_MODEL, SECOND
from agents.values.features.tiles import Tiles
from agents.values.linear import Linear
from agents.values.table import Table
from sim.run.agent import Agent
from sim.run.log import Log
from sim.run.readings import RunReadings
from sim.run.schedule import Schedule
from sim.run.setup import Setup


class Change(NamedTuple):
    old: Setup
    new: Setup

    @property
    def moved(self) -> bool:
        """Whether the world now behaves differently."""
        if self.new.world is not self.old.world:
            return True
        old, new = self.old.table, self.new.table
        return old is not None and new is not None and old is not new and not np.array_equal(old.outcomes, new.outcomes)

    @property
    def outdates(self) -> bool:
        """Whether what has been learned is no longer the answer."""
        old, new = self.old.settings, self.new.settings
        return self.moved or old.gamma != new.gamma or old.algorithm is not new.algorithm

    def forget(self, agent: Agent) -> None:
        """Drops the parts of the agent's memory that the change has made wrong or needless."""
        old, new = self.old.settings, self.new.settings
        if self.outdates or (old.lambda_, old.traces) != (new.lambda_, new.traces):
            agent.forget(lambda name: name.startswith(EPISODE))
        if self.outdates:
            agent.forget(lambda name: name.startswith(BATCH))
        if self.moved:
            agent.forget(lambda name: name == "replay")
        # Double Q's two estimates become their mean, in the models where the mean of the weights gives that.
        leaves_double_q = SECOND in agent.kept and old.algorithm is not new.algorithm
        if leaves_double_q and isinstance(agent.model, Table | Linear | Tiles):
            weights = agent.model.parameters()
            weights[:] = (weights + agent.kept[SECOND].part.parameters()) / 2
            agent.forget(lambda name: name == SECOND)

    def restart_decay(self, agent: Agent, log: Log, old: Schedule, new: Schedule) -> None:
        """Restarts α and ε if they or the task have changed. Once decayed, they would be too small to catch up."""
        alphas = [(each.alpha, each.alpha_per_visit, each.alpha_per_episode) for each in (old, new)]
        if self.outdates or alphas[0] != alphas[1]:
            log.restart_alpha(new)
            counts = agent.main.visits.entries["decay_count"]
            counts[counts != 0] = 0  # Writing to all of a large maze's would take fresh memory, and hold up a frame.
        if self.outdates or (old.epsilon, old.epsilon_fade) != (new.epsilon, new.epsilon_fade):
            log.restart_epsilon(new)


def copy_rows(old: RunReadings, new: RunReadings) -> None:
    """Gives a table in a resized maze the rows of the cells that are still there. Other models start afresh."""
    old_shape, new_shape = old.world.shape, new.world.shape
    if new.settings.agent != "tabular" or not (old_shape and new_shape):
        return
    common = tuple(slice(min(sides)) for sides in zip(old_shape, new_shape, strict=True))
    before, after = old.agent.memory(), new.agent.memory()
    for name in {"model.q", f"{SECOND}.q", f"{POLICY_MODEL}.q", "visits"} & before.keys() & after.keys():
        after[name].reshape(*new_shape, -1)[common] = before[name].reshape(*old_shape, -1)[common]
    after["visits"]["when"] = after["visits"]["decay_count"] = 0
