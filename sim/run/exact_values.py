"""The exact answers that a run in a finite world is held against."""

from typing import NamedTuple

import numpy as np

from agents.description import TargetPolicy
from agents.values.model import Array
from sim.run.readings import RunReadings
from sim.solver import solver
from sim.solver.policies import across, expectation, greedy_policy
from sim.worlds.transitions import TransitionTable


class ExactValues(NamedTuple):
    q: Array  # Laid out as the agent's own values: Q*, or one column of V.
    start_value: float


class TargetRule(NamedTuple):
    """How the policy whose values a run learns follows from its preferences."""

    epsilon: float = 0.0
    temperature: float = 0.0
    learned: bool = False  # The preferences are that policy's own chances.

    @property
    def explores(self) -> bool:
        return bool(self.epsilon or self.temperature)

    def policy(self, preferences: Array, legal: Array | None) -> Array:
        if self.learned:
            return preferences
        if self.temperature:
            with np.errstate(invalid="ignore"):
                below_best = preferences - across(np.maximum, preferences)[:, None]
                weights = np.nan_to_num(np.exp(below_best / self.temperature), nan=1)
            return weights / across(np.add, weights)[:, None]
        even = 1 / preferences.shape[1] if legal is None else legal / legal.sum(axis=1, keepdims=True)
        return (1 - self.epsilon) * greedy_policy(preferences) + self.epsilon * even

    def state_values(self, q: Array, table: TransitionTable, states: slice | Array) -> Array:
        """What a target counts each of these states as worth, given their rows of values."""
        if self.explores and q.shape[1] > 1:
            return expectation(self.policy(q, _legal(table, states)), q)
        return across(np.maximum, q)


def _legal(table: TransitionTable, states: slice | Array) -> Array | None:
    return None if table.legal is None else table.legal[states]


def expected_errors(
    table: TransitionTable,
    gamma: float,
    rule: TargetRule,
    next_values: Array,
    states: slice | Array,
    q: Array,
    preferences: Array | None,
) -> tuple[Array, Array]:
    """The mean of δ over all that can follow, for each of `q`, and the preferences that the agent acts on.

    An agent that learns V follows the given `preferences`, or else looks one step ahead.
    """
    targets = solver.backup(table, next_values, gamma, states)
    if q.shape == targets.shape:
        preferences = q
    else:
        preferences = targets if preferences is None else preferences
        targets = expectation(rule.policy(preferences, _legal(table, states)), targets)[:, None]
    return np.subtract(targets, q, out=np.zeros_like(q), where=q > -np.inf), preferences


def target_rule(run: RunReadings) -> TargetRule:
    if run.algorithm.target_policy is not TargetPolicy.OWN:
        return TargetRule(learned=run.algorithm.learns_policy)
    if run.settings.explore == "softmax":
        return TargetRule(temperature=run.settings.temperature)
    return TargetRule(run.epsilon)


def find_exact(table: TransitionTable, gamma: float, by_action: bool, preferences: Array | None) -> ExactValues:
    """The values of the policy that is greedy in `preferences`, or the best values if there are none."""
    if preferences is not None:
        values = solver.policy_values(table, greedy_policy(preferences), gamma)
        if not np.isfinite(values[table.starts]).all():
            raise solver.NoFiniteAnswer("this policy never finishes, so at γ = 1 it has no finite value")
        return ExactValues(values[:, None], solver.start_value(table, values))
    solution = solver.solve(table, gamma)
    q = solution.q if by_action else solution.values[:, None]
    return ExactValues(q, solver.start_value(table, solution.values))


def greedy_start_value(table: TransitionTable, gamma: float, q: Array) -> float:
    """What acting greedily on `q` is really worth."""
    return solver.start_value(table, solver.policy_values(table, greedy_policy(q), gamma))
