"""The window's value iteration and policy iteration at γ 1, where a loop that pays nothing fits any value."""

import itertools

import numpy as np
import pytest

from sim.app.exact_sweeps import Iteration
from sim.worlds.graph.tabulate import TransitionRow, tabulate


def settled_values(rows, method, preferences=None, sweeps=5000):
    iteration = Iteration(tabulate([TransitionRow(*row) for row in rows], [rows[0][0]]).table, 1.0, method, preferences)
    iteration.sweep(sweeps)
    assert iteration.settled
    return iteration.values


@pytest.mark.parametrize("preferences", [None, np.array([0.0, 1.0])])
def test_policy_iteration_finds_that_staying_for_nothing_beats_paying_to_leave(preferences):
    rows = [("a", "stay", "a", 1, 0), ("a", "go", "end", 1, -1)]
    assert settled_values(rows, "policy", preferences)[0] == 0


def test_value_iteration_does_not_keep_a_reward_whose_cost_comes_later():
    rows = [("a", "stay", "a", 1, 0), ("a", "go", "b", 1, 1), ("b", "go", "end", 1, -2)]
    assert settled_values(rows, "value").tolist() == [0, -2, 0]


@pytest.mark.parametrize("method", ["value", "policy"])
@pytest.mark.parametrize("seed", range(15))
def test_both_end_at_the_best_of_all_policies(seed, method):
    """Action 0 moves anywhere for nothing. Action 1 pays or costs, and only ever leads towards the end."""
    rng, states = np.random.default_rng(seed), 4
    to = [(rng.integers(states), rng.integers(state + 1, states + 1)) for state in range(states)]
    pay = [(0, int(rng.integers(-3, 4 if onward == states else 1))) for _, onward in to]

    def total(policy, state):
        earned = 0
        for _ in range(1000):
            if state == states:
                break
            earned, state = earned + pay[state][policy[state]], to[state][policy[state]]
        return earned

    best = [max(total(policy, state) for policy in itertools.product((0, 1), repeat=states)) for state in range(states)]
    rows = [(str(s), str(a), str(to[s][a]), 1, pay[s][a]) for s in range(states) for a in (0, 1)]
    assert settled_values(rows, method)[:states] == pytest.approx(best, abs=1e-6)


def test_policy_iteration_settles_while_an_earlier_policys_values_fade_to_0():
    rows = [("a", "on", "c", 0.5, 0), ("a", "on", "b", 0.5, 0), ("a", "wait", "c", 0.5, 0), ("a", "wait", "a", 0.5, 0)]
    rows += [("b", "on", "c", 1, 0), ("c", "on", "end", 0.5, 0), ("c", "on", "b", 0.5, 0)]
    rows += [("c", "wait", "end", 0.5, -1), ("c", "wait", "c", 0.5, -1)]
    assert settled_values(rows, "policy", sweeps=500) == pytest.approx([0, 0, 0, 0], abs=1e-6)
