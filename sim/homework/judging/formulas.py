"""The ways in which a one-step update gets written, right and wrong."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from sim.homework.judging.update import Update

Span = tuple[float, float]  # The least and the most that a number can be.


class WrittenLookahead(NamedTuple):
    """How a learner values the next state. `spans` gives several ranges, or a wide one, if a step leaves it open."""

    spans: Callable[[Update], list[Span]]
    rule: str  # The rule that it is, or that was most likely meant.
    fault: str | None = None
    sentence: str = ""


class Form(NamedTuple):
    """What α multiplies, given the target and Q(s, a)."""

    error: Callable[[float, float], float]
    fault: str | None = None
    sentence: str = ""


def one_of(values: Sequence[float]) -> list[Span]:
    return [(value, value) for value in set(values)]


def exactly(value: float) -> list[Span]:
    return [(value, value)]


def best_actions(values: Sequence[float]) -> list[int]:
    best = max(values)
    return [action for action, value in enumerate(values) if value == best]


def _taken(update: Update) -> list[Span]:
    return one_of(update.next_values) if update.next_action is None else exactly(update.next_values[update.next_action])


def _mean_to_best(update: Update) -> list[Span]:
    best = max(update.next_values)
    return [(min(best, fmean(update.next_values)), best)]


def _expected(update: Update) -> list[Span]:
    ((mean, best),) = spans = _mean_to_best(update)
    return spans if update.epsilon is None else exactly(best + update.epsilon * (mean - best))


Q_LEARNING = WrittenLookahead(lambda u: exactly(max(u.next_values)), "q-learning")
SARSA = WrittenLookahead(_taken, "sarsa")
EXPECTED = WrittenLookahead(_expected, "expected-sarsa")
EXPECTED_BY_OWN_EPSILON = WrittenLookahead(_mean_to_best, EXPECTED.rule)
PLAIN_MEAN = WrittenLookahead(lambda u: exactly(fmean(u.next_values)), EXPECTED.rule)
# TD(0) keeps one value for each state, so the maximum is that value.
PREDICTION = Q_LEARNING._replace(rule="prediction")
RULES = {each.rule: each for each in (Q_LEARNING, SARSA, EXPECTED, PREDICTION)}
TITLES = dict(zip(RULES, ("Q-learning", "SARSA", "Expected SARSA", "TD(0)"), strict=True))


def _mistaken(values: Callable[[Update], Sequence[float]], fault: str, sentence: str) -> WrittenLookahead:
    return WrittenLookahead(lambda update: one_of(values(update) or [0.0]), Q_LEARNING.rule, fault, sentence)


LEFT_STATE = "It looks ahead from the state it left, not the next one."
WORST = _mistaken(lambda u: [min(u.next_values)], "unknown", "It looks ahead to the worst action.")
# A redrawn action could be any action and so fits the other mistakes too. The most specific ones come first.
WRONG_LOOKAHEADS = (
    _mistaken(lambda u: [max(u.values)], "wrong-state", LEFT_STATE),
    _mistaken(
        lambda u: u.next_values[u.action : u.action + 1],
        "same-action",
        "It looks ahead to Q(s′, a), with the action it has just taken.",
    ),
    _mistaken(
        lambda u: best_actions(u.next_values),
        "argmax-as-value",
        "It looks ahead to the best action's number (argmax), not its value (max).",
    ),
    _mistaken(
        lambda u: [max(0, *u.next_values)],
        "max-from-zero",
        "Its maximum starts at 0, which is too high when every next value is negative.",
    ),
    WORST,
    _mistaken(lambda u: [len(u.next_values) - 1], "argmax-as-value", "It looks ahead to the highest key, not value."),
    _mistaken(
        lambda u: [u.next_values[action] for action in best_actions(u.values) if action < len(u.next_values)],
        "unknown",
        "It looks ahead with the action that was best in the state it left.",
    ),
    _mistaken(lambda u: [u.before], "wrong-state", "It looks ahead to Q(s, a), in the state it left."),
    _mistaken(
        lambda u: u.values if u.next_action is None else u.values[u.next_action : u.next_action + 1],
        "wrong-state",
        LEFT_STATE,
    )._replace(rule=SARSA.rule),
    _mistaken(
        lambda u: u.next_values,
        "redrawn-action",
        "It looks ahead with one action and then takes another. SARSA takes the action that it looked ahead with.",
    )._replace(rule=SARSA.rule),
)
NO_LOOKAHEAD = WrittenLookahead(lambda _: exactly(0.0), Q_LEARNING.rule)  # At an ending, the next state is worth 0.

TD_ERROR = Form(lambda target, value: target - value)
WRONG_FORMS = (
    Form(lambda target, value: value - target, "sign", "The update is subtracted, so its sign is wrong."),
    Form(lambda target, _: target, "no-subtraction", "The update lacks − Q(s, a)."),
)
WHOLE_NUMBERS = "The table holds whole numbers, so updates are rounded away."
NO_DISCOUNT = "The update lacks γ."
NO_ALPHA = "The update lacks α."
NEVER_LOOKS_AHEAD = "It never looks ahead."
SWAPPED_RATES = "α and γ have changed places."
PAST_THE_END = "It looks ahead past the end: when the episode terminates, the target is the reward alone."
TIME_LIMIT = "It treats the time limit as an ending: when the episode is only truncated, the next state still counts."


def has_action_values(updates: Sequence[Update]) -> bool:
    """One state may have a single action, so every update is asked."""
    return any(len(update.values) > 1 for update in updates)


def right_lookaheads(rule: str | None, updates: Sequence[Update]) -> list[WrittenLookahead]:
    """The rule that was asked for comes first, since all rules agree for a learner that never explores."""
    if not has_action_values(updates):
        return [PREDICTION]
    right = [Q_LEARNING, SARSA, EXPECTED, EXPECTED_BY_OWN_EPSILON]
    if updates[0].epsilon is None:
        right.remove(EXPECTED)
    return sorted(right, key=lambda each: each.rule != rule)


class WrittenFormula(NamedTuple):
    form: Form
    lookahead: WrittenLookahead

    def error(self, update: Update, gamma: float, next_value: float) -> float:
        return self.form.error(update.reward + gamma * next_value, update.before)

    def explains(self, update: Update, alpha: Span, gamma: float) -> bool:
        slack = update.rounding
        for span in self.lookahead.spans(update):
            errors = [self.error(update, gamma, value) for value in set(span)]
            changes = [size * error for size in alpha for error in errors]
            if min(changes) - slack <= update.change <= max(changes) + slack:
                return True
        return False
