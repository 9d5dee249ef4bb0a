"""Reads a table's writes as updates. The entry that changes names S and A, and the next to change names S′."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from sim.homework.judging.entries import Entries
from sim.homework.judging.fitting import FEW
from sim.homework.judging.method import declared_in
from sim.homework.judging.update import Update
from sim.homework.recording.records import WORLD, RecordedEpisode, RecordedStep, Write
from sim.homework.recording.tables import Row, State


class TableMove(NamedTuple):
    """A step, the one write that followed it, and the write that followed the next step."""

    episode: RecordedEpisode
    step: RecordedStep
    write: Write
    following: Write | None


class Interpretation(NamedTuple):
    """One way to understand a table's writes."""

    by_action: bool
    reward: str | None = None  # The script's variable that holds the reward, if not the world's own.
    played_only: bool = False  # Whether a state has only the actions that were seen to be taken there.


def table_moves(entries: Entries) -> Iterator[TableMove]:
    for episode in entries.episodes:
        writes = [_the_update(step, entries.writes.get(step, [])) for step in episode.steps]
        for step, write, following in zip(episode.steps, writes, [*writes[1:], None], strict=True):
            if write:
                yield TableMove(episode, step, write, following)


def _the_update(step: RecordedStep, writes: list[Write]) -> Write | None:
    """The one write that is the step's update. Zeros written at an ending are not, since clearing a terminal row is a
    right way not to look past the end.
    """
    if step.terminated and len(writes) > 1:
        writes = [write for write in writes if write.after] or writes[-1:]
    return writes[0] if len(writes) == 1 else None


def is_function(pairs: Iterator[tuple[Any, Any]]) -> bool:
    """Whether the first of each pair, where it is known, decides the second."""
    seen: dict[Any, Any] = {}
    return all(seen.setdefault(first, second) == second for first, second in pairs if first is not None)


def interpretations(entries: Entries, moves: list[TableMove], by_action: bool) -> Iterator[Interpretation]:
    # In a script's own world, the recorder may have taken the wrong argument of `step` for the action.
    is_own = moves[0].episode.world.env is None
    rewards = [*dict.fromkeys(name for move in moves for name in move.write.rewards)][::-1][:3]
    if by_action or (is_own and entries.table.has_rows):
        yield from (Interpretation(True, reward, only) for only in (False, True) for reward in (*rewards, None))
    if not by_action or moves[0].step.action is None:
        yield from (Interpretation(False, reward) for reward in (*rewards, None))


def holder_of_next_state(moves: list[TableMove]) -> str | None:
    """The variable that has always named the row of the next write. It names S′ at an episode's last step too."""
    pairs = [(move.write.ahead, move.following.state) for move in moves if move.following and move.write.ahead]
    names = dict.fromkeys(name for ahead, _ in pairs[:1] + pairs[-1:] for name in ahead)
    holds = (name for name in names if all(ahead.get(name, [None])[0] == state for ahead, state in pairs))
    return next(holds, None) if pairs else WORLD if all(WORLD in move.write.ahead for move in moves) else None


def updates_of(
    entries: Entries, moves: list[TableMove], interpretation: Interpretation, holder: str | None, probed: bool
) -> Iterator[Update]:
    played: dict[State, set[Hashable]] = defaultdict(set)
    for move in moves:
        played[move.write.state].add(move.write.column)

    def values(state: State, row: Row) -> Row:
        return entries.filled(row, played.get(state) if interpretation.played_only else None)

    ending_of = _endings(moves, holder, played)
    epsilon = next((each for each in declared_in(entries.episodes).epsilons.values() if 0 < each < 1), None)
    for move in moves:
        episode, step, write, following = move
        state, column, row = write.state, write.column, values(write.state, write.row)
        next_state, next_row = write.ahead.get(holder or "", (None, None))
        if following and (next_state != following.state or not interpretation.by_action):
            next_state, next_row = following.state, following.row
            if next_state == state:
                next_row = next_row | {column: entries.before(write)}
        next_row = None if next_state is None or next_row is None else values(next_state, next_row)
        next_column = following and following.column
        if not interpretation.by_action:
            state, row = (*state, column), {column: entries.before(write)}
            next_row = following and next_row and {next_column: next_row.get(next_column, entries.default)}  # type: ignore[assignment]
        ending = ending_of(move)
        if column not in row or not (next_row or ending == "terminated"):
            continue
        action, names = list(row).index(column), episode.world.action_names
        own_name = column if interpretation.by_action else step.action
        yield Update(
            step.number,
            step.state if holder == WORLD and step.state is not None else state[0] if len(state) == 1 else state,
            action,
            write.rewards.get(interpretation.reward or "", step.reward),
            list(row.values()),
            list(next_row.values()) if next_row else [0.0],
            write.after,
            ending == "terminated",
            ending == "truncated",
            alpha=step.given.alpha if step.given else None,
            gamma=step.given.gamma if step.given else None,
            epsilon=step.given.epsilon if step.given else epsilon,
            next_action=list(next_row).index(next_column) if next_row and next_column in next_row else None,
            action_name=names[action] if len(names) == len(row) else str(own_name),
            probed=probed,
            abandoned=ending == "abandoned",
            place=write.place,
            episode=episode,
        )


def _endings(moves: list[TableMove], holder: str | None, played: dict[State, Any]) -> Callable[[TableMove], str | None]:
    """Gives a function that says how a move ended its episode, if it did. A script's own world may call a time limit an
    ending, or say nothing. There, a state is terminal if episodes end in it and no move is made from it.
    """
    landings = Counter(m.write.ahead.get(holder or "", [None])[0] for m in moves if m.step is m.episode.steps[-1])

    def ending_of(move: TableMove) -> str | None:
        episode, step, write, _ = move
        world, landed = episode.world, write.ahead.get(holder or "", [None])[0]
        is_terminal = landed is not None and landed not in played
        if step.terminated:
            return "terminated" if world.knows_endings or is_terminal else "abandoned"
        if step.truncated:
            return "abandoned" if world.one_ending else "truncated"
        if step is episode.steps[-1] and episode.ends:
            return "terminated" if is_terminal and landings[landed] >= FEW and not world.knows_endings else "abandoned"
        return None

    return ending_of
