"""Turns a list of transitions between named states into a table."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sim.worlds.transitions import OUTCOME, TransitionTable


class TransitionRow(NamedTuple):
    state: str
    action: str
    next: str
    chance: float
    reward: float
    noise: float = 0.0
    done: bool | None = None  # Whether it ends the episode, if the table says.


class NamedTable(NamedTuple):
    states: tuple[str, ...]  # Those with transitions, in the order given, and then the others.
    actions: tuple[str, ...]
    table: TransitionTable


def acting_states(transitions: Iterable[TransitionRow]) -> list[str]:
    """The states in which something can happen. Any other has no transitions, or only loops for nothing."""
    eventful = (each for each in transitions if each.chance and (each.next != each.state or each.reward or each.noise))
    return list(dict.fromkeys(each.state for each in eventful))


def tabulate(transitions: Sequence[TransitionRow], starts: Sequence[str]) -> NamedTable:
    """The chances of each state and action must sum to about 1. Those of a repeated outcome are added up."""
    # Saved runs hold values by these numbers, so a state keeps its place even if it turns out to be terminal.
    states = _numbered([each.state for each in transitions] + [each.next for each in transitions])
    actions = _numbered([each.action for each in transitions])
    acting = set(acting_states(transitions))
    live_names = (acting - _entered_only_when_done(transitions)) | set(starts)
    by_pair: dict[tuple[int, int], dict[tuple[float, int, bool, float], float]] = {}
    for each in transitions:
        if each.chance and each.state in live_names:
            chances = by_pair.setdefault((states[each.state], actions[each.action]), {})
            outcome = each.reward, states[each.next], bool(each.done) or each.next not in acting, each.noise
            chances[outcome] = chances.get(outcome, 0.0) + each.chance

    legal = np.zeros((len(states), len(actions)), bool)
    legal[tuple(np.transpose(list(by_pair)))] = True
    live = np.any(legal, axis=1)
    legal[~live] = True

    outcomes = np.zeros((*legal.shape, max(map(len, by_pair.values()))), OUTCOME)
    outcomes["next_state"], outcomes["move"] = np.arange(len(states))[:, None, None], np.arange(len(actions))[:, None]
    outcomes["chance"][..., 0], outcomes["terminated"] = 1, True
    outcomes["reward"][~legal, 0] = -np.inf
    noise = np.zeros(outcomes.shape)
    for (state, action), chances in by_pair.items():
        total = math.fsum(chances.values())
        for branch, ((reward, to, terminated, spread), chance) in enumerate(chances.items()):
            outcomes[state, action, branch] = chance / total, reward, to, terminated, action
            noise[state, action, branch] = spread

    table = TransitionTable(
        outcomes,
        starts=np.array([states[name] for name in starts], np.int64),
        live=live,
        walls=np.zeros_like(live),
        legal=None if legal.all() else legal,
        noise=noise if noise.any() else None,
        has_goal=False,
    )
    return NamedTable(tuple(states), tuple(actions), table)


def _entered_only_when_done(transitions: Sequence[TransitionRow]) -> set[str]:
    """The states that only endings enter, such as CliffWalking's goal. They are terminal, whatever their rows."""
    moves = [each for each in transitions if each.chance and each.next != each.state]
    return {each.next for each in moves if each.done} - {each.next for each in moves if not each.done}


def _numbered(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}
