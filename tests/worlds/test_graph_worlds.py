"""Sampling, solving and saving tables of transitions, and the bundled ones against the book."""

import itertools

import numpy as np
import pytest

from sim.saving.world_record import open_record, record_of
from sim.solver.solver import best_policy, goal_warning, policy_values, solve
from sim.worlds.catalog import open_world, parse_world
from sim.worlds.graph.simulator import simulate_graph
from sim.worlds.graph.tabulate import TransitionRow, tabulate


def test_branches_come_up_by_their_chances_and_rewards_by_their_noise():
    chances, noises = [0.1, 0.4, 0.05, 0.25, 0.2], [0, 2, 0, 0, 0]
    rows = [TransitionRow("a", "x", str(n), chances[n], n, noises[n]) for n in range(5)]
    rows += [TransitionRow("a", "y", str(n), 1 / 7, 0) for n in range(7)]  # So that x has unused branches.
    simulator, rng = simulate_graph(tabulate(rows, ["a"]).table), np.random.default_rng(0)
    paid = [[] for _ in chances]
    for _ in range(10_000):
        simulator.reset(rng)
        reward, terminated, *_ = simulator.step(0, rng)
        assert terminated
        paid[simulator.observe() - 1].append(reward)
    assert [len(each) / 10_000 for each in paid] == pytest.approx(chances, abs=0.015)
    assert [np.mean(each) for each in paid] == pytest.approx(range(5), abs=0.1)
    assert [np.std(each) for each in paid] == pytest.approx(noises, abs=0.1)
    assert np.mean(np.abs(np.array(paid[1]) - 1) < 2) == pytest.approx(0.683, abs=0.025)


@pytest.mark.parametrize("gamma", [0.8, 1.0])
@pytest.mark.parametrize("seed", range(10))
def test_the_solver_finds_the_best_of_all_policies_that_use_only_a_states_own_actions(seed, gamma):
    rng, states = np.random.default_rng(seed), 4
    has = [sorted(rng.choice(3, rng.integers(1, 4), replace=False)) for _ in range(states)]
    chance, reward = rng.dirichlet(np.ones(states + 1), (states, 3)), rng.normal(-2, 1, (states, 3))
    rows = [
        TransitionRow(str(state), str(action), str(to), chance[state, action, to], reward[state, action])
        for state in range(states)
        for action in has[state]
        for to in range(states + 1)
    ]
    every = np.arange(states)
    worth = {
        policy: np.linalg.solve(np.eye(states) - gamma * chance[every, policy, :states], reward[every, policy])
        for policy in itertools.product(*has)
    }
    _, actions, table = tabulate(rows, ["0"])
    solution = solve(table, gamma)
    best = np.max(list(worth.values()), axis=0)
    assert solution.values == pytest.approx([*best, 0])
    assert worth[tuple(int(actions[each]) for each in best_policy(table, solution)[:states])] == pytest.approx(best)
    lacking = [[int(action) not in own for action in actions] for own in has]
    assert np.isneginf(solution.q[:states]).tolist() == lacking
    assert not np.isnan(solution.q).any()


def test_a_state_that_pays_for_ever_does_not_escape_by_an_action_that_it_lacks():
    rows = [("a", "x", "end", 1, 0), ("a", "y", "pit", 1, 0), ("pit", "y", "pit", 1, -1)]
    table = tabulate([TransitionRow(*row) for row in rows], ["a"]).table
    solution = solve(table, 1.0)
    assert solution.values.tolist() == [0, -np.inf, 0]
    assert best_policy(table, solution)[:2].tolist() == [0, 1]


def test_an_even_policy_is_shared_among_each_states_own_actions():
    table = open_world("max-bias").transitions
    assert policy_values(table, np.full(table.legal.shape, 1 / 12), 1.0)[:2] == pytest.approx([-0.05, -0.1])


@pytest.mark.parametrize("name", ["gridworld", "baird", "machine"])
def test_a_world_that_is_meant_to_go_on_for_ever_gets_no_warning(name):
    world = open_world(name)
    assert goal_warning(world.table(world.resolve({})), 0.9) is None


def test_the_long_walk_has_the_values_of_the_books_chain():
    moves, paid = np.zeros((1000, 1000)), np.zeros(1000)
    for state, jump in itertools.product(range(1000), [*range(-100, 0), *range(1, 101)]):
        if 0 <= state + jump < 1000:
            moves[state, state + jump] += 1 / 200
        else:
            paid[state] += np.sign(jump) / 200
    world = open_world("walk1000")
    values = policy_values(world.transitions, np.full((1000, 2), 0.5), 1.0)
    assert values == pytest.approx(np.linalg.solve(np.eye(1000) - moves, paid))
    assert [world.state_names[state] for state in world.transitions.starts] == ["500"]


def test_bairds_first_values_are_the_books():
    features, weights = open_world("baird").own_features()
    assert (features @ weights).tolist() == [3] * 6 + [12]


def test_a_saved_graph_does_not_need_its_file():
    world = parse_world("state,action,next,chance,reward,noise\na,x,b,1,3,2", "gone.txt")
    reopened = open_record(record_of(world))
    assert (reopened.state_names, reopened.transitions.noise[0, 0, 0]) == (("a", "b"), 2)
    assert np.array_equal(reopened.transitions.outcomes, world.transitions.outcomes)
