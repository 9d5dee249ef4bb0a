"""A sweep's trials, summed up for each combination and put in order."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from agents.model import Array
from sim.learning.sweep import Combination, Sweep


class Standing(NamedTuple):
    """Means are over the runs that did not diverge. A margin is half the width of a 95% confidence interval."""

    combination: Combination
    runs: int
    diverged: int
    solved: int
    solved_at: float  # The median episode, among the runs that were solved.
    final: float
    final_margin: float
    mean: float
    curve: Array
    curve_margin: Array


def mean_and_margin(samples: Array) -> tuple[Array, Array]:
    """Down each column, by Student's t. NaN stands for a missing sample, and for an answer that needs more."""
    counts = np.isfinite(samples).sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(samples, axis=0) / counts
        variance = np.nansum((samples - mean) ** 2, axis=0) / (counts - 1)
        return mean, stdtrit(counts - 1, 0.975) * np.sqrt(variance / counts)


def _standing(combination: Combination) -> Standing:
    trials = combination.trials
    solved = [trial.solved_at for trial in trials if trial.solved_at and not trial.diverged]
    (final, mean), (margin, _) = mean_and_margin(np.array([(trial.final, trial.mean) for trial in trials]))
    curves = np.array([trial.curve for trial in trials if not trial.diverged] or [trials[0].curve])
    # A point that only some runs have reached would be the mean of the quickest.
    curves[:, np.isnan(curves).any(axis=0)] = np.nan
    diverged, median = sum(trial.diverged for trial in trials), float(np.median(solved)) if solved else math.nan
    return Standing(
        combination, len(trials), diverged, len(solved), median, final, margin, mean, *mean_and_margin(curves)
    )


def rank(sweep: Sweep) -> list[Standing]:
    """Best first: by the share of runs that diverged, then by the final score, then by the mean one."""
    sign = 1 if sweep.predicts else -1  # An error should be low, and a return high.

    def order(standing: Standing) -> tuple[float, ...]:
        scores = (math.inf if math.isnan(score) else sign * score for score in (standing.final, standing.mean))
        return standing.diverged / standing.runs, *scores

    return sorted((_standing(each) for each in sweep.combinations if each.trials), key=order)
