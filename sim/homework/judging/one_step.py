"""Judges a table that learns after each step. The entry that changes names S and A, and the next to change names S′."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis, diagnose
from sim.homework.judging.entries import Entries
from sim.homework.judging.fitting import ENOUGH, FEW
from sim.homework.judging.method import Method, declared_in
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, bare_update, mistake, number, state_words, step_words
from sim.homework.recording.declared import Declared
from sim.homework.recording.records import WORLD, Episode, Step, Write
from sim.homework.recording.tables import Row, State, Table

WINDOW = 300  # Updates that are fitted from the start of a run. As many again are spread over the rest.


class Move(NamedTuple):
    """A step, the one write that followed it, and the write that followed the next step."""

    episode: Episode
    step: Step
    write: Write
    following: Write | None


class Reading(NamedTuple):
    """One way to understand a table's writes."""

    by_action: bool
    reward: str | None = None  # The script's variable that holds the reward, if not the world's own.
    played_only: bool = False  # Whether a state has only the actions that were seen to be taken there.


def judge_one_step(entries: Entries, rule: str | None, probed: bool = False) -> Method:
    moves, name = list(_moves(entries)), entries.table.name
    place = moves[0].write.place if moves else None
    if reason := _other_method(entries, moves):
        return Method(name, place, Diagnosis(doubt=reason))
    if entries.table.has_one_row_many_times():
        words = f"Every row of {name} is one and the same list, so all states share their values. Make a row for each."
        return Method(name, place, Diagnosis(Mistake(None, "shared-rows", words, place)))
    by_action = entries.table.has_rows and _is_function((m.step.action, m.write.column) for m in moves)
    if wrong := _misplaced(entries, moves, by_action):
        return Method(name, place, Diagnosis(wrong))
    ahead = _holder_of_next_state(moves)
    methods = list[Method]()
    for reading in _readings(entries, moves, by_action):
        if reading.played_only and not any(map(_may_leave_out_actions, methods)):
            continue
        updates = [update._replace(probed=probed) for update in _updates(entries, moves, reading, ahead)]
        declared = declared_in(entries.episodes)._replace(reward_is_known=_reward_is_known(moves))
        found = _rounded(moves, updates) or judge_updates(updates, rule, declared, ends_are_zero=probed)
        if found.is_right:
            found = _judge_last_steps(entries, moves, found, reading)
        table = entries.table if reading.by_action and ahead == WORLD else None
        method = Method(name, place, found, updates if reading.by_action else (), table)
        if found.is_right:
            return method
        # A reading that is only a guess may clear a script, but never accuse it.
        if not reading.played_only and (not methods or reading.by_action == bool(methods[0].choices)):
            methods.append(method)
    return max(methods, key=lambda each: (bool(each.diagnosis.rule and each.diagnosis.doubt), each.diagnosis.is_wrong))


def _may_leave_out_actions(method: Method) -> bool:
    found = method.diagnosis
    return found.doubt not in (None, TOO_FEW) or (found.mistake is not None and found.mistake.fault == "redrawn-action")


def judge_updates(updates: Sequence[Update], rule: str | None, declared: Declared, ends_are_zero: bool) -> Diagnosis:
    """A sample of the whole run. If that fits nothing, the script may have begun again with other settings."""
    telling = [each for each in updates if each.change or each.reward or any(each.next_values) or each.before]
    found = diagnose(_sample(telling), rule, declared, ends_are_zero)
    if found.doubt and not found.rule and len(telling) > 2 * WINDOW:
        first, last = (diagnose(part, rule, declared, ends_are_zero) for part in (telling[:WINDOW], telling[-WINDOW:]))
        faded = all(abs(update.change) < 100 * update.rounding for update in telling[-WINDOW:])
        found = first if not first.is_right or faded or last.is_right else last
    # While nothing lies ahead but zeros, every γ and every rule gives the same update.
    if sum(bool(each.change and max(each.next_values)) for each in telling if not each.ended) < ENOUGH:
        return (
            found if found.mistake and found.mistake.fault in ("sign", "argmax-as-value") else Diagnosis(doubt=TOO_FEW)
        )
    return found


def _sample(updates: list[Update]) -> list[Update]:
    def spread(some: list[Update], count: int) -> list[Update]:
        return some[:count] + some[count :: len(some) // count + 1]

    ongoing, endings = ([update for update in updates if update.ended == ended] for ended in (False, True))
    return sorted(spread(ongoing, WINDOW) + spread(endings, WINDOW // 3), key=lambda update: update.step)


def _moves(entries: Entries) -> Iterator[Move]:
    for episode in entries.episodes:
        writes = [_the_update(step, entries.writes.get(step, [])) for step in episode.steps]
        for step, write, following in zip(episode.steps, writes, [*writes[1:], None], strict=True):
            if write:
                yield Move(episode, step, write, following)


def _the_update(step: Step, writes: list[Write]) -> Write | None:
    """Clearing a terminal row is one right way not to look past the end."""
    if step.terminated and len(writes) > 1:
        writes = [write for write in writes if write.after] or writes[-1:]
    return writes[0] if len(writes) == 1 else None


def _other_method(entries: Entries, moves: list[Move]) -> str | None:
    within = [writes for episode, step, writes in entries.steps() if step is not episode.steps[-1]]
    if any(len(writes) > 1 for writes in within):
        return "One step changes several values, as with traces, planning, replay or features. Those cannot be checked."
    if not all(within):
        return "A table learns from only some steps, as in n-step methods or Double Q. Those cannot be checked."
    return None if moves else TOO_FEW


def _is_function(pairs: Iterator[tuple[Any, Any]]) -> bool:
    """Whether the first of each pair, where it is known, decides the second."""
    seen: dict[Any, Any] = {}
    return all(seen.setdefault(first, second) == second for first, second in pairs if first is not None)


def _readings(entries: Entries, moves: list[Move], by_action: bool) -> Iterator[Reading]:
    is_own = moves[0].episode.world.env is None  # Then the action may have been taken for another of the arguments.
    rewards = [*dict.fromkeys(name for move in moves for name in move.write.rewards)][::-1][:3]
    if by_action or (is_own and entries.table.has_rows):
        yield from (Reading(True, reward, only) for only in (False, True) for reward in (*rewards, None))
    if not by_action or moves[0].step.action is None:
        yield from (Reading(False, reward) for reward in (*rewards, None))


def _reward_is_known(moves: list[Move]) -> bool:
    return not any(move.write.rewards or (move.episode.world.env is None and not move.step.given) for move in moves)


def _holder_of_next_state(moves: list[Move]) -> str | None:
    """The variable that has always named the row of the next write. It names S′ at an episode's last step too."""
    pairs = [(move.write.ahead, move.following.state) for move in moves if move.following and move.write.ahead]
    names = dict.fromkeys(name for ahead, _ in pairs[:1] + pairs[-1:] for name in ahead)
    holds = (name for name in names if all(ahead.get(name, [None])[0] == state for ahead, state in pairs))
    return next(holds, None) if pairs else WORLD if all(WORLD in move.write.ahead for move in moves) else None


def _updates(entries: Entries, moves: list[Move], reading: Reading, holder: str | None) -> Iterator[Update]:
    played: dict[State, set[Hashable]] = defaultdict(set)
    for move in moves:
        played[move.write.state].add(move.write.column)

    def values(state: State, row: Row) -> Row:
        return entries.filled(row, played.get(state) if reading.played_only else None)

    ending_of = _endings(moves, holder, played)
    epsilon = next((each for each in declared_in(entries.episodes).epsilons.values() if 0 < each < 1), None)
    for move in moves:
        episode, step, write, following = move
        state, column, row = write.state, write.column, values(write.state, write.row)
        next_state, next_row = write.ahead.get(holder or "", (None, None))
        if following and (next_state != following.state or not reading.by_action):
            next_state, next_row = following.state, following.row
            if next_state == state:
                next_row = next_row | {column: entries.before(write)}
        next_row = None if next_state is None or next_row is None else values(next_state, next_row)
        next_column = following and following.column
        if not reading.by_action:
            state, row = (*state, column), {column: entries.before(write)}
            next_row = following and next_row and {next_column: next_row.get(next_column, entries.default)}  # type: ignore[assignment]
        ending = ending_of(move)
        if column not in row or not (next_row or ending == "terminated"):
            continue
        action, names = list(row).index(column), episode.world.action_names
        yield Update(
            step.number,
            step.state if holder == WORLD and step.state is not None else state[0] if len(state) == 1 else state,
            action,
            write.rewards.get(reading.reward or "", step.reward),
            list(row.values()),
            list(next_row.values()) if next_row else [0.0],
            write.after,
            ending == "terminated",
            ending == "truncated",
            alpha=step.given.alpha if step.given else None,
            gamma=step.given.gamma if step.given else None,
            epsilon=step.given.epsilon if step.given else epsilon,
            next_action=list(next_row).index(next_column) if next_row and next_column in next_row else None,
            action_name=names[action] if len(names) == len(row) else str(column if reading.by_action else step.action),
            abandoned=ending == "abandoned",
            place=write.place,
            episode=episode,
        )


def _endings(moves: list[Move], holder: str | None, played: dict[State, Any]) -> Callable[[Move], str | None]:
    """A world of the script's own may call a time limit an ending, or say nothing. A state that episodes end in, and
    that no move is ever made from, is terminal.
    """
    landings = Counter(m.write.ahead.get(holder or "", [None])[0] for m in moves if m.step is m.episode.steps[-1])

    def ending_of(move: Move) -> str | None:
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


def _rounded(moves: list[Move], updates: list[Update]) -> Diagnosis | None:
    rounded = {move.step.number: move.write.rounded_from for move in moves if move.write.rounded_from is not None}
    for update in updates if len(rounded) >= FEW else ():
        if update.step in rounded:
            sentence = "The table holds whole numbers, so updates are rounded away."
            return Diagnosis(mistake(update, rounded[update.step], "integer-table", sentence))
    return None


def _judge_last_steps(entries: Entries, moves: list[Move], found: Diagnosis, reading: Reading) -> Diagnosis:
    """The updates that it makes are right. It may still leave out those at an ending, or trust one outcome."""
    endings = [(step, writes) for _, step, writes in entries.steps() if step.terminated]
    skipped = [step for step, writes in endings if not writes]
    usual = {step.reward for _, step, _ in entries.steps() if not step.terminated}
    prize = next((step for step in skipped if step.reward not in usual), None)
    if prize and len(skipped) == len(endings):
        words = f"Step {prize.number}: the episode ends with a reward of {number(prize.reward)}, but no value changes."
        sentence = "It never learns from the last step of an episode."
        return found._replace(mistake=Mistake(None, "unknown", f"{words} {sentence}", moves[0].write.place))
    if skipped and moves[0].episode.world.knows_endings:
        return found._replace(doubt="It does not learn from the last step of an episode, which may do no harm here.")
    if any(move.step.terminated and move.following and move.episode.world.env for move in moves):
        return found._replace(doubt="It goes on stepping, and learning, after an episode has ended.")
    is_certain = _is_function(((m.step.state, m.step.action), m.step.next_state) for m in moves if m.step.state)
    if any("outright" in note for note in found.notes) and not is_certain:
        return found._replace(doubt="At an ending it sets the value outright, though the move has other outcomes too.")
    if reading.reward and (total := _running_total(moves, reading.reward)):
        update = bare_update(total.step, total.episode.world)
        words = (
            f"the reward is {number(update.reward)}, but it learns from {reading.reward}, the episode's total so far."
        )
        return found._replace(mistake=Mistake(update, "unknown", f"{step_words(update)}: {words}", total.write.place))
    if reading.reward and any(m.write.rewards.get(reading.reward, m.step.reward) != m.step.reward for m in moves):
        return found._replace(notes=(*found.notes, f"It learns from a reward of its own, {reading.reward}."))
    return found


def _running_total(moves: list[Move], name: str) -> Move | None:
    """The first move at which this variable is not the reward, if it is always the sum of the rewards so far."""
    pairs = [(move, after) for move, after in pairwise(moves) if move.following]
    added = (after.write.rewards.get(name, math.nan) - move.write.rewards.get(name, 0) for move, after in pairs)
    if not all(math.isclose(more, after.step.reward) for more, (_, after) in zip(added, pairs, strict=True)):
        return None
    return next((after for _, after in pairs if after.write.rewards[name] != after.step.reward), None)


def _misplaced(entries: Entries, moves: list[Move], by_action: bool) -> Mistake | None:
    """The mistake of a learner that updates one value for each step, but not that step's own."""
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


def _carried_over(table: Table, moves: list[Move]) -> Move | None:
    """A move that begins an episode, if every one updates the state in which the episode before it ended."""
    pairs = [(last, move) for last, move in pairwise(moves) if move.episode.number == last.episode.number + 1]
    if not all(move.write.state == table.state_of(last.step.next_state) for last, move in pairs):
        return None
    wrong = [move for last, move in pairs if move.step.state != last.step.next_state]
    return wrong[0] if len(wrong) >= FEW else None


def _elsewhere(move: Move, fault: str, sentence: str) -> Mistake:
    update, write = bare_update(move.step, move.episode.world), move.write
    words = f"Q should change there, but changed in state {state_words(write.state)}, for action {write.column}."
    return Mistake(update, fault, f"{step_words(update)}: {words} {sentence}", write.place)
