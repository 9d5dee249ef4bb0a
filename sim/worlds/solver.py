"""Exact answers for a finite world: the best values, a given policy's values, and one Bellman backup."""

from typing import NamedTuple

import numpy as np

from agents.model import Array
from sim.errors import InputError
from sim.worlds.chain import evaluate
from sim.worlds.graph import can_reach, graph_of
from sim.worlds.policy_iteration import best_values
from sim.worlds.transitions import TransitionTable


class NoFiniteAnswer(InputError):
    """At γ 1, the best total reward from the start has no limit."""


class Solution(NamedTuple):
    """Both are 0 where no agent acts. At γ 1 they can be ±inf in a part that the start need never enter."""

    values: Array  # V*[state]
    q: Array  # Q*[state, action]


def solve(table: TransitionTable, gamma: float) -> Solution:
    values = best_values(graph_of(table), gamma)
    if (values[table.starts] == np.inf).any():
        raise NoFiniteAnswer(
            "no finite answer exists: at gamma 1 the agent can collect reward for ever; "
            "lower gamma or the living reward"
        )
    if (values[table.starts] == -np.inf).any():
        raise NoFiniteAnswer(
            "no finite answer exists: at gamma 1 the agent cannot be sure to reach an exit, and pays for ever; "
            "lower gamma or open a way out"
        )
    return Solution(values, backup(table, values, gamma))


def backup(table: TransitionTable, values: Array, gamma: float, states: slice = slice(None)) -> Array:
    """Q(s, a) = Σ P(s′|s, a) [r + γ V(s′)] for these states. It needs no compiling, so it never waits."""
    outcomes = table.outcomes[states]
    chance = outcomes["chance"]
    ahead = np.asarray(values, float).take(outcomes["next_state"])
    np.putmask(ahead, outcomes["terminated"] | (chance == 0), 0.0)
    with np.errstate(over="ignore", invalid="ignore"):  # A diverged agent's values can be anything.
        ahead *= gamma
        ahead += outcomes["reward"]
        return np.einsum("sab,sab->sa", chance, ahead)


def policy_values(table: TransitionTable, policy: Array, gamma: float) -> Array:
    """V for `policy[state, action]`, a chance. At γ 1, a total that has no limit is +inf, −inf or NaN."""
    return evaluate(graph_of(table), np.where(table.live[:, None], policy, 0.0), gamma)


def start_value(table: TransitionTable, values: Array) -> float:
    with np.errstate(invalid="ignore"):
        return float(values[table.starts].mean())


def goal_warning(table: TransitionTable) -> str | None:
    outcomes = table.outcomes
    exits = outcomes["terminated"] & (outcomes["chance"] > 0) & table.live[:, None, None]
    if not exits.any():
        return "No exit can be reached."
    best = (exits & (outcomes["reward"] == outcomes["reward"][exits].max())).any(axis=(1, 2))
    if not can_reach(graph_of(table), best)[table.starts].any():
        return "The best exit cannot be reached from the start."
    return None
