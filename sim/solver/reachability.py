"""A transition table as a graph: which states can reach something, and which can keep away from it."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import inline
from agents.values.model import Array
from sim.first_use import routine_for
from sim.worlds.transitions import TransitionTable

NEVER = -1


class MoveGraph(NamedTuple):
    next_state: Array  # [state, action, branch]
    chance: Array  # [state, action, branch]: of going on to that state, so 0 where the episode ends.
    ending: Array  # [state, action]: the chance that the episode ends.
    reward: Array  # [state, action]: expected.
    legal: Array  # [state, action]. An action that a state lacks ends the episode here, and pays 0.
    sources: Array  # The pairs, as state × actions + action, that lead to each state in turn.
    first_source: Array  # Where each state's share of `sources` begins.


def graph_of(table: TransitionTable) -> MoveGraph:
    outcomes = table.outcomes
    states, _, branches = outcomes.shape
    next_state = outcomes["next_state"].astype(np.uint32)
    chance = np.where(outcomes["terminated"], 0.0, outcomes["chance"])
    ending = np.einsum("sab->sa", outcomes["chance"] - chance)
    reward = np.einsum("sab,sab->sa", outcomes["chance"], outcomes["reward"])
    legal = np.ones(reward.shape, bool) if table.legal is None else table.legal
    reward[~legal] = 0
    possible = np.flatnonzero(chance > 0)
    leads_to = next_state.ravel()[possible]
    sources = possible[np.argsort(leads_to, kind="stable")] // branches
    first_source = np.append(0, np.bincount(leads_to, minlength=states).cumsum())
    return MoveGraph(next_state, chance, ending, reward, legal, sources, first_source)


def steps_to(graph: MoveGraph, targets: Array, allowed: Array | None = None) -> Array:
    """The fewest allowed moves from each state to a target, with luck, or NEVER."""
    return _search(graph, targets, allowed, np.ones(len(targets), np.int64))


def can_reach(graph: MoveGraph, targets: Array, allowed: Array | None = None) -> Array:
    return steps_to(graph, targets, allowed) != NEVER


def keeping_to(graph: MoveGraph, allowed: Array) -> Array:
    """The allowed actions after which there is sure to be another, for as long as the episode lasts."""
    choices = allowed.sum(axis=1, dtype=np.int64)
    cornered = _search(graph, choices == 0, allowed, choices) != NEVER
    return allowed & ~may_enter(graph, cornered)


def may_enter(graph: MoveGraph, states: Array) -> Array:
    """For each state and action, whether it can lead to one of these states."""
    return np.einsum("sab,sab->sa", graph.chance, states[graph.next_state]) > 0


def _search(graph: MoveGraph, targets: Array, allowed: Array | None, needed: Array) -> Array:
    untried = np.ones(graph.reward.size, bool) if allowed is None else allowed.flatten()
    steps = np.where(targets, 0, NEVER).astype(np.int64)
    arguments = graph, untried, needed, steps, np.empty_like(steps)
    routine_for(len(graph.sources) + len(steps), _search_back, *arguments)(*arguments)
    return steps


@inline
def _search_back(graph: MoveGraph, untried: Array, needed: Array, steps: Array, queue: Array) -> None:
    """Breadth first from the targets. A state is found once `needed` of its actions can lead to found ones."""
    head = tail = 0
    for state in range(len(steps)):
        if steps[state] == 0:
            queue[tail] = state
            tail += 1
    while head < tail:
        found = queue[head]
        head += 1
        for index in range(graph.first_source[found], graph.first_source[found + 1]):
            pair = graph.sources[index]
            if untried[pair]:
                untried[pair] = False
                state = pair // graph.reward.shape[1]
                needed[state] -= 1
                if needed[state] == 0 and steps[state] == NEVER:
                    steps[state] = steps[found] + 1
                    queue[tail] = state
                    tail += 1
