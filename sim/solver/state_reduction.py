"""Solves V = reward + moves · V without ever subtracting, for chains that take too long to end for LU.

A policy that pushes away from the exit still slips through it after, say, 10⁴⁰ steps. Removing states and
rerouting the moves through them keeps that chance exact. The idea is Grassmann, Taksar and Heyman's.
"""

from typing import Any

import numpy as np

from agents.values.model import Array

MAX_DENSE = 3000  # States. A dense matrix is faster once they have many neighbours, if it fits in memory.
MOST_ONE_BY_ONE = 100  # States. More are removed by halves, in products of matrices.
SMALLEST = 1e-290  # Stands in for a chance of leaving that is too small for a float.


@np.errstate(over="ignore", invalid="ignore")
def reduce_states(moves: Any, leak: Array, reward: Array) -> Array:
    """The arguments are the parts of a `Chain`, with `moves` as a sparse matrix."""
    from scipy import sparse

    rng = np.random.default_rng(0)
    rounds = []
    while len(leak) > MAX_DENSE or 40 * moves.nnz < len(leak) ** 2:
        # No two of the states removed are neighbours, and those with few neighbours go first.
        edges = moves.tocoo()
        rank = np.bincount(edges.col, minlength=len(leak)) * np.diff(moves.indptr) + rng.random(len(leak))
        kept = np.zeros(len(leak), bool)
        kept[np.where(rank[edges.row] > rank[edges.col], edges.row, edges.col)] = True
        out, staying = moves[~kept][:, kept], moves[kept]
        leaving = np.maximum(leak[~kept] + out.sum(axis=1), SMALLEST)
        out, earned, into = sparse.diags_array(1 / leaving) @ out, reward[~kept] / leaving, staying[:, ~kept]
        rounds.append((kept, out, earned))
        leak, reward = leak[kept] + into @ (leak[~kept] / leaving), reward[kept] + into @ earned
        moves = staying[:, kept] + into @ out
        moves = (moves - sparse.diags_array(moves.diagonal())).tocsr() if len(leak) else moves
    values = reduce_dense(moves.toarray(), leak, reward[:, None])[:, 0]
    for kept, out, earned in reversed(rounds):
        known, values = values, np.empty(len(kept))
        values[kept], values[~kept] = known, earned + out @ known
    return values


@np.errstate(over="ignore", invalid="ignore")
def reduce_dense(moves: Array, leak: Array, paid: Array) -> Array:
    """Reduces the states of a dense matrix, whose diagonal is ignored, for each column of `paid`."""
    if len(leak) <= MOST_ONE_BY_ONE:
        return _one_by_one(moves, leak, paid)
    half = len(leak) // 2
    across, back = moves[:half, half:], moves[half:, :half]
    # From each state of the first half: where it enters the second, or its leak and its pay before then.
    first = reduce_dense(
        moves[:half, :half], leak[:half] + across.sum(axis=1), np.column_stack([across, leak[:half], paid[:half]])
    )
    rest = len(leak) - half
    detours = back @ first
    second = reduce_dense(
        moves[half:, half:] + detours[:, :rest], leak[half:] + detours[:, rest], paid[half:] + detours[:, rest + 1 :]
    )
    return np.vstack([first[:, rest + 1 :] + first[:, :rest] @ second, second])


def _one_by_one(moves: Array, leak: Array, paid: Array) -> Array:
    """Each state in turn hands its moves, its leak and its pay to the states that lead to it."""
    rows, states = np.column_stack([moves, leak, paid]), len(leak)
    for state in range(states):
        onward = rows[state, state + 1 :]
        onward /= max(onward[: states - state].sum(), SMALLEST)
        rows[state, state] = 0
        leading = np.flatnonzero(rows[:, state])
        rows[leading, state + 1 :] += rows[leading, state, None] * onward
    return rows[:, states + 1 :]
