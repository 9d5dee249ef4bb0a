"""Judges a learner's updates: which rule they follow, or which is the first wrong one and why."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sim.homework.judging import formulas
from sim.homework.judging.fitting import (
    ENOUGH,
    SMALLEST_ALPHA,
    Fit,
    Weights,
    fit_as_given,
    fit_over_time,
    fit_over_visits,
    linear_weights,
)
from sim.homework.judging.formulas import (
    NEVER_LOOKS_AHEAD,
    NO_ALPHA,
    NO_DISCOUNT,
    NO_LOOKAHEAD,
    PAST_THE_END,
    RULES,
    SWAPPED_RATES,
    TD_ERROR,
    TIME_LIMIT,
    TITLES,
    WrittenFormula,
    WrittenLookahead,
)
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, mistake, number, step_words
from sim.homework.recording.declared import Declared

NOTHING_DECLARED = Declared()
WINDOW = 300  # This many updates are fitted from the start of a run, and as many again are spread over the rest.
LEAST_UNNAMED_GAMMA = 0.1  # A smaller γ is believed only if the script has a variable for it.
TOO_FEW = "It made too few updates to judge."
SOME_ACTIONS = "It may look ahead to only some of the actions, and that cannot be checked."


class Diagnosis(NamedTuple):
    """The updates are right if there is neither a mistake nor a doubt."""

    mistake: Mistake | None = None
    doubt: str | None = None  # This says why the updates cannot be judged.
    rule: str | None = None
    alpha: float | None = None  # If α decays, this is its first value.
    gamma: float | None = None
    alpha_decays: bool = False
    notes: tuple[str, ...] = ()

    @property
    def is_wrong(self) -> bool:
        return self.mistake is not None

    @property
    def is_right(self) -> bool:
        return not (self.mistake or self.doubt)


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
    found = diagnose(_sample(telling), rule, declared, ends_are_zero)
    if found.doubt and not found.rule and len(telling) > 2 * WINDOW:
        first, last = (diagnose(part, rule, declared, ends_are_zero) for part in (telling[:WINDOW], telling[-WINDOW:]))
        faded = all(abs(update.change) < 100 * update.rounding for update in telling[-WINDOW:])
        found = first if not first.is_right or faded or last.is_right else last
    # While nothing lies ahead but zeros, every γ and every rule gives the same update.
    if sum(bool(each.change and max(each.next_values)) for each in telling if not each.ended) < ENOUGH:
        return (
            found if found.mistake and found.mistake.fault in ("sign", "argmax-as-value") else Diagnosis(doubt=TOO_FEW)
        )
    return found


def _sample(updates: list[Update]) -> list[Update]:
    def spread(some: list[Update], count: int) -> list[Update]:
        return some[:count] + some[count :: len(some) // count + 1]

    ongoing, endings = ([update for update in updates if update.ended == ended] for ended in (False, True))
    return sorted(spread(ongoing, WINDOW) + spread(endings, WINDOW // 3), key=lambda update: update.step)


def diagnose(
    updates: Sequence[Update], rule: str | None, declared: Declared = NOTHING_DECLARED, ends_are_zero: bool = False
) -> Diagnosis:
    """`rule` is the one that was asked for, if any. With `ends_are_zero`, looking past the end is harmless."""
    if rule and rule not in RULES:
        return Diagnosis(doubt=f"Only one-step rules can be checked, and {rule} is not one.")
    updates = [u for u in updates if math.isfinite(u.reward + u.after + sum(u.values) + sum(u.next_values))]
    ongoing = [update for update in updates if not update.ended]
    if sum(bool(update.change) for update in ongoing) < ENOUGH:
        return Diagnosis(doubt=TOO_FEW)
    if rule == formulas.PREDICTION.rule and len(ongoing[0].values) > 1:
        return Diagnosis(doubt="It keeps a value for each action, and TD(0) keeps one for each state.")
    given = [] if ongoing[0].gamma is None else [ongoing[0].gamma]
    for method in (fit_as_given, fit_over_time, fit_over_visits):
        for formula in _formulas(rule, ongoing[0]):
            if fit := method(formula, ongoing, [*given, *declared.gammas]):
                # With ε = 0, Expected SARSA is Q-learning, so that is tried too.
                if formula.lookahead is formulas.EXPECTED_BY_OWN_EPSILON:
                    greedy = formula._replace(lookahead=formulas.Q_LEARNING)
                    fit = method(greedy, ongoing, [fit.gamma(ongoing[0])]) or fit
                found = _judge(fit, updates, rule, declared, ends_are_zero)
                # An α for each entry can fit a wrong formula by chance, so it must start at 1, as 1/n does.
                if not (method is fit_over_visits and any(part.fault for part in formula) and found.alpha != 1):
                    return found
    return _judge_by_weights(updates, ongoing, rule, declared)


def _right_lookaheads(rule: str | None, sample: Update) -> list[WrittenLookahead]:
    """The rule that was asked for comes first, since all rules agree for a learner that never explores."""
    if len(sample.values) == 1:
        return [formulas.PREDICTION]
    right = [formulas.Q_LEARNING, formulas.SARSA, formulas.EXPECTED, formulas.EXPECTED_BY_OWN_EPSILON]
    if sample.epsilon is None:
        right.remove(formulas.EXPECTED)
    return sorted(right, key=lambda each: each.rule != rule)


def _formulas(rule: str | None, sample: Update) -> Iterator[WrittenFormula]:
    right = _right_lookaheads(rule, sample)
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
        wrong = _first_wrong(fault.meant, shown, fault.name, fault.sentence)
        return found._replace(mistake=wrong) if wrong else Diagnosis(doubt="Its updates fit more than one formula.")
    if doubt := _doubt_about_rates(used, alphas, gammas):
        return found._replace(doubt=doubt)

    if rule and rule != lookahead.rule:
        sentence = f"This is {TITLES[lookahead.rule]}, and {TITLES[rule]} was asked for."
        ongoing = [update for update in updates if not update.ended]
        if wrong := _first_wrong(fit.using(lookahead=RULES[rule]), ongoing, "other-rule", sentence):
            return found._replace(mistake=wrong)
    if rule == formulas.EXPECTED.rule and lookahead is formulas.Q_LEARNING:
        return found._replace(doubt="It looks ahead to the best action, which is Expected SARSA only if ε is 0.")
    averaged = fit.using(lookahead=formulas.PLAIN_MEAN)
    if lookahead is formulas.EXPECTED_BY_OWN_EPSILON and all(map(averaged.explains, changed)):
        return found._replace(doubt="It looks ahead to the plain mean, which is Expected SARSA only while ε is 1.")
    return _judge_ends(fit, updates, found, ends_are_zero)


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


def _judge_ends(fit: Fit, updates: list[Update], found: Diagnosis, ends_are_zero: bool) -> Diagnosis:
    masked = fit.using(lookahead=NO_LOOKAHEAD)
    terminated = [update for update in updates if update.terminated]
    # A learner may skip a truncated step: that loses a little experience, and biases nothing.
    truncated = [update for update in updates if update.truncated and not update.terminated and update.change]
    doubt = "At the end of an episode it does something of its own, such as changing the reward."
    unsure = (update for update in updates if update.abandoned and update.change)
    odd = [update for update in unsure if not (masked.explains(update) or fit.explains(update))]
    if odd and not _are_set_outright(odd):
        return found._replace(doubt=doubt)
    if not all(map(masked.explains, terminated)):
        if all(map(fit.explains, terminated)):
            if not ends_are_zero:
                return found._replace(mistake=_first_wrong(fit, terminated, "terminal", PAST_THE_END))
            found = found._replace(notes=(f"{PAST_THE_END} That does no harm here, since terminal rows stay at 0.",))
        elif not any(update.change for update in terminated):
            sentence = "It never learns from the last step of an episode."
            return found._replace(mistake=_first_wrong(fit, terminated, "unknown", sentence))
        elif _are_set_outright(terminated):
            found = found._replace(notes=("At an ending it sets the value outright, with no step size.",))
        else:
            return found._replace(doubt=doubt)
    if all(map(fit.explains, truncated)):
        return found
    if all(map(masked.explains, truncated)):
        return found._replace(mistake=_first_wrong(fit, truncated, "time-limit", TIME_LIMIT))
    return found._replace(doubt=doubt)


def _are_set_outright(endings: Sequence[Update]) -> bool:
    """Whether each ending sets the value to the reward, or to 0 in a world where every step costs. That is sound only
    if those moves have no other outcome.
    """
    return all(update.after == update.reward for update in endings) or all(
        update.after == 0 > update.reward == endings[0].reward for update in endings
    )


def _first_wrong(meant: Fit, updates: Sequence[Update], fault: str, sentence: str) -> Mistake | None:
    """The first update that differs from what was meant. One whose α and lookahead are both certain is preferred."""
    wrong = []
    for update in updates:
        due = meant.using(lookahead=NO_LOOKAHEAD) if update.terminated else meant
        if not due.explains(update):
            (low, high), values = due.alpha(update), due.formula.lookahead.spans(update)
            certain = high - low <= 1e-2 * high
            alpha = (low + high) / 2 if certain else low if low > SMALLEST_ALPHA else high
            should = update.before + alpha * due.formula.error(update, due.gamma(update), max(values)[1])
            wrong.append(mistake(update, should, fault, sentence))
            if certain and len(values) == 1 and math.isclose(*values[0]):
                return wrong[-1]
    return wrong[0] if wrong else None


def _right_but_for_rounding(meant: Fit, updates: Sequence[Update]) -> bool:
    """Whether each change is within rounding of a right one, for some α and some next action."""
    for update in updates:
        errors = [0, *(meant.formula.error(update, meant.gamma(update), value) for value in update.next_values)]
        if not min(errors) - 2 < update.change < max(errors) + 2:
            return False
    return True


def _likely_settings(weights: Weights, sample: Update, declared: Declared) -> tuple[float, float]:
    """The α and γ that were handed over, or named, or else that are nearest to what the updates do."""
    nearest = min((size for size in (round(abs(weights.reward), 2), round(abs(weights.value), 2)) if size), default=0)
    nearest = nearest or round(abs(weights.next_value), 2) or 1
    alpha = sample.alpha or next(iter(declared.alphas), nearest) or nearest
    ahead = abs(weights.next_value)
    return alpha, sample.gamma or next(
        iter(declared.gammas), min(1, round(ahead / alpha if ahead <= alpha else ahead, 2))
    )


def _judge_by_weights(updates: list[Update], ongoing: list[Update], rule: str | None, declared: Declared) -> Diagnosis:
    """Judges updates that fit no known formula. They are still wrong if the table rounds them, or if they are exactly
    some other sum of the reward, the next value and Q(s, a).
    """
    whole = all(float(value).is_integer() for update in updates for value in (update.after, *update.next_values))
    for lookahead in _right_lookaheads(rule, ongoing[0]):
        formula = WrittenFormula(TD_ERROR, lookahead)
        if (weights := linear_weights(formula, ongoing)) is None:
            continue
        alpha, gamma = _likely_settings(weights, ongoing[0], declared)
        meant = Fit(formula, lambda _, alpha=alpha: (alpha, alpha), lambda _, gamma=gamma: gamma)  # type: ignore[misc]
        if whole and not weights.exact and _right_but_for_rounding(meant, ongoing):
            fault, sentence = "integer-table", "The table holds whole numbers, so updates are rounded away."
        elif weights.exact:
            right_but_for_reward = 0 <= weights.next_value <= -weights.value * 1.0001 <= 1.001
            # A misplaced bracket leaves the reward whole, discounts it, or discounts Q(s, a). Any other weight on the
            # reward may be a scaling that the student meant.
            slipped = any(math.isclose(weights.reward, each, abs_tol=1e-6) for each in (0, 1, weights.next_value))
            slipped |= round(weights.reward, 6) in declared.alphas and round(-weights.value, 6) not in declared.alphas
            slipped &= not (round(weights.constant, 6) and math.isclose(weights.reward, -weights.value, rel_tol=1e-4))
            if right_but_for_reward and not (slipped and declared.reward_is_known):
                break
            terms = zip(weights[:4], (" × r", " × the next value", " × Q(s, a)", ""), strict=True)
            words = (f"{number(round(weight, 5))}{term}" for weight, term in terms if term or round(weight, 5))
            total = " + ".join(words).replace("+ −", "− ")
            fault, sentence = "unknown", f"Each update adds {total}."
        else:
            continue
        if wrong := _first_wrong(meant, updates, fault, sentence):
            return Diagnosis(wrong, None, lookahead.rule)
    if not whole and all(
        abs(update.after) < 2**15 and float(np.float16(update.after)) == update.after for update in ongoing
    ):
        return Diagnosis(doubt="Its table holds 16-bit numbers, which round too much to check. Use 32 or 64 bits.")
    if sum(bool(update.change) for update in ongoing) < 4 * ENOUGH:
        return Diagnosis(doubt=TOO_FEW)
    first = step_words(next(update for update in ongoing if update.change))
    return Diagnosis(
        doubt=f"{first}, and on: its updates fit no one-step rule and no known mistake. It may change the rewards, "
        "keep two tables, or use a step size that rises."
    )
