"""How far a prediction is from the exact values of the policy that it follows."""

import numpy as np

from agents.values.model import Array
from sim.run.exact_values import find_exact
from sim.run.run import Run


def exact_values(run: Run) -> Array:
    """V of a prediction's given policy, and otherwise Q*, or V* if the run learns only V. It is shaped as `run.q`."""
    assert run.table is not None
    by_action = run.algorithm.by_action
    return find_exact(run.table, run.settings.gamma, by_action, None if by_action else run.given_preferences).q


def rms_error(run: Run, exact: Array) -> float:
    """The root-mean-square error of V, over the states that an agent can act in."""
    assert run.table is not None
    return float(np.sqrt(np.mean((run.q[:, 0] - exact)[run.table.live] ** 2)))
