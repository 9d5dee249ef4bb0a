"""Judges the episodes themselves: those that take no step, and those that only test what was learned."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sim.homework.judging.behaviour import ARGMIN
from sim.homework.judging.diagnosis import Diagnosis
from sim.homework.judging.fitting import FEW
from sim.homework.judging.lines import only_place_of, places_of
from sim.homework.judging.wording import Mistake
from sim.homework.recording.records import RecordedEpisode, Start
from sim.homework.recording.tables import Row
from sim.homework.running.source import Sources

GREEDY, MOSTLY = 0.95, 0.6  # These are shares of a test's moves that take the best action.
FIXED_ACTION = r"step\(\d\)|^a(ction)? = \d$"
# Values within this fraction of the best count as ties, since a policy may come from values that had not quite settled.
TIE = 1e-3

Rows = Callable[[RecordedEpisode], Sequence[Row]]  # What one method's values were at each step of a test.


class MoveCounts(NamedTuple):
    """Counts the moves of a test for which some actions were better than others."""

    moves: int
    best: int
    worst: int
    stale: int  # These moves took the best action of the episode's first state.


def empty_episodes(starts: Iterable[Start]) -> Mistake | None:
    for start in starts:
        if start.played == start.last_played == 1 and start.episodes > FEW:
            words = f"Only the first of its {start.episodes:,} episodes took a step."
            return Mistake(None, "empty-episodes", f"{words} Is the flag that ends one never set back?", start.place)
    return None


def judge_tests(episodes: Sequence[RecordedEpisode], readers: Sequence[Rows], sources: Sources) -> Diagnosis:
    """A test may follow any of the script's tables, or be a baseline that follows none."""
    by_start: dict[Start, list[RecordedEpisode]] = {}
    for episode in episodes:
        by_start.setdefault(episode.start, []).append(episode)
    tests = {start: [_count_moves(group, rows) for rows in readers] for start, group in by_start.items()}
    odd = {start: each for start, each in tests.items() if all(tally.best < GREEDY * tally.moves for tally in each)}
    for start, tallies in odd.items() if readers else ():
        moves = next((tally.moves for tally in tallies if tally.worst == tally.moves >= FEW), 0)
        if moves and places_of(sources, ARGMIN):
            words = f"In its test, all {moves:,} moves took the action with the lowest value."
            place = only_place_of(sources, ARGMIN)
            return Diagnosis(Mistake(None, "argmin", f"{words} A greedy move takes the highest.", place))
        # Beside a greedy test, or with a fixed action in the source, this test is most likely a baseline.
        if len(odd) < len(tests) or places_of(sources, FIXED_ACTION):
            continue
        if moves := next((tally.moves for tally in tallies if tally.stale == tally.moves >= tally.best + FEW), 0):
            words = f"In its test, all {moves:,} moves took the best action of the episode's first state."
            question = "Does it move the state on, and read the table that it trained?"
            return Diagnosis(Mistake(None, "wrong-row", f"{words} {question}", start.place))
        if all(tally.best < MOSTLY * tally.moves for tally in tallies) and _is_a_fixed_policy(by_start[start]):
            return Diagnosis(doubt="Its test follows a fixed policy that is not the greedy one of what it learned.")
    return Diagnosis()


def _count_moves(episodes: Sequence[RecordedEpisode], read: Rows) -> MoveCounts:
    counts = [0, 0, 0, 0]
    for episode in episodes:
        rows = read(episode)
        for step, row in zip(episode.steps, rows, strict=False):
            if step.action in row and len(set(row.values())) > 1:
                stale = episode.begins and _is_best(rows[0], step.action)
                seen = True, _is_best(row, step.action), row[step.action] == min(row.values()), stale
                counts = [count + each for count, each in zip(counts, seen, strict=True)]
    return MoveCounts(*counts)


def _is_best(row: Row, action: object) -> bool:
    return action in row and row[action] >= (best := max(row.values())) - TIE * abs(best)


def _is_a_fixed_policy(episodes: Sequence[RecordedEpisode]) -> bool:
    moves = [(step.state, step.action) for episode in episodes for step in episode.steps]
    return len(set(moves)) == len(dict(moves)) < len(moves) - 4 * FEW
