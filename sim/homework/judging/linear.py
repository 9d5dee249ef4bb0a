"""Judges weights with a column for each action, Q(s, ·) = Wᵀx + b.

A right update moves the taken action's column by α δ x. So the amount of x that it gains stands where a table's entry
would gain α δ, and the same formulas judge it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.homework.judging.diagnosis import Diagnosis
from sim.homework.judging.fitting import ENOUGH
from sim.homework.judging.method import Method, declared_in
from sim.homework.judging.td_rules import judge_updates
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake
from sim.homework.recording.records import ArrayWrite, RecordedEpisode, RecordedStep

LARGEST = 1e9  # In weights that have diverged beyond this, a step's change is lost to rounding.
OBSERVATION = "<the observation>"
UNKNOWN = "It changes an array of weights, {}, in a way that cannot be checked, as with traces, tiles or a network."


class WeightsMove(NamedTuple):
    episode: RecordedEpisode
    step: RecordedStep
    write: ArrayWrite
    weights: Array  # These are the weights before the step, with a row for each action.
    change: Array


def judge_linear(name: str, episodes: Sequence[RecordedEpisode], rule: str | None) -> Method:
    moves = list(_moves(name, episodes))
    place = next(w.place for episode in episodes for step in episode.steps for w in step.array_writes if w.name == name)
    methods = [Method(name, place, Diagnosis(doubt=UNKNOWN.format(name)))]
    changed = [move for move in moves if move.change.any()]
    for source in [OBSERVATION, *changed[0].write.vectors] if len(changed) >= ENOUGH else ():
        for constant in ("", "first", "last"):  # The script may add a feature that is always 1.
            features = [_features(move, move.step.state, source, constant) for move in changed]
            if not all(x is not None and _is_along(move, x) for move, x in zip(changed, features, strict=True)):
                continue
            if wrong := _moves_every_column(changed):
                return Method(name, place, Diagnosis(wrong))
            if updates := _updates(moves, source, constant):
                found = judge_updates(updates, rule, declared_in(episodes), ends_are_zero=False)
                methods.append(Method(name, place, found, updates, is_linear=True))
    return max(methods, key=lambda method: (method.diagnosis.is_right, method.diagnosis.is_wrong))


def _moves(name: str, episodes: Sequence[RecordedEpisode]) -> Iterator[WeightsMove]:
    for episode in episodes:
        actions = getattr(getattr(episode.world.env, "action_space", None), "n", None)
        for step in episode.steps:
            writes = [write for write in step.array_writes if write.name == name]
            before, after = (writes[0].before, writes[0].after) if len(writes) == 1 else (None, None)
            if before is None or after is None or after.ndim != 2 or actions not in after.shape:
                continue
            if step.action in range(actions or 0) and np.abs(after).max() < LARGEST:
                moved = np.flatnonzero((after != before).any(axis=1))
                if after.shape[0] != actions or (after.shape[1] == actions and len(moved) > 1):
                    before, after = before.T, after.T
                yield WeightsMove(episode, step, writes[0], before, after - before)


def _features(move: WeightsMove, observation: object, source: str, constant: str) -> Array | None:
    x = move.write.vectors.get(source)
    if source == OBSERVATION and isinstance(observation, tuple):
        x = np.array([1.0] * (constant == "first") + list(observation) + [1.0] * (constant == "last"))
    elif constant:
        return None
    return x if x is not None and x.shape == move.weights.shape[1:] and x.any() else None


def _amount(move: WeightsMove, x: Array) -> float:
    return float(move.change[move.step.action] @ x / (x @ x))


def _is_along(move: WeightsMove, x: Array) -> bool:
    change = move.change[move.step.action]
    return bool(np.abs(change - _amount(move, x) * x).max() <= 1e-5 * np.abs(change).max() + _rounding(move))


def _rounding(move: WeightsMove) -> float:
    return 1e-7 * float(np.abs(move.weights).max())


def _moves_every_column(changed: list[WeightsMove]) -> Mistake | None:
    if not all(np.ptp(move.change, axis=0).max() <= _rounding(move) + 1e-15 for move in changed):
        return None
    step, write = changed[0].step, changed[0].write
    words = f"Step {step.number}, action {step.action}: only that action's weights in {write.name} should change"
    return Mistake(None, "all-actions", f"{words}, but every action's changed by the same amount.", write.place)


def _updates(moves: list[WeightsMove], source: str, constant: str) -> list[Update]:
    """There are none unless each step moves only the taken action's weights and bias, both by the same α δ."""
    updates = []
    for move, following in zip(moves, [*moves[1:], None], strict=True):
        episode, step, write, weights, change = move
        if following and (following.episode is not episode or following.step.number != step.number + 1):
            following = None
        x = _features(move, step.state, source, constant)
        next_x = _features(following or move, step.next_state, source, constant)
        is_known = next_x is not None and (following or source == OBSERVATION)
        if x is None or not (is_known or step.terminated):
            continue
        amount, bias = _amount(move, x), np.zeros(len(weights))
        for each in step.writes:
            if not each.table.has_rows and each.column == step.action and len(each.row) == len(bias):
                bias = np.array(list(each.row.values()))
                if not np.isclose(each.after - bias[step.action], amount, rtol=1e-4, atol=10 * _rounding(move)):
                    return []
        if np.delete(change, step.action, axis=0).any():
            return []
        values, ahead = weights @ x + bias, weights @ next_x + bias if is_known else np.zeros(1)
        is_last = step is episode.steps[-1] and episode.ends
        truncated = step.truncated and not episode.world.one_ending
        seen = step.action, step.reward, values.tolist(), ahead.tolist(), values[step.action] + amount
        update = Update(step.number, step.state, *seen, step.terminated, truncated, place=write.place)
        updates.append(
            update._replace(
                next_action=following and following.step.action,
                abandoned=is_last and not (step.terminated or truncated),
                episode=episode,
            )
        )
    return updates
