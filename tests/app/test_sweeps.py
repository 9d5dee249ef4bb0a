"""Policy evaluation and policy iteration, held against the book's Figure 4.1 and a slow, obvious version."""

import numpy as np
import pytest
from lesson_playing import parse_lesson
from pytest import approx

from sim.app.exact_sweeps import METHODS, Iteration
from sim.errors import InputError
from sim.solver import solver
from sim.worlds.catalog import open_world
from sim.worlds.transitions import OUTCOME, TransitionTable


def opened(name, method, **choices):
    world = open_world(name)
    settings = world.resolve(choices)
    return Iteration(world.table(settings), settings.gamma, method)


def obvious_sweep(old):
    new = np.zeros((4, 4))
    for row, column in set(np.ndindex(4, 4)) - {(0, 0), (3, 3)}:
        for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            new[row, column] += (-1 + old[min(max(row + down, 0), 3), min(max(column + right, 0), 3)]) / 4
    return new


def test_evaluating_the_random_policy_gives_figure_4_1():
    evaluation, expected = opened("corners", "evaluation"), np.zeros((4, 4))
    for _ in range(3):
        evaluation.sweep()
        expected = obvious_sweep(expected)
        assert evaluation.values == approx(expected.ravel())
    assert evaluation.values[:4] == approx([0, -2.4, -2.9, -3.0], abs=0.05)
    evaluation.sweep(1000)
    assert evaluation.settled
    assert evaluation.values[:4] == approx([0, -14, -20, -22])


def test_policy_iteration_holds_its_policy_until_it_is_evaluated_and_then_takes_the_nearest_exit():
    iteration = opened("corners", "policy")
    iteration.sweep(20)
    assert (iteration.policy[1:15] == 0.25).all()
    iteration.sweep(1000)
    assert (iteration.settled, iteration.improvements) == (True, 1)
    assert iteration.values == approx([-min(row + column, 6 - row - column) for row, column in np.ndindex(4, 4)])


@pytest.mark.parametrize(("name", "choices"), [("classic", {}), ("cliff", {}), ("frozenlake", {"gamma": 0.95})])
def test_policy_iteration_ends_at_the_best_values(name, choices):
    iteration = opened(name, "policy", **choices)
    iteration.sweep(5000)
    assert iteration.settled
    assert iteration.values == approx(solver.solve(iteration.table, iteration.gamma).values, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_an_action_that_a_state_lacks_is_never_taken(method):
    outcomes = np.zeros((1, 3, 1), OUTCOME)
    outcomes["chance"], outcomes["terminated"], outcomes["reward"][0, :, 0] = 1, True, (-2, -4, -np.inf)
    table = TransitionTable(outcomes, np.array([0]), np.array([True]), np.array([False]), np.array([[1, 1, 0]], bool))
    iteration = Iteration(table, 1.0, method)
    assert iteration.q[0, 2] == -np.inf
    iteration.sweep(10)
    assert iteration.values[0] == (-3 if method == "evaluation" else -2)


def test_a_lesson_names_the_method():
    def read(value):
        return parse_lesson(f'title = "t"\n[[world]]\nname = "corners"\n[[step]]\niterate = {value}').step[0].iterate

    assert list(map(read, ("true", "false", '"evaluation"', '"policy"'))) == ["value", False, "evaluation", "policy"]
    with pytest.raises(InputError, match=r"iterate cannot be 'polcy'.*'policy'"):
        read('"polcy"')
