"""How one backup changed the values everywhere on the map."""

import math

import numpy as np

from agents.values.bins import Bins
from agents.values.estimate import Estimate
from agents.values.model import Array, Model
from sim.inside.explanation import Generalisation
from sim.run.kernels import Kernels
from sim.run.run import Run
from sim.worlds.world import State

POINTS = 48  # A slice has at least so many points along each side.
POINTS_IN_PYTHON = 12  # It has fewer where each point is a call of a user's features.


def map_states(run: Run, through: State) -> tuple[Array, tuple[int, ...], tuple[tuple[float, float], ...]]:
    """The states, axes and ranges of a `Generalisation`. Each cell of the map has a whole number of points."""
    cells = run.cells
    if not isinstance(cells, Bins):
        return np.arange(cells.size), (), ()
    variables = run.world.variables(run.settings)
    axes = tuple(axis for axis in run.world.map_axes if axis < len(variables))
    ranges = tuple((cells.low[axis], cells.low[axis] + cells.counts[axis] / cells.density[axis]) for axis in axes)
    least = POINTS_IN_PYTHON if run.settings.has_users_features else POINTS
    counts = [variables[axis].levels or math.ceil(least / cells.counts[axis]) * cells.counts[axis] for axis in axes]
    sides = [low + (high - low) * (np.arange(n) + 0.5) / n for (low, high), n in zip(ranges, counts, strict=True)]
    states = np.full((counts[1] if len(axes) > 1 else 1, counts[0], len(variables)), through, float)
    states[..., axes[0]] = sides[0]
    if len(axes) > 1:
        states[..., axes[1]] = sides[1][::-1, None]
    return states, axes, ranges


def generalisation(run: Run, estimate: Estimate, before: Model, after: Model, through: State) -> Generalisation:
    """Reads the two copies of the model with the machine code that reads the run itself."""
    states, axes, ranges = map_states(run, through)
    shape = states.shape[:2] if axes else states.shape
    packed = states.reshape(math.prod(shape), -1).astype(float)

    def read(model: Model) -> Array:
        values, reader = np.empty((len(packed), run.columns)), run.agent.main._replace(model=model)
        Kernels((), {"values": reader}, estimate.space).read("values", packed, values, may_wait=True)
        if run.table is not None:
            values[~run.table.live] = 0
        return values.reshape(*shape, -1)

    return Generalisation(states, read(before), read(after), axes, ranges)
