"""Reads the transitions that an environment lists as `P`, and checks every number before compiled code sees it."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from agents.values.model import Array
from sim.errors import InputError
from sim.worlds.gym.env import Env
from sim.worlds.gym.errors import BadResult
from sim.worlds.gym.spaces import MAX_ACTIONS, MAX_STATES
from sim.worlds.transitions import OUTCOME, TransitionTable

START_NAMES = ("initial_state_distrib", "isd")
ROUNDING = 1e-6  # How far from 1 chances may add up.


class NoTable(InputError):
    """The environment has no table that can stand for it, though it can be stepped."""


class Outcome(NamedTuple):
    """It has the fields of a table's `OUTCOME`, in the same order."""

    chance: float
    reward: float
    next_state: int
    terminated: bool
    move: int


def read_table(env: Env) -> TransitionTable:
    """Only the states that an episode can reach are read. One with nothing listed is an ending."""
    inner: Any = env.unwrapped
    spaces = inner.observation_space, inner.action_space
    if not (hasattr(inner, "P") and all(isinstance(space, Discrete) and space.start == 0 for space in spaces)):
        raise NoTable("that needs a finite world with known transitions")
    states, actions = (int(space.n) for space in spaces)
    if states > MAX_STATES or actions > MAX_ACTIONS:
        raise NoTable("it has too many states or actions")
    starts = _starts(inner, states)

    @functools.cache
    def is_ending(state: int) -> bool:
        return not any(_entries(inner.P, state, action) for action in range(actions))

    rows: dict[int, list[list[Outcome]]] = {}
    waiting = set(starts.tolist())
    while waiting:
        state = waiting.pop()
        rows[state] = [_outcomes(inner.P, state, action, states, is_ending) for action in range(actions)]
        onward = (each.next_state for outcomes in rows[state] for each in outcomes if not each.terminated)
        waiting.update(to for to in onward if to not in rows)
    return _as_table(rows, starts, states, actions)


def with_free_loops_ended(table: TransitionTable) -> TransitionTable:
    """A state that only leads back to itself and pays nothing is an ending, whether or not `P` says so."""
    outcomes, every = table.outcomes.copy(), np.arange(len(table.live))
    idle = (outcomes["next_state"] == every[:, None, None]) & (outcomes["reward"] == 0)
    endings = (idle | (outcomes["chance"] == 0)).all(axis=(1, 2))
    outcomes["terminated"] |= endings[outcomes["next_state"]]
    return table._replace(outcomes=outcomes, live=table.live & (~endings | np.isin(every, table.starts)))


def _starts(inner: Any, states: int) -> Array:
    name = next((name for name in START_NAMES if hasattr(inner, name)), None)
    if name is None:
        raise NoTable(f"it has a P, but no {' or '.join(START_NAMES)} to say where episodes start")
    chances = np.asarray(getattr(inner, name), float)
    if chances.shape != (states,) or not (chances.min() >= 0 and abs(chances.sum() - 1) <= ROUNDING):
        raise BadResult(f"its {name} is not {states:,} chances that add up to 1")
    starts = np.flatnonzero(chances)
    if np.ptp(chances[starts]) > 1e-12:
        raise NoTable("its starts are not all equally likely")
    return starts


def _entries(listing: Any, state: int, action: int) -> list[Any]:
    try:
        row = listing[state]
        entries = None if row is None else row[action]
    except LookupError:
        return []
    return [] if entries is None else list(entries)


def _number(value: Any) -> float:
    return float(value) if isinstance(value, (int, float)) else np.asarray(value, float).item()


def _outcomes(listing: Any, state: int, action: int, states: int, is_ending: Callable[[int], bool]) -> list[Outcome]:
    where, entries = f"its P[{state}][{action}]", _entries(listing, state, action)
    if not entries:
        raise BadResult(f"{where} lists nothing, though that action can be taken")
    try:
        listed = [(_number(chance), to, reward, bool(ends)) for chance, to, reward, ends in entries]
        possible = [(chance, _number(to), _number(reward), ends) for chance, to, reward, ends in listed if chance]
    except (TypeError, ValueError):
        raise BadResult(f"{where} is not a list of (chance, next state, reward, terminated)") from None
    chances = [chance for chance, *_ in listed]
    if min(chances) < 0:
        raise BadResult(f"{where} has a chance of {min(chances):g}")
    if not abs((total := sum(chances)) - 1) <= ROUNDING:
        raise BadResult(f"{where} has chances that add up to {total:g}, not 1")

    outcomes = []
    for chance, to, reward, ends in possible:
        if not (0 <= to < states and to.is_integer()):
            raise BadResult(f"{where} leads to {to:.15g}, but its states are 0 to {states - 1}")
        if not math.isfinite(reward):
            raise BadResult(f"{where} has a reward of {reward}")
        outcomes.append(Outcome(chance / total, reward, int(to), ends or is_ending(int(to)), action))
    # An impossible outcome may name anything, so it keeps only its place in the list.
    in_order = iter(outcomes)
    return [next(in_order) if chance else outcomes[0]._replace(chance=0.0) for chance in chances]


def _as_table(rows: dict[int, list[list[Outcome]]], starts: Array, states: int, actions: int) -> TransitionTable:
    branches = max(len(listed) for row in rows.values() for listed in row)
    outcomes = np.zeros((states, actions, branches), OUTCOME)
    outcomes["chance"][..., 0], outcomes["terminated"] = 1, True
    outcomes["next_state"], outcomes["move"] = np.arange(states)[:, None, None], np.arange(actions)[:, None]
    for state, row in rows.items():
        outcomes[state] = [each + [each[-1]._replace(chance=0.0)] * (branches - len(each)) for each in row]
    live = np.isin(np.arange(states), list(rows))
    entered = live.copy()
    entered[outcomes["next_state"][live]] = True
    listed = outcomes[live]
    goes_on_paying = listed["reward"].max() > 0 and not listed["terminated"].any()
    return TransitionTable(outcomes, starts, live, walls=~entered, has_goal=not goes_on_paying)
