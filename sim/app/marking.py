"""Says whether an answer is right and, if a number is wrong, which mistake would give it."""

import math

from sim.app.panel import Panel
from sim.app.questions import Answer
from sim.homework.judging.update import Update
from sim.homework.judging.wrong_answers import WORKED_OUT, wrong_answers
from sim.numerals import decimals_for, fixed
from sim.run.last_step import Backup, LastStep


def as_solution(value: float) -> str:
    text = fixed(value, decimals_for(value))
    return text.rstrip("0").rstrip(".") if "." in text else text


def mark_choice(given: str, choices: tuple[str, ...], right: int) -> Answer:
    solution = choices[right - 1].rstrip(".")
    if int(given) == right:
        return Answer(right, True, f"Right: {solution}.")
    return Answer(int(given), False, f"Not “{choices[int(given) - 1]}”. The answer is “{solution}”.")


def mark_number(given: str, name: str, value: float, panel: Panel) -> Answer:
    """`name` is the number's name in captions, and `value` is what it should be."""
    number, last = float(given), panel.live_run.active.last
    # An answer may be rounded to two decimals, or to within a hundredth of its size.
    rounding = min(0.5 * 10.0 ** -len(given.partition(".")[2]), max(0.005, 0.01 * abs(value))) + 1e-9
    slack, wrong = rounding, []
    if name in WORKED_OUT and last and (backup := last.backup):
        # The student works from up to three numbers that the screen has rounded.
        ahead = 0 if backup.terminated else backup.next_value
        slack += 1.5 * 10.0 ** -decimals_for(backup.before, backup.after, backup.target, ahead)
        update = _as_update(panel, last, backup)
        at_end = max(update.next_values), last.reward, panel.settings.initial_q  # An exit's cell shows its reward.
        wrong = [*wrong_answers(name, update, backup.next_value, at_end)]
    miss = abs(number - value)
    reason = next((why for each, why in wrong if abs(number - each) <= slack and abs(number - each) < miss - 1e-6), "")
    if miss <= rounding or (miss <= slack and not reason):
        return Answer(number, True, f"Right: {as_solution(value)}.")
    if not reason and miss <= min(0.5 * 10.0 ** -len(given.partition(".")[2]), 0.2 * abs(value)):
        reason = "It is rounded too far."
    words = f"Not {given.replace('-', '−')}.", reason, f"The answer is {as_solution(value)}."
    return Answer(number, False, " ".join(filter(None, words)))


def _as_update(panel: Panel, last: LastStep, backup: Backup) -> Update:
    """The other actions' values are given only where they can be read as they were before the update."""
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
