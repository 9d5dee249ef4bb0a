"""The exact values of one policy, which turns a world into a Markov chain."""

from typing import Any, NamedTuple

import numpy as np

from agents.values.model import Array
from sim.solver.reachability import MoveGraph, can_reach
from sim.solver.state_reduction import MOST_ONE_BY_ONE, reduce_dense, reduce_states

SHORT_WAIT = 1e3  # Rounding errors grow with the expected steps to the end. Past this many, they are corrected.
LONG_WAIT = 1e12  # Past this many, an LU factorisation has too few digits left to correct them with.

FEW_STATES = 1500  # For so few states, even a dense factorisation is quick.


class Chain(NamedTuple):
    """V = reward + moves · V. Staying put is left out of `moves`, so no sum below needs 1 − (nearly 1)."""

    here: Array  # Each move is from one of these states
    there: Array  # to one of these,
    weight: Array  # and weighs γ × its chance.
    leak: Array  # The share of each step that is lost, to the episode's end or to γ.
    reward: Array

    def moves(self) -> Any:
        """A sparse matrix, [state, other state]. SciPy takes longer to load than a small world takes to solve."""
        from scipy import sparse

        return sparse.csr_array((self.weight, (self.here, self.there)), (len(self.leak), len(self.leak)))


def chain_of(graph: MoveGraph, policy: Array, gamma: float) -> Chain:
    """A state whose row of `policy` is all 0 ends the episode and pays nothing."""
    states, actions = np.nonzero(policy)
    chance = gamma * policy[states, actions][:, None] * graph.chance[states, actions]
    next_state = graph.next_state[states, actions].astype(np.intp)
    moving = (chance > 0) & (next_state != states[:, None])
    here = states[np.nonzero(moving)[0]]
    leak = np.where(policy.any(axis=1), 1 - gamma + gamma * np.einsum("sa,sa->s", policy, graph.ending), 1.0)
    return Chain(here, next_state[moving], chance[moving], leak, np.einsum("sa,sa->s", policy, graph.reward))


def chain_values(chain: Chain) -> Array:
    """The values of a chain in which every state can reach a leak."""
    states = len(chain.reward)
    if not chain.reward.any():
        return np.zeros(states)
    if states > MOST_ONE_BY_ONE:
        return _by_factoring(chain)
    moves = np.bincount(chain.here * states + chain.there, chain.weight, states * states).reshape(states, states)
    return reduce_dense(moves, chain.leak, chain.reward[:, None])[:, 0]


def _by_factoring(chain: Chain) -> Array:
    from scipy import sparse
    from scipy.sparse.linalg import splu

    moves, leak, reward = chain.moves(), chain.leak, chain.reward
    matrix = (sparse.diags_array(leak + moves.sum(axis=1)) - moves).tocsc()
    if _is_tangled(moves) and (found := _by_iteration(chain, moves, matrix)) is not None:
        return found
    try:
        # Without pivoting, a value of 1e-50 far from the goal is as exact as one beside it.
        factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=1)
    except RuntimeError:  # Singular, after rounding.
        return reduce_states(moves, leak, reward)
    wait = factors.solve(np.ones(len(reward)))
    if not 0 < wait.min() <= wait.max() < LONG_WAIT:
        return reduce_states(moves, leak, reward)
    values = factors.solve(reward)
    for _ in range(0 if wait.max() < SHORT_WAIT else 3):
        values += factors.solve(_residual(chain, values))
    return values


def _residual(chain: Chain, values: Array) -> Array:
    change = np.bincount(chain.here, chain.weight * (values[chain.there] - values[chain.here]), len(values))
    return chain.reward - chain.leak * values + change


def _is_tangled(moves: Any) -> bool:
    """Whether a large chain's moves lead all over it, unlike a grid's. Its LU factors would then be nearly dense."""
    edges, states = moves.tocoo(), moves.shape[0]
    return edges.nnz > states > FEW_STATES and np.median(np.abs(edges.row - edges.col)) > 4 * np.sqrt(states)


def _by_iteration(chain: Chain, moves: Any, matrix: Any) -> Array | None:
    """None unless every state's equation comes to hold within rounding, and each loses enough for that to count."""
    from scipy.sparse.linalg import bicgstab

    def solve(target: Array) -> Array:
        size = np.abs(target).max() or 1.0
        return size * bicgstab(matrix, target / size, rtol=1e-10, maxiter=300)[0]

    with np.errstate(all="ignore"):
        wait = solve(np.ones(len(chain.reward)))
        if not (np.allclose(matrix @ wait, 1) and wait.max() < 1e3 * SHORT_WAIT):
            return None
        values = solve(chain.reward)
        for _ in range(2):
            values += solve(_residual(chain, values))
        values = (chain.reward + moves @ values) / matrix.diagonal()  # An exit's 0 is then exact.
        terms = np.abs(chain.reward) + abs(matrix) @ np.abs(values)
        return values if (np.abs(_residual(chain, values)) <= 1e-14 * terms).all() else None


def evaluate(graph: MoveGraph, policy: Array, gamma: float) -> Array:
    """Any policy's values. At γ 1, a total that has no limit is +inf, −inf or NaN."""
    if gamma < 1:
        return chain_values(chain_of(graph, policy, gamma))
    trapped, drift = traps(graph, policy)
    rising, falling = (can_reach(graph, trapped & (drift != sign) & (drift != 0), policy > 0) for sign in (-1, 1))
    finite = ~(trapped | rising | falling)
    values = chain_values(chain_of(graph, policy * finite[:, None], gamma))
    return np.select([rising & falling, rising, falling], [np.nan, np.inf, -np.inf], values)


def traps(graph: MoveGraph, policy: Array) -> tuple[Array, Array]:
    """The states that a policy circles among for ever, and the sign of its mean reward there.

    The sign is 0 where nothing is ever paid, and NaN where gains and losses cancel.
    """
    chain = chain_of(graph, policy, 1.0)
    here, there, _, leak, reward = chain
    if can_reach(graph, leak > 0, policy > 0).all():
        return np.zeros(len(leak), bool), np.zeros(len(leak))
    from scipy.sparse.csgraph import connected_components

    moves = chain.moves()
    count, group = connected_components(moves, connection="strong")

    def in_group_with(states: Array) -> Array:
        return np.bincount(group[states], minlength=count)[group] > 0

    trapped = ~in_group_with(leak > 0) & ~in_group_with(here[group[here] != group[there]])
    gains, losses = in_group_with(trapped & (reward > 0)), in_group_with(trapped & (reward < 0))
    drift = gains.astype(float) - losses
    if (mixed := gains & losses).any():
        # Add up one round trip from each group's first state.
        first = np.unique(group, return_index=True)[1]
        away = mixed & (first[group] != np.arange(len(group)))
        trip = (reward + moves @ chain_values(chain_of(graph, policy * away[:, None], 1.0)))[first][group]
        drift[mixed] = np.where(np.abs(trip) > 1e-12 * np.abs(reward[mixed]).max(), np.sign(trip), np.nan)[mixed]
    return trapped, drift
