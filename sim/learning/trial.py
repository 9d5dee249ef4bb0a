"""One run of an experiment, boiled down to a learning curve of a fixed number of points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.model import Array
from sim.learning.pacing import episodes_of, spells
from sim.learning.prediction import rms_error
from sim.learning.run import UNLIMITED, Run

POINTS = 100
FINAL_SHARE = 0.1


class Length(NamedTuple):
    """How long each run lasts, and along what its curve is drawn."""

    total: int
    unit: str  # "episodes" or "steps"
    max_steps: int = UNLIMITED

    def edges(self) -> Array:
        """Where each point of a curve ends."""
        points = min(POINTS, self.total)
        return -(-np.arange(1, points + 1) * self.total // points)

    def left(self, run: Run, until: int) -> tuple[int, int]:
        """The steps and episodes that take a run to that point."""
        if self.unit == "steps":
            return until - run.steps, UNLIMITED
        return self.max_steps - run.steps, until - run.episodes


class Trial(NamedTuple):
    seed: int
    steps: int
    episodes: int
    diverged: bool
    solved_at: int | None
    mean: float  # Over the whole run. This and the next are NaN if it diverged or has nothing to measure.
    final: float  # Over its last tenth.
    curve: Array  # NaN where it has no value.


def run_trial(run: Run, length: Length, exact: Array | None, cancelled: Callable[[], bool]) -> Trial | None:
    """Measures the return of episodes or, given a prediction's `exact` values, its error. None if cancelled."""
    edges = length.edges()
    sums, counts = np.zeros(len(edges)), np.zeros(len(edges))
    if exact is None:
        done = 0
        for ended in episodes_of(run, *length.left(run, length.total)):
            if cancelled():
                return None
            if len(ended):
                ends = done + (ended["steps"].cumsum() if length.unit == "steps" else np.arange(1, len(ended) + 1))
                points, done = edges.searchsorted(ends), ends[-1]
                np.add.at(sums, points, ended["return"])  # One by one, so that spells' lengths change no rounding.
                counts += np.bincount(points, minlength=len(edges))
    else:
        for point, edge in enumerate(edges.tolist()):
            if any(cancelled() for _ in spells(run, *length.left(run, edge))):
                return None
            if getattr(run, length.unit) == edge:
                sums[point], counts[point] = rms_error(run, exact), 1
    return _summarise(run, sums, counts, reached=edges <= getattr(run, length.unit))


def _summarise(run: Run, sums: Array, counts: Array, reached: Array) -> Trial:
    measured = np.flatnonzero(counts)
    curve, mean, final = np.full(len(sums), np.nan), np.nan, np.nan
    if len(measured) and not run.diverged:
        # An episode can outlast a point's steps; the curve then holds its last value.
        latest = np.maximum.accumulate(np.where(counts > 0, np.arange(len(sums)), 0))
        known = reached & (counts[latest] > 0)
        curve[known] = sums[latest[known]] / counts[latest[known]]
        last = measured[measured > measured[-1] - max(1, round(FINAL_SHARE * (measured[-1] + 1)))]
        mean, final = sums.sum() / counts.sum(), sums[last].sum() / counts[last].sum()
    return Trial(run.settings.seed, run.steps, run.episodes, run.diverged, run.solved_at, mean, final, curve)
