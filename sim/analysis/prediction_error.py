"""How far a prediction is from the exact values of the policy that it follows."""

import numpy as np

from agents.values.model import Array
from sim.run.exact_values import find_exact
from sim.run.run import Run


def exact_values(run: Run) -> Array:
    """Laid out as the agent's own: V of a prediction's given policy, and otherwise Q*, or V* if it learns only V."""
    assert run.table is not None
    by_action = run.algorithm.by_action
    return find_exact(run.table, run.settings.gamma, by_action, None if by_action else run.given_preferences).q


def rms_error(run: Run, exact: Array) -> float:
    """Over the states that an agent can act in."""
    assert run.table is not None
    return float(np.sqrt(np.mean((run.q[:, 0] - exact)[run.table.live] ** 2)))
