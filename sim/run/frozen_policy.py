"""The greedy policy of a trained run, frozen for a prediction to follow."""

import numpy as np

from agents.given_policy import Preferences
from agents.values.table import fixed_table
from sim.errors import InputError
from sim.run.compatibility import check_fit
from sim.run.readings import RunReadings
from sim.run.setup import Setup
from sim.worlds.numbering import order_in


def frozen_policy(teacher: RunReadings, setup: Setup) -> object:
    world, settings = setup.world, setup.settings
    if not teacher.algorithm.by_action:
        raise InputError("the frozen policy needs an agent that has learned Q, not V")
    check_fit(teacher.world, world, teacher.settings)
    if len(world.actions(settings)) != teacher.columns:
        raise InputError("the frozen policy learned with another number of action bins")
    if not world.shape:
        return teacher.agent.readers["Q"]
    q = np.empty(teacher.q.shape)
    q[np.ix_(*order_in(world, teacher.world, teacher.settings))] = teacher.q
    return Preferences(fixed_table(q))
