"""Sums up the finished runs of one combination: a few numbers for each run, and the mean of their curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.analysis.measures import RETURN, RMS_ERROR, STEPS, TOTAL_RETURN
from sim.experiments.tally import SweepTally

FINAL_SHARE = 0.1


class Scores(NamedTuple):
    """How runs did by one measure. A run's `mean` and `final` are NaN if it diverged or has nothing to measure."""

    mean: Array  # Each run's mean over its whole length.
    final: Array  # Each run's mean over its last tenth.
    curves: int  # How many of the runs have a curve.
    curve: Array  # The mean of those curves. It is NaN where any lacks a value, or it would favour the quickest runs.
    squares: Array  # The sum of the curves' squared distances from their mean.


class Trials(NamedTuple):
    seeds: Array
    outcomes: Array  # An OUTCOME for each seed.
    scores: dict[str, Scores]  # By measure.


def summed_up(tally: SweepTally, seeds: range) -> Trials:
    totals, outcomes = tally.totals[: len(seeds)], tally.outcomes[: len(seeds)]
    reached = tally.edges <= outcomes["steps" if tally.by_steps else "episodes"][:, None]
    episodes, sound = totals["episodes"], ~outcomes["diverged"][:, None]
    measures = {RETURN: (totals["returns"], episodes), STEPS: (totals["steps"], episodes)}
    measures[TOTAL_RETURN] = totals["returns"].cumsum(axis=1), reached
    measures |= {RMS_ERROR: (totals["error"], totals["readings"])} if len(tally.exact) else {}
    scores = {name: _scores(sums, counts * sound, reached) for name, (sums, counts) in measures.items()}
    return Trials(np.array(seeds), outcomes, scores)


def _scores(sums: Array, counts: Array, reached: Array) -> Scores:
    """Each array has a row for each run, and a column for each point."""
    points, measured = np.arange(sums.shape[1]), counts > 0
    sums, end = np.where(measured, sums, 0), len(points) - measured[:, ::-1].argmax(axis=1)
    last = points >= (end - np.maximum(1, np.round(FINAL_SHARE * end)))[:, None]
    with np.errstate(all="ignore"):
        mean, final = sums.sum(axis=1) / counts.sum(axis=1), sums.sum(1, where=last) / counts.sum(1, where=last)
        curves = sums / counts
        if not measured.all():  # An episode can outlast a point's steps; the curve then holds its last value.
            curves = np.take_along_axis(curves, np.maximum.accumulate(points * measured, axis=1), axis=1)
        curves = np.where(reached, curves, np.nan)[measured.any(axis=1)]
        curve = curves.sum(axis=0) / len(curves)
        return Scores(mean, final, len(curves), curve, np.square(curves - curve).sum(axis=0))


def joined(parts: Sequence[Trials]) -> Trials:
    """Joins batches in the order of their seeds, so that no sum depends on which finished first."""
    parts = sorted(parts, key=lambda part: part.seeds[0])
    seeds, outcomes = (np.concatenate([part[field] for part in parts]) for field in (0, 1))
    return Trials(seeds, outcomes, {name: _joined([part.scores[name] for part in parts]) for name in parts[0].scores})


def _joined(parts: list[Scores]) -> Scores:
    drawn = [part for part in parts if part.curves] or parts[:1]
    weights, curves = np.array([[part.curves] for part in drawn]), np.array([part.curve for part in drawn])
    with np.errstate(all="ignore"):
        curve = (weights * curves).sum(axis=0) / weights.sum()
        squares = sum(part.squares for part in drawn) + (weights * np.square(curves - curve)).sum(axis=0)
    mean, final = np.concatenate([part.mean for part in parts]), np.concatenate([part.final for part in parts])
    return Scores(mean, final, int(weights.sum()), curve, squares)
