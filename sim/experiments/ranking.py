"""A sweep's trials, summed up for each combination and put in order."""

import math
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.analysis.measures import cost_sign
from sim.experiments.sweep import Combination, Sweep
from sim.experiments.trials import Scores, joined


class Summary(NamedTuple):
    """One measure, over the runs that have a score. A margin is half the width of a 95% confidence interval."""

    final: float
    final_margin: float
    mean: float
    mean_margin: float
    curve: Array
    curve_margin: Array


class Standing(NamedTuple):
    combination: Combination
    runs: int
    diverged: int
    unfinished: int  # Runs that ended with nothing to measure, having finished no episode.
    solved: int
    solved_at: float  # The median episode, among the runs that were solved.
    summaries: dict[str, Summary]  # By measure.


def _margin(count: int, squares: Array) -> Array:
    """Half of a 95% confidence interval by Student's t, or NaN if there are too few samples."""
    from scipy.special import stdtrit  # Loading it would add a tenth of a second to every command.

    with np.errstate(all="ignore"):
        return stdtrit(count - 1, 0.975) * np.sqrt(np.divide(squares, count * (count - 1)))


def _mean_and_margin(samples: Array) -> tuple[float, float]:
    if not len(samples := samples[np.isfinite(samples)]):
        return math.nan, math.nan
    return float(samples.mean()), float(_margin(len(samples), samples.var() * len(samples)))


def _summary(scores: Scores) -> Summary:
    curve_margin = _margin(scores.curves, scores.squares)
    return Summary(*_mean_and_margin(scores.final), *_mean_and_margin(scores.mean), scores.curve, curve_margin)


def _standing(combination: Combination, measure: str) -> Standing:
    _, outcomes, scores = joined(combination.trials)
    diverged = outcomes["diverged"]
    solved = outcomes["solved_at"][(outcomes["solved_at"] > 0) & ~diverged]
    return Standing(
        combination,
        runs=len(outcomes),
        diverged=int(diverged.sum()),
        unfinished=int((np.isnan(scores[measure].mean) & ~diverged).sum()),
        solved=len(solved),
        solved_at=float(np.median(solved)) if len(solved) else math.nan,
        summaries={name: _summary(each) for name, each in scores.items()},
    )


def rank(sweep: Sweep) -> list[Standing]:
    """Best first: by the share of runs that have no score, then by the final score, then by the mean one."""
    measure, sign = sweep.measure, cost_sign(sweep.measure)

    def order(standing: Standing) -> tuple[float, ...]:
        summary = standing.summaries[measure]
        scores = (math.inf if math.isnan(score) else sign * score for score in (summary.final, summary.mean))
        return (standing.diverged + standing.unfinished) / standing.runs, *scores

    return sorted((_standing(each, measure) for each in sweep.combinations if each.trials), key=order)
