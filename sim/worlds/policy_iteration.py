"""Finds the best values by policy iteration, with sweeps of value iteration between its exact steps.

At γ 1 the Bellman equation has many solutions, or none. Three facts, read off the graph first, single out the
right one: where reward can be collected for ever, where one can idle for ever at no cost, and where a cost
cannot be stopped. From a policy that is sure to finish, strict improvements then lead only to others that are.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from agents.compiling import kernel
from agents.model import Array
from sim.worlds.chain import chain_of, chain_values, traps
from sim.worlds.graph import NEVER, Graph, can_reach, keeping_to, steps_to

STOP = -1  # In place of an action: stay among moves that pay nothing, for a value of 0.
SWEEPS = 24  # Between exact steps, which cost about as much as these together.
ROUNDING = 4e-15  # A gain below this share of the numbers behind it is noise.
SETTLED = 1e-13  # As is a whole round's gain, below this share of the value.
UNDERFLOW = 1e-280


def best_values(graph: Graph, gamma: float) -> Array:
    """V*. At γ 1 it is +inf or −inf in states whose best total has no limit."""
    allowed = np.ones(graph.reward.shape, bool)
    if gamma < 1:
        return _iterate(graph, gamma, allowed, may_stop=np.zeros(len(allowed), bool))
    unbounded = _unbounded(graph)
    allowed[unbounded] = False
    idle = keeping_to(graph, allowed & (graph.reward == 0) & (graph.ending == 0)).any(axis=1)
    while not (hopeful := can_reach(graph, idle | _may_end(graph, allowed), allowed))[allowed.any(axis=1)].all():
        allowed = keeping_to(graph, allowed & hopeful[:, None])
    values = _iterate(graph, gamma, allowed, may_stop=idle)
    return np.select([unbounded, ~hopeful], [np.inf, -np.inf], values)


def _may_end(graph: Graph, allowed: Array) -> Array:
    return (allowed & (graph.ending > 0)).any(axis=1)


def _unbounded(graph: Graph) -> Array:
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


def _iterate(graph: Graph, gamma: float, allowed: Array, may_stop: Array, seek_loops: bool = False) -> Array:
    return deque(improvements(graph, gamma, allowed, may_stop, seek_loops), maxlen=1).pop()


def improvements(
    graph: Graph, gamma: float, allowed: Array, may_stop: Array, seek_loops: bool = False
) -> Iterator[Array]:
    """The values of ever better policies, ending with the best. `seek_loops` ends with +inf on a loop that pays."""
    order = _sweep_order(graph, allowed)
    actions = towards_an_end(graph, allowed, may_stop)
    values = chain_values(chain_of(graph, _as_policy(actions, allowed), gamma))
    yield values
    while True:
        before, improving = actions.copy(), values.copy()
        arguments = graph, float(gamma), allowed, improving, actions
        sweep = kernel(_sweep, order, *arguments)
        if not sweep(order, *arguments):
            return
        for backwards in [order[::-1].copy(), order] * (SWEEPS // 2):
            sweep(backwards, *arguments)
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


def towards_an_end(graph: Graph, allowed: Array, may_stop: Array) -> Array:
    """For each state, an allowed action that heads for the nearest end, or STOP. Failing both, any allowed one."""
    steps = steps_to(graph, may_stop | _may_end(graph, allowed), allowed)
    ahead = np.where(steps == NEVER, len(steps), steps)[graph.next_state]
    nearer = (graph.ending > 0) | (np.einsum("sab,sab->sa", graph.chance, ahead < steps[:, None, None]) > 0)
    distance = np.einsum("sab,sab->sa", graph.chance, ahead + 1.0)
    actions = np.where(allowed, np.where(nearer, distance, 2.0 * len(steps)), np.inf).argmin(axis=1)
    return np.where(may_stop | ~allowed.any(axis=1), STOP, actions).astype(np.int64)


def _sweep_order(graph: Graph, allowed: Array) -> Array:
    """Outwards from the best reward, so that one sweep carries its value down the longest corridor."""
    moving = graph.chance.any(axis=(1, 2))
    prize = np.where((graph.ending > 0) & moving[:, None], graph.reward, -np.inf).max(axis=1)
    order = np.argsort(steps_to(graph, (prize == prize.max()) & moving), kind="stable")
    return order[allowed.any(axis=1)[order]].astype(np.int64)


def _sweep(order: Array, graph: Graph, gamma: float, allowed: Array, values: Array, actions: Array) -> int:
    """Raises each value in turn, in place, and switches to any action that is clearly better. Counts the switches."""
    switches = 0
    for state in order:
        value, kept = values[state], actions[state]
        best, best_gain, kept_gain = kept, 0.0, 0.0
        for action in range(allowed.shape[1]):
            # Q − V, summed from differences so that it keeps its digits when γ is near 1.
            leaving = 1 - gamma + gamma * graph.ending[state, action]
            advantage = graph.reward[state, action] - leaving * value
            size = abs(graph.reward[state, action])
            for branch in range(graph.chance.shape[2]):
                other = graph.next_state[state, action, branch]
                chance = gamma * graph.chance[state, action, branch] * (other != state)
                advantage += chance * (values[other] - value)
                size += chance * abs(values[other])
                leaving += chance
            if advantage > 0 and leaving > 0 and allowed[state, action]:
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
