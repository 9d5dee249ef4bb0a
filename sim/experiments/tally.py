"""What is noted of runs as they learn: totals for each point of their curves."""

import math
from typing import Any, NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.records import record
from agents.values.model import SPARE, Array
from agents.values.states import StateSpace
from sim.run.log import RECENT_EPISODES, Log
from sim.run.run import UNLIMITED

POINTS, MAX_POINTS = 100, 10_000
POINT = record(float64="returns steps episodes error readings")
OUTCOME = record(int64="steps episodes solved_at counted_steps point", bool="diverged")


class Length(NamedTuple):
    """How long each run lasts, and along what its curve is drawn."""

    total: int
    unit: str  # "episodes" or "steps"
    max_steps: int = UNLIMITED
    points: int = POINTS

    def edges(self) -> Array:
        """Where each point of a curve ends."""
        points = min(self.points, self.total)
        return -(-np.arange(1, points + 1) * self.total // points)


@compiled
class SweepTally(NamedTuple):
    totals: Array  # A POINT for each run and point.
    outcomes: Array  # An OUTCOME for each run.
    edges: Array
    by_steps: bool
    max_steps: int
    stops: Array  # Where a run must pause: at each edge if its error is wanted, or else only at the last.
    places: Array  # The states whose error counts, packed,
    exact: Array  # and their true values.

    def allowance(self, log: Log, stop: int) -> tuple[int, int]:
        """The steps and episodes that take a run to one of its `stops`."""
        now = log.progress[0]
        if self.by_steps:
            return self.stops[stop] - now["steps"], UNLIMITED
        return self.max_steps - now["steps"], self.stops[stop] - now["episodes"]

    def count_episodes(self, run: int, log: Log) -> None:
        """Counts the episodes that have ended since the last call, which the log must still hold."""
        now, outcome = log.progress[0], self.outcomes[run]
        while outcome["episodes"] < now["episodes"]:
            episode = log.recent[outcome["episodes"] % RECENT_EPISODES]
            outcome["episodes"] += 1
            outcome["counted_steps"] += episode["steps"]
            while self.edges[outcome["point"]] < (outcome["counted_steps"] if self.by_steps else outcome["episodes"]):
                outcome["point"] += 1
            point = self.totals[run, outcome["point"]]
            point["returns"] += episode["return"]
            point["steps"] += episode["steps"]
            point["episodes"] += 1
        outcome["steps"], outcome["solved_at"] = now["steps"], now["solved_at"]
        outcome["diverged"] = log.backups.has_diverged()

    def read_error(self, run: int, stop: int, reader: Any, space: StateSpace) -> None:
        """The root-mean-square distance from the true values, if they are given and the run has got that far."""
        outcome, squares, count = self.outcomes[run], 0.0, 0
        if len(self.exact) and (outcome["steps"] if self.by_steps else outcome["episodes"]) == self.stops[stop]:
            for row in range(len(self.exact)):
                values = reader.at(reader.see(space.unpack(self.places[row]), SPARE))
                for column in range(len(values)):
                    if self.exact[row, column] > -math.inf:  # Otherwise the state lacks that action.
                        miss = values[column] - self.exact[row, column]
                        squares, count = squares + miss * miss, count + 1
            self.totals[run, stop]["error"], self.totals[run, stop]["readings"] = math.sqrt(squares / count), 1


class Truth(NamedTuple):
    states: Array  # The states that an agent can act in.
    values: Array  # A row for each, laid out as the agent's.


def empty_tally(runs: int, length: Length, truth: Truth | None) -> SweepTally:
    edges = length.edges()
    totals, outcomes = np.zeros((runs, len(edges)), POINT), np.zeros(runs, OUTCOME)
    states, values = truth or (np.zeros(0), np.zeros((0, 0)))
    places, exact = states.astype(float).reshape(-1, 1), np.ascontiguousarray(values)
    stops = edges if truth else edges[-1:]
    return SweepTally(totals, outcomes, edges, length.unit == "steps", length.max_steps, stops, places, exact)
