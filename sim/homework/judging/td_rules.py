"""Judges one-step updates: which TD rule they follow, or which is the first wrong one and why."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.homework.judging import formulas
from sim.homework.judging.diagnosis import SOME_ACTIONS, TOO_FEW, Diagnosis
from sim.homework.judging.endings import judge_last_updates
from sim.homework.judging.fitting import ENOUGH, Fit, Sample, first_wrong, fit_as_given, fit_over_time, fit_over_visits
from sim.homework.judging.formulas import (
    NEVER_LOOKS_AHEAD,
    NO_ALPHA,
    NO_DISCOUNT,
    RULES,
    SWAPPED_RATES,
    TD_ERROR,
    TITLES,
    WrittenFormula,
    right_lookaheads,
)
from sim.homework.judging.unknown_formula import judge_unknown_formula
from sim.homework.judging.update import Update
from sim.homework.judging.wording import number
from sim.homework.recording.declared import Declared

NOTHING_DECLARED = Declared()
WINDOW = 300  # This many updates are fitted from the start of a run, and as many again are spread over the rest.
LEAST_UNNAMED_GAMMA = 0.1  # A smaller γ is believed only if the script has a variable for it.


class _Rates(NamedTuple):
    """The α and γ that a learner's first updates really use."""

    alpha: float
    gamma: float
    alpha_decays: bool


class _Fault(NamedTuple):
    name: str
    sentence: str
    meant: Fit  # This is the learner's own fit, with every fault put right.


def judge_updates(updates: Sequence[Update], rule: str | None, declared: Declared, ends_are_zero: bool) -> Diagnosis:
    """Diagnoses a sample of the whole run. If that fits nothing, the run's start and end are diagnosed apart, since
    the script may have begun again with other settings.
    """
    telling = [each for each in updates if each.change or each.reward or any(each.next_values) or each.before]
    found = diagnose(_thinned(telling), rule, declared, ends_are_zero)
    if found.doubt and not found.rule and len(telling) > 2 * WINDOW:
        first, last = (diagnose(part, rule, declared, ends_are_zero) for part in (telling[:WINDOW], telling[-WINDOW:]))
        faded = all(abs(update.change) < 100 * update.rounding for update in telling[-WINDOW:])
        found = first if not first.is_right or faded or last.is_right else last
    # While nothing lies ahead but zeros, every γ and every rule gives the same update.
    if sum(bool(each.change and max(each.next_values)) for each in telling if not each.ended) < ENOUGH:
        return found if found.fault in ("sign", "argmax-as-value") else Diagnosis(doubt=TOO_FEW)
    return found


def _thinned(updates: list[Update]) -> list[Update]:
    """The first updates and a few from the rest, with endings counted apart so that rare ones are kept."""

    def spread(some: list[Update], count: int) -> list[Update]:
        return some[:count] + some[count :: len(some) // count + 1]

    ongoing, endings = ([update for update in updates if update.ended == ended] for ended in (False, True))
    return sorted(spread(ongoing, WINDOW) + spread(endings, WINDOW // 3), key=lambda update: update.step)


def diagnose(
    updates: Sequence[Update], rule: str | None, declared: Declared = NOTHING_DECLARED, ends_are_zero: bool = False
) -> Diagnosis:
    """`rule` is the one that was asked for, if any. With `ends_are_zero`, looking past the end is harmless."""
    updates = [u for u in updates if math.isfinite(u.reward + u.after + sum(u.values) + sum(u.next_values))]
    ongoing = [update for update in updates if not update.ended]
    if sum(bool(update.change) for update in ongoing) < ENOUGH:
        return Diagnosis(doubt=TOO_FEW)
    if rule == formulas.PREDICTION.rule and formulas.has_action_values(ongoing):
        return Diagnosis(doubt="It keeps a value for each action, and TD(0) keeps one for each state.")
    sample = Sample(ongoing)
    given = [] if ongoing[0].gamma is None else [ongoing[0].gamma]
    for fit_alpha in (fit_as_given, fit_over_time, fit_over_visits):
        for formula in _formulas(rule, ongoing):
            if fit := fit_alpha(formula, sample, [*given, *declared.gammas]):
                # With ε = 0, Expected SARSA is Q-learning, so that is tried too.
                if formula.lookahead is formulas.EXPECTED_BY_OWN_EPSILON:
                    greedy = formula._replace(lookahead=formulas.Q_LEARNING)
                    fit = fit_alpha(greedy, sample, [fit.gamma(ongoing[0])]) or fit
                found = _judge(fit, updates, rule, declared, ends_are_zero)
                # An α for each entry can fit a wrong formula by chance, so it must start at 1, as 1/n does.
                if not (fit_alpha is fit_over_visits and any(part.fault for part in formula) and found.alpha != 1):
                    return found
    return judge_unknown_formula(updates, sample, rule, declared)


def _formulas(rule: str | None, updates: Sequence[Update]) -> Iterator[WrittenFormula]:
    right = right_lookaheads(rule, updates)
    yield from (WrittenFormula(form, lookahead) for form in (TD_ERROR, *formulas.WRONG_FORMS) for lookahead in right)
    yield from (WrittenFormula(TD_ERROR, lookahead) for lookahead in formulas.WRONG_LOOKAHEADS)


def _judge(fit: Fit, updates: list[Update], rule: str | None, declared: Declared, ends_are_zero: bool) -> Diagnosis:
    """Judges a fit that explains every update within an episode: its formula, its α and γ, and then the endings."""
    form, lookahead = fit.formula
    changed = [update for update in updates if update.change and not update.ended]
    if lookahead.fault == "redrawn-action" and not any(_looks_below_the_next_action(fit, each) for each in changed):
        return Diagnosis(doubt=SOME_ACTIONS)
    if lookahead is formulas.WORST and not declared.reward_is_known:
        return Diagnosis(doubt="It looks ahead to the lowest value, which is right only if its rewards are costs.")

    used = _rates_used(fit, changed)
    found = Diagnosis(None, None, lookahead.rule, used.alpha, used.gamma, used.alpha_decays)
    alphas, gammas = _meant(changed[0].alpha, declared.alphas), _meant(changed[0].gamma, declared.gammas)
    if fault := _first_fault(fit, rule, used, alphas, gammas):
        # A wrong sign or a missing − Q(s, a) shows at an ending too, where there is no next value.
        shown = [update for update in updates if not update.ended or (update.terminated and form.fault)]
        wrong = first_wrong(fault.meant, shown, fault.name, fault.sentence)
        return found._replace(mistake=wrong) if wrong else Diagnosis(doubt="Its updates fit more than one formula.")
    if doubt := _doubt_about_rates(used, alphas, gammas):
        return found._replace(doubt=doubt)
    found = _judge_rule(fit, [update for update in updates if not update.ended], rule, found)
    return judge_last_updates(fit, updates, found, ends_are_zero) if found.is_right else found


def _judge_rule(fit: Fit, ongoing: list[Update], rule: str | None, found: Diagnosis) -> Diagnosis:
    """Adds to `found` whether a right formula is the rule that was asked for, and not only like it."""
    lookahead = fit.formula.lookahead
    if rule and rule != lookahead.rule:
        sentence = f"This is {TITLES[lookahead.rule]}, and {TITLES[rule]} was asked for."
        if wrong := first_wrong(fit.using(lookahead=RULES[rule]), ongoing, "other-rule", sentence):
            return found._replace(mistake=wrong)
    if rule == formulas.EXPECTED.rule and lookahead is formulas.Q_LEARNING:
        return found._replace(doubt="It looks ahead to the best action, which is Expected SARSA only if ε is 0.")
    averaged = fit.using(lookahead=formulas.PLAIN_MEAN)
    if lookahead is formulas.EXPECTED_BY_OWN_EPSILON and all(averaged.explains(u) for u in ongoing if u.change):
        return found._replace(doubt="It looks ahead to the plain mean, which is Expected SARSA only while ε is 1.")
    return found


def _rates_used(fit: Fit, changed: list[Update]) -> _Rates:
    spans = [fit.alpha(update) for update in changed]
    low, high = next(((low, high) for low, high in spans if high - low < 1e-3 * high), spans[0])
    decays = min(high for _, high in spans) < max(low for low, _ in spans)
    return _Rates(float(f"{(low + high) / 2:.4g}"), fit.gamma(changed[0]), decays)


def _first_fault(fit: Fit, rule: str | None, used: _Rates, alphas: list[float], gammas: list[float]) -> _Fault | None:
    """`alphas` and `gammas` are the values that the learner was handed or has names for."""
    (form, lookahead), (alpha, gamma, decays) = fit.formula, used
    meant = fit.using(form=TD_ERROR, lookahead=RULES[rule or lookahead.rule] if lookahead.fault else lookahead)
    faults = [(part.fault, part.sentence) for part in (form, lookahead) if part.fault]
    if gamma in (0, 1) and (other := _meant_instead(gamma, gammas)):
        meant = meant._replace(gamma=lambda update: update.gamma or other)
        faults.append(("no-discount", NO_DISCOUNT) if gamma else ("unknown", NEVER_LOOKS_AHEAD))
    if alpha == 1 and not decays and (size := _meant_instead(1, alphas)):
        meant = meant._replace(alpha=lambda update: (update.alpha or size,) * 2)
        faults.append(("no-alpha", NO_ALPHA))
    if faults:
        return _Fault(*faults[0], meant)
    if not decays and alpha in gammas and gamma in alphas and alpha not in alphas and gamma not in gammas:
        swapped = fit._replace(alpha=lambda _: (gamma, gamma), gamma=lambda _: alpha)
        return _Fault("unknown", SWAPPED_RATES, swapped)
    return None


def _doubt_about_rates(used: _Rates, alphas: list[float], gammas: list[float]) -> str | None:
    alpha, gamma, decays = used
    if not decays and alpha not in alphas and round(1 - alpha, 4) in alphas:
        return f"Its α is {number(1 - alpha)}, but its updates use {number(alpha)}. Are α and 1 − α mixed up?"
    if gamma < alpha and alpha in gammas and gamma in alphas:
        return f"It learns with α = {number(alpha)} and γ = {number(gamma)}. Are the two swapped?"
    if gammas and not any(math.isclose(gamma, each, abs_tol=1e-4) for each in gammas):
        return f"Its γ is {number(gammas[0])}, but its updates discount by {number(gamma)}."
    if not gammas and gamma < LEAST_UNNAMED_GAMMA:
        return "Its updates hardly look ahead, so they may only be averages of rewards."
    return None


def _looks_below_the_next_action(fit: Fit, update: Update) -> bool:
    """Whether the update looked ahead to less than the next action's value. A maximum over the legal actions never
    does, so this tells a redrawn action from such a maximum.
    """
    if update.next_action is None:
        return False
    taken = update.next_values[update.next_action]
    higher = [value for value in update.next_values if value >= taken]
    return not fit.explains(update._replace(next_values=higher, next_action=None))


def _meant(given: float | None, declared: Sequence[float]) -> list[float]:
    return [*declared] if given is None else [given, *declared]


def _meant_instead(used: float, meant: list[float]) -> float | None:
    """The first value that was meant, unless the value that is used was meant too."""
    return None if used in meant else next(iter(meant), None)
