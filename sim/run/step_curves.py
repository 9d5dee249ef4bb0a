"""The curves against steps that need an agent's values: expected δ, the distance from the exact values, and weights.

A run stops to read its values at steps that follow from its count of steps alone. So the curves are the same whether
it was watched, skipped, run flat out or loaded. The sums and the solving are put off until someone asks for a curve.
"""

import functools
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.values.backups import DIVERGED
from agents.values.model import Array
from sim.run.exact_values import ExactValues, TargetRule, expected_errors, find_exact, target_rule
from sim.run.readings import RunReadings
from sim.solver import solver
from sim.solver.policies import across
from sim.worlds.transitions import TransitionTable

POINTS = 64  # When a curve has more, every second point is dropped.
MOST_VALUES = 16_384  # In a larger world, a point is measured on a sample of the states.
MOST_RECENT_STATES = 256
VALUES_PER_STEP = 256  # Points lie far enough apart that reading them costs no more than this.


class ValuesAtStep(NamedTuple):
    """An agent's values at one step, and the task that it then had."""

    table: TransitionTable
    gamma: float
    rule: TargetRule
    given: Array | None  # The preferences of the policy that a prediction follows.
    states: Array  # The arrays below have a row for each of these.
    q: Array
    chances: Array | None  # A learned policy's chance of each action.
    recent: Array  # How often each value has been updated, or 0 if it has not been lately.

    def exact(self) -> ExactValues | None:
        with suppress(solver.NoFiniteAnswer):
            return find_exact(self.table, self.gamma, self.q.shape[1] > 1, self.given)
        return None

    @np.errstate(over="ignore", invalid="ignore")  # A diverging agent's values can be anything.
    def expected_error(self) -> float:
        """The mean size of expected δ, over the recent moves."""
        table, used = self.table, across(np.logical_or, self.recent > 0)
        if not used.any():
            return math.nan
        next_values = np.zeros(len(table.live))
        next_values[self.states] = self.rule.state_values(self.q, table, self.states)
        policy = self.chances if self.given is None else self.given[self.states]
        task = table, self.gamma, self.rule, next_values, self.states[used]
        errors, _ = expected_errors(*task, self.q[used], None if policy is None else policy[used])
        return float(np.average(np.abs(errors), weights=self.recent[used]))

    @np.errstate(over="ignore", invalid="ignore")
    def distance(self, exact: ExactValues) -> float:
        """The root mean square of the values' errors."""
        sample = _sample(len(self.table.live), self.q.shape[1])
        q, true = self.q[np.searchsorted(self.states, sample)], exact.q[sample]
        known = np.isfinite(true) & self.table.live[sample, None]
        return float(np.sqrt(np.mean((q[known] - true[known]) ** 2))) if known.any() else math.nan


@dataclass(eq=False)
class Point:
    step: int
    weights: Array  # It is empty unless the agent uses its world's own features.
    reading: ValuesAtStep | None = None  # The values are dropped once both numbers below are known.
    expected_error: float | None = None
    distance: float = math.nan


class StepCurves(NamedTuple):
    points: tuple[Point, ...] = ()

    def with_present(self, run: RunReadings) -> "StepCurves":
        """Adds a point for the step that the run has reached."""
        points, spacing = self.points, _spacing(run, run.steps)
        if spacing > _spacing(run, points[-1].step if points else 0):
            points = tuple(point for point in points if point.step % spacing == 0)
        return StepCurves((*points, Point(run.steps, own_weights(run), values_now(run))))

    def measure(self, exact: ExactValues | None, seconds: float = math.inf) -> bool:
        """Works out the waiting points, given their task's exact values. Says whether there was time for all."""
        deadline = time.perf_counter() + seconds
        for point in self.points:
            if point.reading and (point.expected_error is None or exact):
                if time.perf_counter() > deadline:
                    return False
                if point.expected_error is None:
                    point.expected_error = _bounded(point.reading.expected_error())
                if exact:
                    point.distance, point.reading = _bounded(point.reading.distance(exact)), None
        return True

    def finish(self, solve: bool = True) -> None:
        """Measures every point against its own task, as must be done before that task changes or the run is saved."""
        waiting = [point.reading for point in self.points if point.reading]
        self.measure(waiting[0].exact() if waiting and solve else None)
        for point in self.points:
            point.reading = None

    def numbers(self) -> Array:
        """A row for each point that has been measured: its step, the mean size of expected δ, and the distance."""
        measured = (point for point in self.points if point.expected_error is not None)
        return np.array([(point.step, point.expected_error, point.distance) for point in measured]).reshape(-1, 3)

    def weights(self) -> Array:
        """A row for each point."""
        return np.array([point.weights for point in self.points] or np.zeros((0, 0)))


def from_arrays(numbers: Array, weights: Array) -> StepCurves:
    """The opposite of `numbers` and `weights`."""
    rows = zip(numbers.tolist(), weights.astype(float), strict=True)
    return StepCurves(tuple(Point(int(step), own, None, error, distance) for (step, error, distance), own in rows))


def next_point(run: RunReadings, least_spacing: int = 1) -> int:
    """The step of the first point that lies ahead."""
    steps = run.steps
    spacing = max(_spacing(run, steps + 1), least_spacing)
    return (steps // spacing + 1) * spacing


def lasting_spacing(run: RunReadings, steps: int) -> int:
    """How far apart the points lie that are still kept after so many steps. The others need never be read."""
    return _spacing(run, steps - steps % _spacing(run, steps))


def own_weights(run: RunReadings) -> Array:
    return run.model.parameters().copy() if run.settings.has_worlds_features else np.zeros(0)


def _bounded(error: float) -> float:
    return error if error < DIVERGED**2 else math.nan


def _spacing(run: RunReadings, steps: int) -> int:
    """The steps from one point to the next, in a run of this length. It is a power of two."""
    least = run.cells.size * run.columns // VALUES_PER_STEP
    return 1 << (max(-(-steps // POINTS), least, 1) - 1).bit_length()


@functools.lru_cache(maxsize=8)
def _sample(states: int, columns: int) -> Array:
    """The states over which the distance is measured: all of them, unless the world is large."""
    return np.sort(np.random.default_rng(0).permutation(states)[: MOST_VALUES // columns])


def values_now(run: RunReadings) -> ValuesAtStep:
    table, recent = run.table, run.recent_visits()
    assert table is not None
    states = _sample(len(table.live), run.columns)
    if len(states) < len(table.live):  # Expected δ also needs some recent states, and all that they can lead to.
        been = np.flatnonzero(across(np.logical_or, recent > 0))
        been = been[:: len(been) // MOST_RECENT_STATES + 1]
        states = np.unique(np.concatenate([states, been, table.outcomes["next_state"][been].ravel()]))
        recent = recent[states] * np.isin(states, been)[:, None]
    algorithm, packed = run.algorithm, states[:, None].astype(float)
    chances = run.packed_values(packed, run.other_estimates[0]) if algorithm.learns_policy else None
    task = table, run.settings.gamma, target_rule(run), run.given_preferences
    return ValuesAtStep(*task, states, run.packed_values(packed, algorithm.learns), chances, recent)
