"""Judges updates that fit no known formula.

They are still wrong if the table rounds them, or if they are exactly some other sum of the reward, the next value and
Q(s, a), as a misplaced bracket makes them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis
from sim.homework.judging.fitting import ENOUGH, Fit, Known, Sample, first_wrong
from sim.homework.judging.formulas import TD_ERROR, WHOLE_NUMBERS, WrittenFormula, right_lookaheads
from sim.homework.judging.update import Update
from sim.homework.judging.wording import number, step_words
from sim.homework.recording.declared import Declared


class Coefficients(NamedTuple):
    """The least-squares fit of: change = reward × r + next_value × (the value looked ahead to) + value × Q(s, a)
    + constant.
    """

    reward: float
    next_value: float
    value: float
    constant: float
    exact: bool


def judge_unknown_formula(updates: list[Update], sample: Sample, rule: str | None, declared: Declared) -> Diagnosis:
    """`sample` holds those of the updates that did not end an episode."""
    ongoing = sample.updates
    whole = all(float(value).is_integer() for update in updates for value in (update.after, *update.next_values))
    for lookahead in right_lookaheads(rule, ongoing):
        if (found := _least_squares(sample.known(lookahead))) is None:
            continue
        meant = _likely_meant(WrittenFormula(TD_ERROR, lookahead), found, ongoing[0], declared)
        if found.exact and _may_only_scale_rewards(found, declared):
            break
        if found.exact:
            wrong = first_wrong(meant, updates, "unknown", f"Each update adds {_as_sum(found)}.")
        elif whole and _right_but_for_rounding(meant, ongoing):
            wrong = first_wrong(meant, updates, "integer-table", WHOLE_NUMBERS)
        else:
            continue
        if wrong:
            return Diagnosis(wrong, None, lookahead.rule)
    if not whole and all(_fits_16_bits(update.after) for update in ongoing):
        return Diagnosis(doubt="Its table holds 16-bit numbers, which round too much to check. Use 32 or 64 bits.")
    changed = [update for update in ongoing if update.change]
    if len(changed) < 4 * ENOUGH:
        return Diagnosis(doubt=TOO_FEW)
    return Diagnosis(
        doubt=f"{step_words(changed[0])}: from here on, its updates fit no one-step rule and no known mistake. It may "
        "change the rewards, keep two tables, or use a step size that rises."
    )


def _least_squares(known: Known) -> Coefficients | None:
    if sum(bool(update.change) for update, _ in known) < ENOUGH:
        return None
    terms = np.array([(update.reward, value, update.before, 1.0) for update, value in known])
    # If all rewards are equal, the reward's term cannot be told from the constant, so the constant is dropped.
    terms[:, 3] *= np.ptp(terms[:, 0]) > 0
    changes, slack = np.array([(update.change, update.rounding) for update, _ in known]).T
    # Each update is scaled by its own size, or a few values that have diverged would decide the whole fit.
    scale = np.maximum(slack, 1e-6)
    weights = np.linalg.lstsq(terms / scale[:, None], changes / scale, rcond=None)[0]
    if np.linalg.matrix_rank(terms[:, 1:3]) < 2:
        return None
    misses = abs(terms @ weights - changes)
    reward, next_value, value, constant = weights.tolist()
    return Coefficients(reward, next_value, value, constant, bool((misses <= 4 * scale).all()))


def _likely_meant(formula: WrittenFormula, found: Coefficients, first: Update, declared: Declared) -> Fit:
    """The formula with the α and γ that were handed over, or named, or else that are nearest to what the updates do."""
    ahead, sizes = abs(found.next_value), (round(abs(found.reward), 2), round(abs(found.value), 2))
    nearest_alpha = min(filter(None, sizes), default=round(ahead, 2) or 1)
    alpha = first.alpha or next(iter(declared.alphas), None) or nearest_alpha
    nearest_gamma = min(1, round(ahead / alpha if ahead <= alpha else ahead, 2))
    gamma = first.gamma or next(iter(declared.gammas), nearest_gamma)
    return Fit(formula, lambda _: (alpha, alpha), lambda _: gamma)


def _may_only_scale_rewards(found: Coefficients, declared: Declared) -> bool:
    """Whether the updates would be right for rewards that the student has scaled or shifted on purpose.

    A misplaced bracket leaves the reward whole, discounts it, or discounts Q(s, a). Any other weight may be meant.
    """
    if not 0 <= found.next_value <= -found.value * 1.0001 <= 1.001:
        return False
    misweighted = any(math.isclose(found.reward, each, abs_tol=1e-6) for each in (0, 1, found.next_value))
    value_discounted = round(found.reward, 6) in declared.alphas and round(-found.value, 6) not in declared.alphas
    shifted = round(found.constant, 6) and math.isclose(found.reward, -found.value, rel_tol=1e-4)
    return bool(shifted) or not (declared.reward_is_known and (misweighted or value_discounted))


def _as_sum(found: Coefficients) -> str:
    terms = zip(found[:4], (" × r", " × the next value", " × Q(s, a)", ""), strict=True)
    words = (f"{number(round(weight, 5))}{term}" for weight, term in terms if term or round(weight, 5))
    return " + ".join(words).replace("+ −", "− ")


def _right_but_for_rounding(meant: Fit, updates: Sequence[Update]) -> bool:
    """Whether each change is within rounding of a right one, for some α and some next action."""
    for update in updates:
        errors = [0, *(meant.formula.error(update, meant.gamma(update), value) for value in update.next_values)]
        if not min(errors) - 2 < update.change < max(errors) + 2:
            return False
    return True


def _fits_16_bits(value: float) -> bool:
    return abs(value) < 2**15 and float(np.float16(value)) == value
