"""Exact answers for a finite world: the best values, a given policy's values, and one Bellman backup."""

from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.errors import InputError
from sim.solver.policy_evaluation import evaluate
from sim.solver.policy_iteration import best_values, improvements, towards_an_end
from sim.solver.reachability import NEVER, MoveGraph, graph_of, steps_to
from sim.worlds.transitions import TransitionTable

TIE = 1e-11  # Values that differ by no more than this share of the best are equal.
HARDLY = 0.01  # A goal that the best policy reaches with a lower chance gets a warning.
NEARLY_ONE = 1 - 1e-6  # This γ discounts only routes of about a million steps.
FADED = 1e-6  # A goal gets a warning if discounting leaves less than this share of its reward at the start.


class NoFiniteAnswer(InputError):
    """At γ 1, the best total reward from the start has no limit."""


class Answer(NamedTuple):
    """Both are 0 where no agent acts. At γ 1 they can be ±inf in a part that the start need never enter."""

    values: Array  # V*[state]
    q: Array  # Q*[state, action], and −inf for an action that a state lacks.


def solve(table: TransitionTable, gamma: float) -> Answer:
    values = best_values(graph_of(table), gamma)
    if (values[table.starts] == np.inf).any():
        raise NoFiniteAnswer("no finite answer exists: at gamma 1 the agent can collect reward for ever; lower gamma")
    if (values[table.starts] == -np.inf).any():
        raise NoFiniteAnswer(
            "no finite answer exists: at gamma 1 the agent cannot be sure to reach an exit, and pays for ever; "
            "lower gamma or open a way out"
        )
    return Answer(values, backup(table, values, gamma))


def backup(table: TransitionTable, values: Array, gamma: float, states: slice | Array = slice(None)) -> Array:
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
    return evaluate(graph_of(table), np.where(table.live[:, None], among_legal(table, policy), 0.0), gamma)


def among_legal(table: TransitionTable, policy: Array) -> Array:
    """The policy with each state's chances shared among the actions that it has; evenly, if it gave them none."""
    if table.legal is None:
        return policy
    kept = policy * table.legal
    kept = np.where(kept.any(axis=1, keepdims=True), kept, table.legal)
    return kept / kept.sum(axis=1, keepdims=True)


def start_value(table: TransitionTable, values: Array) -> float:
    with np.errstate(invalid="ignore"):
        return float(values[table.starts].mean())


def best_actions(q: Array) -> Array:
    """Which actions tie for best. The margin is relative, since values far from a goal are tiny but exact."""
    return np.isclose(q, q.max(axis=1, keepdims=True), rtol=TIE, atol=0)


def best_policy(table: TransitionTable, solution: Answer) -> Array:
    """A best action for each state. Ties go towards an exit: at γ 1, walking into a wall for ever ties too."""
    graph = graph_of(table)
    return towards_an_end(graph, best_actions(solution.q) & graph.legal, may_stop=np.zeros_like(table.live))


def goal_warning(table: TransitionTable, gamma: float = 1.0) -> str | None:
    """A sentence if the best exit is out of reach from the start, or nearly so. Give γ to count distance too."""
    if not table.has_goal:
        return None
    outcomes, live = table.outcomes, table.live[:, None, None]
    endings = outcomes["terminated"] & live & (outcomes["chance"] > 0)
    on_offer = endings | ~(live | table.walls[:, None, None] | (outcomes["chance"] > 0) | (outcomes["reward"] == 0))
    if not on_offer.any():
        paid = outcomes["reward"][live & (outcomes["chance"] > 0)]
        has_prize = paid.max(initial=0) > max(paid.min(initial=np.inf), 0)  # Then it is meant to go on for ever.
        return None if has_prize else "There is no exit within reach."
    wins = endings & (outcomes["reward"] == outcomes["reward"][on_offer].max())
    # The same world, paying 1 for the best exit and nothing else: its values are chances.
    graph = graph_of(table)._replace(reward=np.einsum("sab,sab->sa", outcomes["chance"], wins))
    steps = steps_to(graph, np.any(graph.reward, axis=1))
    from_start = steps[table.starts]
    if (from_start == NEVER).any():
        return f"The best exit cannot be reached from {'the' if (from_start == NEVER).all() else 'every'} start."
    if (endings & ~wins).any() and _hardly_reached(table, graph, steps != NEVER):
        return f"The best exit can hardly be reached: even careful play gets there under {HARDLY:.0%} of the time."
    if gamma > 0 and gamma ** from_start.min() < FADED:
        return f"The best exit is {from_start.min() + 1} moves away: at gamma {gamma:g} it is worth almost nothing."
    return None


def _hardly_reached(table: TransitionTable, graph: MoveGraph, hopeful: Array) -> bool:
    """Improves a policy only until its chance is good enough, or has plainly stopped rising."""
    allowed = np.broadcast_to(hopeful[:, None], graph.reward.shape).copy()
    chance = 0.0
    for values in improvements(graph, NEARLY_ONE, allowed, may_stop=np.ones_like(hopeful)):
        before, chance = chance, start_value(table, values)
        if chance >= HARDLY or (before > 0 and chance * (chance / before) ** 2 < HARDLY):
            break
    return chance < HARDLY
