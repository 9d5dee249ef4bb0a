"""Finds the α and γ with which a formula explains a learner's updates.

Given γ, each update implies an α. With the formula that the learner really uses, these stay level or fall: over time,
or else over the visits to each state and action. With any other formula they jump about.
"""

import bisect
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median
from typing import NamedTuple

from sim.homework.judging.formulas import EXPECTED_BY_OWN_EPSILON, NO_LOOKAHEAD, Span, WrittenFormula, WrittenLookahead
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, mistake

FEW = 5  # Fewer episodes or moves than this could show a pattern by chance.
ENOUGH = 12  # Fewer updates that change a value could fit a formula by chance.
NEIGHBOURS = 150  # γ is estimated from this many updates.
SMALLEST_ALPHA = 1e-6
GAMMA_GRID = [hundredths / 100 for hundredths in range(100, 0, -1)]

Known = list[tuple[Update, float]]  # Updates, each with the one value that it can have looked ahead to.


class Fit(NamedTuple):
    formula: WrittenFormula
    alpha: Callable[[Update], Span]
    gamma: Callable[[Update], float]

    def explains(self, update: Update) -> bool:
        return self.formula.explains(update, self.alpha(update), self.gamma(update))

    def using(self, **parts: object) -> "Fit":
        return self._replace(formula=self.formula._replace(**parts))  # type: ignore[arg-type]


class Sample:
    """Updates from within episodes, to which many formulas are fitted in turn."""

    def __init__(self, updates: Sequence[Update]) -> None:
        self.updates = updates
        self._known: dict[WrittenLookahead, Known] = {}

    def known(self, lookahead: WrittenLookahead) -> Known:
        """The updates that can have looked ahead to only one value, each with that value."""
        if lookahead not in self._known:
            spans = ((update, lookahead.spans(update)) for update in self.updates)
            self._known[lookahead] = [(u, each[0][0]) for u, each in spans if len(each) == 1 and math.isclose(*each[0])]
        return self._known[lookahead]


def fit_as_given(formula: WrittenFormula, sample: Sample, gammas: Sequence[float]) -> Fit | None:
    """Fits the α and γ that the learner was handed."""
    if sample.updates[0].alpha is None:
        return None
    return _confirmed(Fit(formula, lambda u: (u.alpha or 0.0,) * 2, lambda u: u.gamma or 0.0), sample.updates)


def fit_over_time(formula: WrittenFormula, sample: Sample, gammas: Sequence[float]) -> Fit | None:
    """Fits an α that is constant, or decays by steps or episodes. The values in `gammas` are tried first."""
    return _fit(formula, sample, gammas, lambda _: None)


def fit_over_visits(formula: WrittenFormula, sample: Sample, gammas: Sequence[float]) -> Fit | None:
    """Fits an α for each state and action, such as 1/n."""
    # The search through every γ is slow, so it is made only for a right formula, which would clear the script.
    grid = [] if any(part.fault for part in formula) else GAMMA_GRID
    return _fit(formula, sample, [*gammas, *grid], lambda update: (update.state, update.action))


def _fit(
    formula: WrittenFormula, sample: Sample, gammas: Sequence[float], group: Callable[[Update], Hashable]
) -> Fit | None:
    known = sample.known(formula.lookahead)
    changed = [update for update, _ in known if update.change]
    if len(changed) - len({group(update) for update in changed}) < ENOUGH:
        return None
    tried = set()
    for gamma in chain(gammas, _gammas_from_neighbours(formula, known)):
        alpha = _falling_alpha(formula, known, gamma, group) if 0 <= gamma <= 1 and gamma not in tried else None
        tried.add(gamma)
        if alpha and (fit := _confirmed(Fit(formula, alpha, lambda _, gamma=gamma: gamma), sample.updates)):  # type: ignore[misc]
            return fit
    return None


def _gammas_from_neighbours(formula: WrittenFormula, known: Known) -> Iterator[float]:
    """Two updates in a row have nearly the same α, which leaves γ as the one unknown in their ratio."""
    solutions = []
    telling = islice(((update, value) for update, value in known if value or update.change), NEIGHBOURS)
    terms = [(u.change, formula.error(u, 0, value), formula.error(u, 1, value)) for u, value in telling]
    for (change, error_0, error_1), (next_change, next_error_0, next_error_1) in pairwise(terms):
        at_0 = change * next_error_0 - next_change * error_0  # This difference is linear in γ, and is 0 at the true γ.
        at_1 = change * next_error_1 - next_change * error_1  # So its values at γ = 0 and at γ = 1 give that γ.
        # Two updates that are in proportion for every γ say nothing of it, and differ only by rounding.
        if abs(at_0 - at_1) > 1e-4 * abs(change * next_error_0):
            solutions.append(at_0 / (at_0 - at_1))
    if solutions:
        yield from (round(median(solutions), digits) + 0.0 for digits in (2, 3, 4, 7))


def _falling_alpha(
    formula: WrittenFormula, known: Known, gamma: float, group: Callable[[Update], Hashable]
) -> Callable[[Update], Span] | None:
    """Bounds on each update's α, from those before and after it in its group. None if α would have to rise."""
    steps: dict[Hashable, list[int]] = defaultdict(list)
    spans: dict[Hashable, list[Span]] = defaultdict(list)
    for update, value in known:
        error, slack = formula.error(update, gamma, value), update.rounding
        if abs(error) > 100 * slack:
            key, implied = group(update), update.change / error
            earlier = spans[key]
            low = implied - slack / abs(error)
            high = min(implied + slack / abs(error), earlier[-1][1] if earlier else 1.0)
            if high < max(low, SMALLEST_ALPHA) or (not implied and slack < 1e-4 * abs(error)):
                return None
            steps[key].append(update.step)
            earlier.append((low, high))
    for each in spans.values():
        for index in reversed(range(len(each) - 1)):
            each[index] = (max(each[index][0], each[index + 1][0]), each[index][1])

    def bounds(update: Update) -> Span:
        when, each = steps[group(update)], spans[group(update)]
        later, earlier = bisect.bisect_left(when, update.step), bisect.bisect_right(when, update.step) - 1
        return each[later][0] if later < len(each) else SMALLEST_ALPHA, each[earlier][1] if earlier >= 0 else 1.0

    return bounds


def _confirmed(fit: Fit, updates: Sequence[Update]) -> Fit | None:
    if not all(map(fit.explains, updates)):
        return None
    return fit if fit.formula.lookahead is not EXPECTED_BY_OWN_EPSILON or _epsilon_falls(fit, updates) else None


def _epsilon_falls(fit: Fit, updates: Sequence[Update]) -> bool:
    """Whether the ε that the updates imply never rises. Any value between the mean and the maximum fits some ε, so one
    update alone proves nothing.
    """
    ceiling = 1.0
    for update in updates:
        ((mean, best),) = fit.formula.lookahead.spans(update)
        greedy, uniform = (fit.formula.error(update, fit.gamma(update), value) for value in (best, mean))
        if abs(greedy - uniform) > update.rounding and min(fit.alpha(update)) > 0:
            changes = (update.change - update.rounding, update.change + update.rounding)
            epsilons = [(greedy - c / alpha) / (greedy - uniform) for c in changes for alpha in fit.alpha(update)]
            ceiling = min(ceiling, max(epsilons))
            if min(epsilons) > ceiling:
                return False
    return True


def first_wrong(meant: Fit, updates: Sequence[Update], fault: str, sentence: str) -> Mistake | None:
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
