"""Says whether an answer is right and, if a number is wrong, which mistake would give it."""

import itertools
import math
from collections.abc import Callable, Iterable
from decimal import Decimal

from sim.app.panel import Panel
from sim.app.questions import MarkedAnswer, meanings
from sim.app.sources.rounding import as_set, in_equation, read
from sim.app.sources.update_equations import usual_decimals
from sim.homework.judging.update import Update
from sim.homework.judging.wrong_answers import WORKED_OUT, wrong_answers
from sim.numerals import decimals_for, fixed, significant
from sim.run.last_step import Backup, LastStep

NOISE = 1e-9  # What arithmetic may leave of a number that should be 0.
SHOWN_AS_ZERO = 0.0005
# Takes the name and value of one of an update's numbers, and gives it as the question's caption has rounded it.
Quoting = Callable[[str, float], Iterable[float]]


def as_solution(value: float) -> str:
    """A number as the right answer is written: with the equation's decimals, but with no trailing zeros."""
    if NOISE < abs(value) < 0.01:
        return significant(value, 2)
    if 1e5 <= abs(value) < math.inf:
        return significant(value, 9)
    text = fixed(value, decimals_for(value))
    return text.rstrip("0").rstrip(".") if "." in text else text


def mark_choice(given: str, choices: tuple[str, ...], right: int) -> MarkedAnswer:
    solution = choices[right - 1].rstrip(".")
    if int(given) == right:
        return MarkedAnswer(right, True, f"Right: {solution}.")
    return MarkedAnswer(int(given), False, f"Not “{choices[int(given) - 1]}”. The answer is “{solution}”.")


def mark_number(given: str, name: str, value: float, panel: Panel, as_quoted: Quoting = lambda *_: ()) -> MarkedAnswer:
    """Marks a typed number. `name` is the number's name in captions, and `value` is what it should be."""
    number = min(meanings(given), key=lambda each: abs(float(each) - value))
    last, slips, wrong = panel.live_run.active.last, {0.0}, []
    if name in WORKED_OUT and last and (backup := last.backup):
        slips = _slips_from_rounding(name, backup, as_quoted)
        update = _as_update(panel, last, backup)
        at_end = max(update.next_values), last.reward, panel.settings.initial_q  # An exit's cell shows its reward.
        wrong = [*wrong_answers(name, update, backup.next_value, at_end)]
    if any(_stands_for(number, value + slip) for slip in slips):
        return MarkedAnswer(float(number), True, f"Right: {as_solution(value)}.")
    miss = abs(float(number) - value)
    reasons = (
        why
        for each, why in wrong
        if abs(float(number) - each) < miss - 1e-6
        and any(_stands_for(number, each + sign * slip) for slip in slips for sign in (1, -1))
    )
    too_far = miss <= _last_place(number) / 2 and (miss <= 0.2 * abs(value) or abs(value) < 0.005)
    reason = next(reasons, "It is rounded too far." if too_far else "")
    words = f"Not {given.replace('-', '−')}.", reason, f"The answer is {as_solution(value)}."
    return MarkedAnswer(float(number), False, " ".join(filter(None, words)))


def _last_place(number: Decimal) -> float:
    """The place of a number's last digit, such as 0.01 for 0.74.

    A whole number's last zeros may come from rounding, if three digits come before them.
    """
    place, last_nonzero = (int(each.as_tuple().exponent) for each in (number, number.normalize()))
    return 10.0 ** (max(0, min(last_nonzero, number.adjusted() - 2)) if place == 0 else place)


def _stands_for(number: Decimal, value: float) -> bool:
    """Whether a typed number is a fair way to write the value.

    It may be rounded to two decimals or by a hundredth of its size, or be cut off after three decimals.
    """
    if not math.isfinite(value):
        return False
    typed, place = float(number), _last_place(number)
    if not typed:
        return abs(value) < min(SHOWN_AS_ZERO, place / 2 + NOISE)
    miss = abs(typed - value) - NOISE - 1e-7 * abs(value)
    cut_off = place < 0.01 and abs(typed) < abs(value) and miss < min(0.99 * place, abs(value) / 100)
    return cut_off or miss <= min(place / 2, max(0.005, abs(value) / 100))


def _slips_from_rounding(name: str, backup: Backup, as_quoted: Quoting) -> set[float]:
    """How far from the truth a student lands who works without fault from the numbers as they are shown."""
    ahead = 0.0 if backup.terminated else backup.next_value
    decimals = usual_decimals(backup)

    def worked(reward: float, gamma: float, alpha: float, q_before: float, next_value: float) -> float:
        target = reward + gamma * next_value
        results = next_value, target, target - q_before, q_before + alpha * (target - q_before)
        return results[WORKED_OUT.index(name)]

    def shown(term: str, exact: float, places: int) -> set[float]:
        """The term's value as the equation shows it, and as the caption does."""
        write = as_set if term in ("reward", "gamma", "alpha") else in_equation
        return {read(write(exact, places)), *as_quoted(term, exact)}

    terms = {"reward": backup.reward, "gamma": backup.discount, "alpha": backup.alpha}
    terms |= {"q_before": backup.before, "next_value": ahead}
    readings = (
        reading
        for places in (decimals, decimals + 1)  # The equation gains a decimal where that makes it add up.
        for reading in itertools.product(*(shown(term, exact, places) for term, exact in terms.items()))
    )
    return {0.0, *(worked(*reading) - worked(**terms) for reading in readings)}


def _as_update(panel: Panel, last: LastStep, backup: Backup) -> Update:
    """The backup in the form that names homework's mistakes.

    The other actions' values are given only where they can be read as they were before the update.
    """
    run, values, next_values, action = panel.live_run.active, [backup.before], [backup.next_value], 0
    if last.backups_made == 1 and run.settings.agent == "tabular" and run.table and not panel.script:
        here, there = run.values([backup.state, last.next_state]).tolist()
        here[backup.column] = backup.before
        there = here if last.next_state == backup.state else there
        if all(map(math.isfinite, here + there)):
            values, next_values, action = here, there, backup.column
    # Shared weights move a value by more or less than α times δ.
    alpha = (backup.after - backup.before) / backup.td_error if backup.td_error else backup.alpha
    gamma = panel.settings.gamma if backup.terminated else backup.discount
    ending = backup.terminated, last.truncated
    return Update(
        run.steps, backup.state, action, backup.reward, values, next_values, backup.after, *ending, alpha, gamma
    )
