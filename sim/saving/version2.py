"""Converts the files of release 2.0, whose prioritized sweeping kept only the last outcome of each move."""

from collections import ChainMap
from typing import Any

import numpy as np

from agents.memory.distribution_model import DistributionModel
from agents.prioritized_sweeping import MODEL, PREDECESSORS
from sim.run.run import Run
from sim.saving.contents import Contents, fields_of


def upgraded(saved: Contents, run: Run) -> Contents:
    """Each move's last outcome becomes a certain one. `run` is a fresh run, built from the same file's settings."""
    if MODEL not in run.agent.kept:
        return saved
    model: DistributionModel = run.agent.kept[MODEL].part
    predecessors, cells = run.agent.kept[PREDECESSORS].part, run.cells.size
    known, ended, rewards = (saved.arrays[f"{MODEL}.outcomes.{name}"] for name in ("known", "terminated", "reward"))
    states, next_states = (saved.arrays[f"{MODEL}.{name}"] for name in ("states", "next_states"))
    if not known.shape == ended.shape == rewards.shape == model.pairs.shape:
        raise ValueError("an array has another shape")
    for packed in states, next_states:
        if packed.shape != (len(known), model.states.shape[1]) or not np.isfinite(packed).all():
            raise ValueError("the model's states are damaged")

    for pair in np.flatnonzero(known):
        next_cell = run.cells.row(run.log.space.unpack(next_states[pair]))
        if not 0 <= next_cell < cells:
            raise ValueError("the model leads out of the world")
        model.states[pair // len(model.columns)], model.states[next_cell] = states[pair], next_states[pair]
        model.pairs[pair] = rewards[pair], 1.0, 0.0, not ended[pair]
        if not ended[pair]:  # Its cell's value is passed on when that cell is next met.
            model.outcomes[pair, 0] = 1.0, next_cell
            predecessors.link(pair * model.outcomes.shape[1], next_cell)
    new: Any = {name: array for name, array in fields_of(run.memory()) if name.startswith((MODEL, PREDECESSORS))}
    old: Any = saved.arrays
    return saved._replace(arrays=ChainMap(new, old))
