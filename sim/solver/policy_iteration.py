"""Finds the best values by policy iteration, with sweeps of value iteration between its exact steps.

At γ 1 the Bellman equation has many solutions, or none. Three facts, read off the graph first, single out the
right one: where reward can be collected for ever, where one can idle for ever at no cost, and where a cost
cannot be stopped. From a policy that is sure to finish, strict improvements then lead only to others that are.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import inline
from agents.values.model import Array
from sim.first_use import routine_for
from sim.solver.policy_evaluation import chain_of, chain_values, traps
from sim.solver.reachability import NEVER, MoveGraph, can_reach, keeping_to, steps_to

STOP = -1  # In place of an action: stay among moves that pay nothing, for a value of 0.
SWEEPS = 12  # Sweeps between exact evaluations. More sweeps save too few evaluations to be worth their time.
ROUNDING = 4e-15  # A gain below this share of the numbers behind it is noise.
SETTLED = 1e-13  # A whole round's gain below this share of the value is noise too.
NEAR_ONE = 1 - 1e-6
UNDERFLOW = 1e-280


class Route(NamedTuple):
    """The graph's rows in the order of a sweep, which then reads memory straight through."""

    states: Array
    next_state: Array
    chance: Array
    ending: Array
    reward: Array
    allowed: Array


def best_values(graph: MoveGraph, gamma: float) -> Array:
    """V*. At γ 1 it is +inf or −inf in states whose best total has no limit."""
    allowed = graph.legal.copy()
    idle = np.any(keeping_to(graph, (graph.reward == 0) & (graph.ending == 0)), axis=1)
    if gamma < 1:
        # With γ next to 1, the gain from one step of idling is lost in rounding, so STOP is offered there too.
        return _iterate(graph, gamma, allowed, may_stop=idle & (gamma > NEAR_ONE))
    unbounded = _unbounded(graph)
    allowed[unbounded] = False
    idle &= ~unbounded
    while not (hopeful := can_reach(graph, idle | _may_end(graph, allowed), allowed))[allowed.any(axis=1)].all():
        allowed = keeping_to(graph, allowed & hopeful[:, None])
    values = _iterate(graph, gamma, allowed, may_stop=idle)
    return np.select([unbounded, ~hopeful], [np.inf, -np.inf], values)


def _may_end(graph: MoveGraph, allowed: Array) -> Array:
    return np.any(allowed & (graph.ending > 0), axis=1)


def _unbounded(graph: MoveGraph) -> Array:
    """The states that can reach a loop that pays more than it costs."""
    endless = graph.ending == 0
    found = np.zeros(len(endless), bool)
    if not (endless & (graph.reward > 0)).any():
        return found
    loops = keeping_to(graph, endless & (graph.reward > 0)).any(axis=1)
    while True:
        found = can_reach(graph, found | loops)
        # Loops that mix gains and losses: with the choice to stop anywhere, only one that pays is ever closed.
        allowed = keeping_to(graph, endless & ~found[:, None])
        loops = np.isinf(_iterate(graph, 1.0, allowed, may_stop=np.ones(len(found), bool), seek_loops=True))
        if not loops.any():
            return found


def _iterate(graph: MoveGraph, gamma: float, allowed: Array, may_stop: Array, seek_loops: bool = False) -> Array:
    return deque(improvements(graph, gamma, allowed, may_stop, seek_loops), maxlen=1).pop()


def improvements(
    graph: MoveGraph, gamma: float, allowed: Array, may_stop: Array, seek_loops: bool = False
) -> Iterator[Array]:
    """The values of ever better policies, ending with the best. `seek_loops` ends with +inf on a loop that pays."""
    order = _sweep_order(graph, allowed)
    route = Route(
        order, *(part[order] for part in (graph.next_state, graph.chance, graph.ending, graph.reward, allowed))
    )
    actions = towards_an_end(graph, allowed, may_stop)
    values = chain_values(chain_of(graph, _as_policy(actions, allowed), gamma))
    yield values
    while True:
        before, improving = actions.copy(), values.copy()
        arguments = route, float(gamma), improving, actions
        sweep = routine_for(SWEEPS * route.chance.size, _sweep, False, *arguments)
        if not sweep(False, *arguments):
            return
        for count in range(SWEEPS):
            sweep(count % 2 == 0, *arguments)
        if gamma == 1:
            policy = _as_policy(actions, allowed)
            stuck = ~can_reach(graph, (actions == STOP) | _may_end(graph, policy), policy)
            if seek_loops and stuck.any() and (paying := traps(graph, policy)[1] > 0).any():
                yield np.where(paying, np.inf, values)
                return
            actions[stuck] = before[stuck]  # Only rounding can have closed such a loop.
        previous, values = values, chain_values(chain_of(graph, _as_policy(actions, allowed), gamma))
        yield values
        if not (values - previous > SETTLED * np.abs(values) + UNDERFLOW).any():
            return


def _as_policy(actions: Array, allowed: Array) -> Array:
    return actions[:, None] == np.arange(allowed.shape[1])


def towards_an_end(graph: MoveGraph, allowed: Array, may_stop: Array) -> Array:
    """For each state, an allowed action that heads for the nearest end, or STOP. Failing both, any allowed one."""
    steps = steps_to(graph, may_stop | _may_end(graph, allowed), allowed)
    ahead = np.where(steps == NEVER, len(steps), steps)[graph.next_state]
    nearer = (graph.ending > 0) | (np.einsum("sab,sab->sa", graph.chance, ahead < steps[:, None, None]) > 0)
    distance = np.einsum("sab,sab->sa", graph.chance, ahead + 1.0)
    actions = np.where(allowed, np.where(nearer, distance, 2.0 * len(steps)), np.inf).argmin(axis=1)
    return np.where(may_stop | ~allowed.any(axis=1), STOP, actions).astype(np.int64)


def _sweep_order(graph: MoveGraph, allowed: Array) -> Array:
    """Outwards from the best reward, so that one sweep carries its value down the longest corridor."""
    moving = np.any(graph.chance, axis=(1, 2))
    prize = np.where((graph.ending > 0) & moving[:, None], graph.reward, -np.inf).max(axis=1)
    order = np.argsort(steps_to(graph, (prize == prize.max()) & moving), kind="stable")
    return order[np.any(allowed, axis=1)[order]].astype(np.int64)


@inline
def _sweep(backwards: bool, route: Route, gamma: float, values: Array, actions: Array) -> int:
    """Raises each value in turn, in place, and switches to any action that is clearly better. Counts the switches."""
    switches = 0
    for count in range(len(route.states)):
        row = len(route.states) - 1 - count if backwards else count
        state = route.states[row]
        value, kept = values[state], actions[state]
        best, best_gain, kept_gain = kept, 0.0, 0.0
        for action in range(route.allowed.shape[1]):
            # Q − V, summed from differences so that it keeps its digits when γ is near 1.
            leaving = 1 - gamma + gamma * route.ending[row, action]
            advantage = route.reward[row, action] - leaving * value
            size = abs(route.reward[row, action])
            for branch in range(route.chance.shape[2]):
                other = route.next_state[row, action, branch]
                chance = gamma * route.chance[row, action, branch] * (other != state)
                advantage += chance * (values[other] - value)
                size += chance * abs(values[other])
                leaving += chance
            if advantage > 0 and leaving > 0 and route.allowed[row, action]:
                gain = advantage / leaving  # The action is repeated until it leaves the state.
                if action == kept:
                    kept_gain = gain
                elif gain > best_gain and advantage > ROUNDING * size + UNDERFLOW:
                    best, best_gain = action, gain
        if best_gain > kept_gain + ROUNDING * abs(value):
            actions[state], kept_gain = best, best_gain
            switches += 1
        values[state] = value + kept_gain
    return switches
