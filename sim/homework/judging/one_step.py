"""Judges a table that learns after each step, under each interpretation of its writes."""

import math
from itertools import pairwise

from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis
from sim.homework.judging.endings import judge_last_steps
from sim.homework.judging.entries import Entries
from sim.homework.judging.fitting import FEW
from sim.homework.judging.formulas import WHOLE_NUMBERS
from sim.homework.judging.method import Method, declared_in
from sim.homework.judging.misplaced import misplaced
from sim.homework.judging.table_moves import (
    TableMove,
    holder_of_next_state,
    interpretations,
    is_function,
    table_moves,
    updates_of,
)
from sim.homework.judging.td_rules import judge_updates
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, bare_update, mistake, number, step_words
from sim.homework.recording.records import WORLD


def judge_one_step(entries: Entries, rule: str | None, probed: bool = False) -> Method:
    """`rule` is the one that was asked for, if any. `probed` says that the table held test values."""
    moves, name = list(table_moves(entries)), entries.table.name
    place = moves[0].write.place if moves else None
    if reason := _other_method(entries, moves):
        return Method(name, place, Diagnosis(doubt=reason))
    if entries.table.has_one_row_many_times():
        words = f"Every row of {name} is one and the same list, so all states share their values. Make a row for each."
        return Method(name, place, Diagnosis(Mistake(None, "shared-rows", words, place)))
    by_action = entries.table.has_rows and is_function((m.step.action, m.write.column) for m in moves)
    if wrong := misplaced(entries, moves, by_action):
        return Method(name, place, Diagnosis(wrong))
    ahead = holder_of_next_state(moves)
    declared = declared_in(entries.episodes)._replace(reward_is_known=_reward_is_known(moves))
    methods = list[Method]()
    for interpretation in interpretations(entries, moves, by_action):
        if interpretation.played_only and not any(map(_may_leave_out_actions, methods)):
            continue
        updates = list(updates_of(entries, moves, interpretation, ahead, probed))
        found = _rounded(moves, updates) or judge_updates(updates, rule, declared, ends_are_zero=probed)
        if found.is_right:
            found = judge_last_steps(entries, moves, found)
        if found.is_right and interpretation.reward:
            found = _judge_own_reward(moves, found, interpretation.reward)
        table = entries.table if interpretation.by_action and ahead == WORLD else None
        method = Method(name, place, found, updates if interpretation.by_action else (), table)
        if found.is_right:
            return method
        # An interpretation that is only a guess may clear a script, but never count against it.
        if not interpretation.played_only and (not methods or interpretation.by_action == bool(methods[0].choices)):
            methods.append(method)
    return max(methods, key=lambda each: (bool(each.diagnosis.rule and each.diagnosis.doubt), each.diagnosis.is_wrong))


def _may_leave_out_actions(method: Method) -> bool:
    found = method.diagnosis
    return found.doubt not in (None, TOO_FEW) or found.fault == "redrawn-action"


def _other_method(entries: Entries, moves: list[TableMove]) -> str | None:
    within = [writes for episode, step, writes in entries.steps() if step is not episode.steps[-1]]
    if any(len(writes) > 1 for writes in within):
        return "One step changes several values, as with traces, planning, replay or features. Those cannot be checked."
    if not all(within):
        return "A table learns from only some steps, as in n-step methods or Double Q. Those cannot be checked."
    return None if moves else TOO_FEW


def _reward_is_known(moves: list[TableMove]) -> bool:
    return not any(move.write.rewards or (move.episode.world.env is None and not move.step.given) for move in moves)


def _rounded(moves: list[TableMove], updates: list[Update]) -> Diagnosis | None:
    rounded = {move.step.number: move.write.rounded_from for move in moves if move.write.rounded_from is not None}
    for update in updates if len(rounded) >= FEW else ():
        if update.step in rounded:
            return Diagnosis(mistake(update, rounded[update.step], "integer-table", WHOLE_NUMBERS))
    return None


def _judge_own_reward(moves: list[TableMove], found: Diagnosis, name: str) -> Diagnosis:
    """For a learner whose updates are right for the reward in this variable of its own."""
    if total := _running_total(moves, name):
        update = bare_update(total.step, total.episode.world)
        words = f"the reward is {number(update.reward)}, but it learns from {name}, the episode's total so far."
        return found._replace(mistake=Mistake(update, "unknown", f"{step_words(update)}: {words}", total.write.place))
    if any(move.write.rewards.get(name, move.step.reward) != move.step.reward for move in moves):
        return found._replace(notes=(*found.notes, f"It learns from a reward of its own, {name}."))
    return found


def _running_total(moves: list[TableMove], name: str) -> TableMove | None:
    """The first move at which this variable is not the reward, if it is always the sum of the rewards so far."""
    pairs = [(move, after) for move, after in pairwise(moves) if move.following]
    added = (after.write.rewards.get(name, math.nan) - move.write.rewards.get(name, 0) for move, after in pairs)
    if not all(math.isclose(more, after.step.reward) for more, (_, after) in zip(added, pairs, strict=True)):
        return None
    return next((after for _, after in pairs if after.write.rewards[name] != after.step.reward), None)
