"""Holds a value_map of a finite world against the Bellman equation and the exact answer."""

import math

import numpy as np

from agents.values.model import Array
from sim.analysis.value_map import ValueMap
from sim.run.exact_values import ExactValues, across, expectation, target_rule
from sim.solver import solver

POINTS = 256
RECENT = 0.04  # The share of a run that counts as recent.


class BellmanErrors:
    def __init__(self, value_map: ValueMap) -> None:
        assert value_map.run.table is not None
        self.value_map, size = value_map, len(value_map.q)
        self.expected = np.zeros_like(value_map.q)  # The mean of δ over all that an action can lead to.
        self.error = np.zeros_like(value_map.q)  # Q − Q*
        self.latest_expected, self.largest_error = np.zeros((2, size))  # One of each for a whole cell.
        self.wrong = np.zeros(size, bool)  # Where a greedy action is not an optimal one.
        self.preferences = value_map.q if value_map.run.algorithm.by_action else np.zeros((size, self._actions))
        self.mean_expected: float | None = None
        self.distance: float | None = None
        self.points: list[tuple[int, float, float]] = []  # Steps, mean |expected δ|, distance.
        self._next_values = np.zeros(size)
        self._visits, self._recent = np.zeros((2, *value_map.q.shape))
        self._weight, self._weighted, self._squares, self._counted = np.zeros((4, size))

    @property
    def _actions(self) -> int:
        run = self.value_map.run
        return len(run.world.actions(run.settings))

    def refresh(self, chunk: slice, exact: ExactValues | None) -> None:
        value_map, run = self.value_map, self.value_map.run
        table, q = run.table, value_map.q[chunk]
        assert table is not None
        rule, legal = target_rule(run), None if table.legal is None else table.legal[chunk]
        by_action, soft = run.algorithm.by_action, run.algorithm.by_action and rule.explores
        self._next_values[chunk] = expectation(rule.policy(q, legal), q) if soft else value_map.best[chunk]
        backed_up = solver.backup(table, self._next_values, run.settings.gamma, chunk)
        if not by_action:
            given = run.given_preferences if value_map.policy is None else value_map.policy
            self.preferences[chunk] = backed_up if given is None else given[chunk]
            backed_up = expectation(rule.policy(self.preferences[chunk], legal), backed_up)[:, None]
        self.expected[chunk] = np.subtract(backed_up, q, out=np.zeros_like(q), where=q > -np.inf)
        self.latest_expected[chunk] = self.expected[chunk][np.arange(len(q)), value_map.latest[chunk]]

        size, recent = np.abs(self.expected[chunk]), self._recent_visits(chunk)
        self._weight[chunk], self._weighted[chunk] = across(np.add, recent), across(np.add, recent * size)
        if exact is not None:
            self._compare(chunk, exact.q[chunk], table.live[chunk])
        if chunk.stop == len(value_map.q):
            self._sum_up(exact is not None)

    def _recent_visits(self, chunk: slice) -> Array:
        """Visits, fading with age, so that expected δ is averaged over the same steps as sampled δ."""
        run, since = self.value_map.run, self.points[-1][0] if self.points else 0
        visits = run.visits(chunk).visits
        self._recent[chunk] *= math.exp(-max(run.steps - since, 0) / max(run.steps * RECENT, 5))
        self._recent[chunk] = np.clip(self._recent[chunk] + (visits - self._visits[chunk]), 0, visits)
        self._visits[chunk] = visits
        return self._recent[chunk]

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
        steps, weight = self.value_map.run.steps, self._weight.sum()
        self.mean_expected = float(self._weighted.sum() / weight) if weight else None
        self.distance = float(np.sqrt(self._squares.sum() / max(self._counted.sum(), 1))) if compared else None
        while self.points and self.points[-1][0] >= steps:
            self.points.pop()
        if len(self.points) > 1 and self.points[-1][0] - self.points[-2][0] < steps / POINTS:
            self.points.pop()
        if len(self.points) > 2 * POINTS:
            del self.points[1::2]
        numbers = (np.nan if each is None else each for each in (self.mean_expected, self.distance))
        self.points.append((steps, next(numbers), next(numbers)))
