"""Finds a learner that updates one value for each step, but in the wrong state or for the wrong action."""

from itertools import pairwise

from sim.homework.judging.entries import Entries
from sim.homework.judging.fitting import ENOUGH, FEW
from sim.homework.judging.table_moves import TableMove
from sim.homework.judging.wording import Mistake, bare_update, state_words, step_words
from sim.homework.recording.tables import RecordedTable


def misplaced(entries: Entries, moves: list[TableMove], by_action: bool) -> Mistake | None:
    table, within = entries.table, [(move, move.following) for move in moves if move.following]
    moved = [move for move, _ in within if move.step.state not in (None, move.step.next_state)]
    if len(moved) < 2 * ENOUGH or not table.has_rows:
        return None
    if by_action and all(following.state == move.write.state for move, following in within):
        wrong = next((move for move in moves if move.step.state not in (None, move.episode.first_state)), moved[0])
        return _elsewhere(wrong, "stale-state", "The state is never moved on to the next state.")
    if by_action and all(move.write.state == table.state_of(move.step.next_state) for move in moves):
        return _elsewhere(moved[0], "unknown", "The state is moved on before the update, and not after it.")
    if by_action and (carried := _carried_over(table, moves)):
        return _elsewhere(carried, "stale-state", "The state is kept from the last episode, and not taken from reset.")
    taken_next = [(move, after.step.action) for move, after in pairwise(moves) if move.following]
    differing = [move for move, action in taken_next if action != move.step.action]
    if len(differing) >= ENOUGH and all(move.write.column == action for move, action in taken_next):
        return _elsewhere(differing[0], "unknown", "The action is moved on before the update, and not after it.")
    return None


def _carried_over(table: RecordedTable, moves: list[TableMove]) -> TableMove | None:
    """A move that begins an episode, if every one updates the state in which the episode before it ended."""
    pairs = [(last, move) for last, move in pairwise(moves) if move.episode.number == last.episode.number + 1]
    if not all(move.write.state == table.state_of(last.step.next_state) for last, move in pairs):
        return None
    wrong = [move for last, move in pairs if move.step.state != last.step.next_state]
    return wrong[0] if len(wrong) >= FEW else None


def _elsewhere(move: TableMove, fault: str, sentence: str) -> Mistake:
    update, write = bare_update(move.step, move.episode.world), move.write
    words = f"Q should change there, but changed in state {state_words(write.state)}, for action {write.column}."
    return Mistake(update, fault, f"{step_words(update)}: {words} {sentence}", write.place)
