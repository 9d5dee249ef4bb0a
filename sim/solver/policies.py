"""Policies as arrays of chances [state, action], and what they make a state worth."""

import numpy as np

from agents.values.model import Array


def across(operation: np.ufunc, values: Array) -> Array:
    """Reduces the short last axis. A column at a time is many times faster than `values.max(axis=-1)`."""
    result = values[..., 0].copy()
    for column in range(1, values.shape[-1]):
        operation(result, values[..., column], out=result)
    return result


def greedy_policy(q: Array) -> Array:
    """The chance of each action in each state, with ties shared equally."""
    best = (q == across(np.maximum, q)[:, None]).astype(float)
    return best / across(np.add, best)[:, None]


def expectation(policy: Array, q: Array) -> Array:
    """Σ π(a | s) Q(s, a). An action that is never taken counts for nothing, even if it is worth −∞."""
    return across(np.add, policy * np.where(policy > 0, q, 0.0))
