"""What each of the known mistakes would give for one update, so that a wrong number can be explained."""

from collections.abc import Iterator, Sequence

from sim.homework.judging import formulas
from sim.homework.judging.update import Update

WORKED_OUT = ("next_value", "target", "td_error", "q_after")


def wrong_answers(name: str, update: Update, next_value: float, at_end: Sequence[float]) -> Iterator[tuple[float, str]]:
    """Each wrong value of one of `WORKED_OUT`, with its reason, the likeliest first.

    `next_value` is what the right update looked ahead to. `at_end` holds what an ending might be thought to be worth.
    """
    alpha, gamma, before = update.alpha or 0.0, update.gamma or 0.0, update.before
    right = 0.0 if update.terminated else next_value

    def worked(
        ahead: float = right, gamma: float = gamma, alpha: float = alpha, form: formulas.Form = formulas.TD_ERROR
    ) -> float:
        target = update.reward + gamma * ahead
        error = form.error(target, before)
        return dict(zip(WORKED_OUT, (ahead, target, error, before + alpha * error), strict=True))[name]

    yield from ((worked(form=form), form.sentence) for form in formulas.WRONG_FORMS)
    yield worked(alpha=1), formulas.NO_ALPHA
    if update.terminated:
        yield from ((worked(value), formulas.PAST_THE_END) for value in at_end)
        return
    yield worked(gamma=1), formulas.NO_DISCOUNT
    yield worked(0.0), formulas.TIME_LIMIT if update.truncated else formulas.NEVER_LOOKS_AHEAD
    yield worked(gamma=alpha, alpha=gamma), formulas.SWAPPED_RATES
    yield worked(max(update.next_values)), "It looks ahead to the best action, which this rule does not."
    for lookahead in formulas.WRONG_LOOKAHEADS:
        if lookahead.rule == formulas.Q_LEARNING.rule:  # SARSA's mistakes concern an action that is not yet taken.
            yield from ((worked(value), lookahead.sentence) for value, _ in lookahead.spans(update))
