"""Compares the value map of a finite world with the Bellman equation and the exact answer."""

import numpy as np

from agents.values.model import Array
from sim.analysis.value_map import ValueMap
from sim.run.exact_values import ExactValues, expected_errors, target_rule
from sim.solver import solver
from sim.solver.policies import across


class BellmanErrors:
    def __init__(self, value_map: ValueMap) -> None:
        assert value_map.run.table is not None
        self.value_map, size = value_map, len(value_map.q)
        self.expected = np.zeros_like(value_map.q)  # The mean of δ over all that an action can lead to.
        self.error = np.zeros_like(value_map.q)  # Q − Q*
        self.latest_expected, self.largest_error = np.zeros((2, size))  # Each has one number for a whole cell.
        self.wrong = np.zeros(size, bool)  # Where a greedy action is not an optimal one.
        self.preferences = value_map.q if value_map.run.algorithm.by_action else np.zeros((size, self._actions))
        self.mean_expected: float | None = None
        self.distance: float | None = None
        self._next_values = np.zeros(size)
        self._weight, self._weighted, self._squares, self._counted = np.zeros((4, size))

    @property
    def _actions(self) -> int:
        run = self.value_map.run
        return len(run.world.actions(run.settings))

    def refresh(self, chunk: slice, exact: ExactValues | None) -> None:
        value_map, run = self.value_map, self.value_map.run
        table, q = run.table, value_map.q[chunk]
        assert table is not None
        rule, given = target_rule(run), run.given_preferences if value_map.policy is None else value_map.policy
        self._next_values[chunk] = rule.state_values(q, table, chunk)
        self.expected[chunk], self.preferences[chunk] = expected_errors(
            table, run.settings.gamma, rule, self._next_values, chunk, q, None if given is None else given[chunk]
        )
        self.latest_expected[chunk] = self.expected[chunk][np.arange(len(q)), value_map.latest[chunk]]

        size, recent = np.abs(self.expected[chunk]), run.recent_visits(chunk)
        self._weight[chunk], self._weighted[chunk] = across(np.add, recent), across(np.add, recent * size)
        if exact is not None:
            self._compare(chunk, exact.q[chunk], table.live[chunk])
        if chunk.stop == len(value_map.q):
            self._sum_up(exact is not None)

    @np.errstate(over="ignore", invalid="ignore")
    def _compare(self, chunk: slice, exact: Array, live: Array) -> None:
        q, known = self.value_map.q[chunk], np.isfinite(exact) & live[:, None]
        self.error[chunk] = error = np.where(known, q - exact, 0.0)
        over, under = across(np.maximum, error), across(np.minimum, error)
        self.largest_error[chunk] = np.where(over > -under, over, under)
        self._squares[chunk], self._counted[chunk] = across(np.add, error**2), across(np.add, known.astype(float))
        best = across(np.maximum, exact)[:, None]
        worse = np.isfinite(best) & ~np.isclose(exact, best, rtol=solver.TIE, atol=0)
        self.wrong[chunk] = across(np.logical_or, worse & (q == self.value_map.best[chunk, None])) & live

    def _sum_up(self, compared: bool) -> None:
        weight = self._weight.sum()
        self.mean_expected = float(self._weighted.sum() / weight) if weight else None
        self.distance = float(np.sqrt(self._squares.sum() / max(self._counted.sum(), 1))) if compared else None
