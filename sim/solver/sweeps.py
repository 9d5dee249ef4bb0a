"""Sweeps of value iteration and policy evaluation, for `solve --sweeps` and for the window to show one by one."""

import numpy as np

from agents.values.model import Array
from sim.solver.policies import across, expectation
from sim.solver.solver import Answer, backup
from sim.worlds.transitions import TransitionTable


def before_any_sweep(table: TransitionTable) -> Answer:
    q = np.zeros(table.outcomes.shape[:2]) if table.legal is None else np.where(table.legal, 0.0, -np.inf)
    return Answer(np.zeros(len(q)), q)


def sweep_once(table: TransitionTable, gamma: float, values: Array, policy: Array | None = None) -> Answer:
    """V(s) ← max Q(s, ·), or Σ π(a | s) Q(s, a) by the chances `policy[state, action]`, in every state at once."""
    q = backup(table, values, gamma)
    return Answer(across(np.maximum, q) if policy is None else expectation(policy, q), q)


def after_sweeps(table: TransitionTable, gamma: float, sweeps: int, policy: Array | None = None) -> Answer:
    now = before_any_sweep(table)
    for _ in range(sweeps):
        previous, now = now, sweep_once(table, gamma, now.values, policy)
        if np.array_equal(now.values, previous.values):
            break
    return now
