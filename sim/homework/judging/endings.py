"""Judges what a learner does at the end of an episode, once its other updates are known to be right."""

from collections.abc import Sequence

from sim.homework.judging.diagnosis import Diagnosis
from sim.homework.judging.entries import Entries
from sim.homework.judging.fitting import Fit, first_wrong
from sim.homework.judging.formulas import NO_LOOKAHEAD, PAST_THE_END, TIME_LIMIT
from sim.homework.judging.table_moves import TableMove, is_function
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, number

SKIPS_LAST_STEP = "It never learns from the last step of an episode."
SETS_OUTRIGHT = "At an ending it sets the value outright, with no step size."
OWN_ENDINGS = "At the end of an episode it does something of its own, such as changing the reward."


def judge_last_updates(fit: Fit, updates: list[Update], found: Diagnosis, ends_are_zero: bool) -> Diagnosis:
    """Adds to `found` what the updates at endings show. With `ends_are_zero`, looking past the end is harmless."""
    masked = fit.using(lookahead=NO_LOOKAHEAD)
    abandoned = (update for update in updates if update.abandoned and update.change)
    odd = [update for update in abandoned if not (masked.explains(update) or fit.explains(update))]
    if odd and not _are_set_outright(odd):
        return found._replace(doubt=OWN_ENDINGS)
    found = _judge_terminated(fit, [update for update in updates if update.terminated], found, ends_are_zero)
    # A learner may skip a truncated step: that loses a little experience, and biases nothing.
    truncated = [update for update in updates if update.truncated and not update.terminated and update.change]
    if not found.is_right or all(map(fit.explains, truncated)):
        return found
    if all(map(masked.explains, truncated)):
        return found._replace(mistake=first_wrong(fit, truncated, "time-limit", TIME_LIMIT))
    return found._replace(doubt=OWN_ENDINGS)


def _judge_terminated(fit: Fit, terminated: list[Update], found: Diagnosis, ends_are_zero: bool) -> Diagnosis:
    if all(map(fit.using(lookahead=NO_LOOKAHEAD).explains, terminated)):
        return found
    if all(map(fit.explains, terminated)):
        if ends_are_zero:
            return found._replace(notes=(f"{PAST_THE_END} That does no harm here, since terminal rows stay at 0.",))
        return found._replace(mistake=first_wrong(fit, terminated, "terminal", PAST_THE_END))
    if not any(update.change for update in terminated):
        return found._replace(mistake=first_wrong(fit, terminated, "unknown", SKIPS_LAST_STEP))
    if _are_set_outright(terminated):
        return found._replace(notes=(SETS_OUTRIGHT,))
    return found._replace(doubt=OWN_ENDINGS)


def _are_set_outright(endings: Sequence[Update]) -> bool:
    """Whether each ending sets the value to the reward, or to 0 in a world where every step costs. That is sound only
    if those moves have no other outcome.
    """
    return all(update.after == update.reward for update in endings) or all(
        update.after == 0 > update.reward == endings[0].reward for update in endings
    )


def judge_last_steps(entries: Entries, moves: list[TableMove], found: Diagnosis) -> Diagnosis:
    """Adds to `found` what the updates cannot show: that an ending had no update, or that the episode went on."""
    endings = [(step, writes) for _, step, writes in entries.steps() if step.terminated]
    skipped = [step for step, writes in endings if not writes]
    usual = {step.reward for _, step, _ in entries.steps() if not step.terminated}
    unlearned = next((step for step in skipped if step.reward not in usual), None)
    if unlearned and len(skipped) == len(endings):
        reward = number(unlearned.reward)
        words = f"Step {unlearned.number}: the episode ends with a reward of {reward}, but no value changes."
        return found._replace(mistake=Mistake(None, "unknown", f"{words} {SKIPS_LAST_STEP}", moves[0].write.place))
    if skipped and moves[0].episode.world.knows_endings:
        return found._replace(doubt="It does not learn from the last step of an episode, which may do no harm here.")
    if any(move.step.terminated and move.following and move.episode.world.env for move in moves):
        return found._replace(doubt="It goes on stepping, and learning, after an episode has ended.")
    is_certain = is_function(((m.step.state, m.step.action), m.step.next_state) for m in moves if m.step.state)
    if SETS_OUTRIGHT in found.notes and not is_certain:
        return found._replace(doubt="At an ending it sets the value outright, though the move has other outcomes too.")
    return found
