"""The exact solver, against published values and slow, obvious oracles."""

import itertools
import threading
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim import first_use
from sim.solver.solver import (
    NoFiniteAnswer,
    backup,
    best_actions,
    best_policy,
    goal_warning,
    policy_values,
    solve,
    start_value,
)
from sim.worlds.catalog import open_world
from sim.worlds.graph.tabulate import TransitionRow, tabulate
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.maze.maze import DOWN, LEFT, RIGHT, UP, transitions
from sim.worlds.transitions import OUTCOME, TransitionTable

CLASSIC = "...G/.#.X/S..."


def table_of(rows, slip=0.2, living_reward=0.0):
    return transitions(parse_maze(rows.replace("/", "\n")), slip, living_reward)


def always(table, action):
    return np.eye(table.outcomes.shape[1])[np.broadcast_to(action, len(table.live))]


def floor(side):
    return "/".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])


def value_iteration(table, gamma):
    outcomes, values = table.outcomes.tolist(), [0.0] * len(table.live)
    while True:
        q = [
            [sum(p * (r + (0 if ends else gamma * values[to])) for p, r, to, ends, _ in action) for action in state]
            for state in outcomes
        ]
        before, values = values, [max(row) for row in q]
        if np.abs(np.subtract(before, values)).max() < 1e-12:
            return np.array(q)


def exact_values(table, actions, gamma):
    """A policy's values by Gauss–Jordan elimination in fractions, for γ below 1."""
    size = len(actions)
    rows = [[Fraction(state == other) for other in range(size + 1)] for state in range(size)]
    for state, row in enumerate(rows):
        branches = table.outcomes[state, actions[state]].tolist()
        total = sum(Fraction(branch[0]) for branch in branches)
        for chance, reward, to, ends, _ in branches:
            row[size] += Fraction(chance) / total * Fraction(reward)
            row[to] -= 0 if ends else gamma * Fraction(chance) / total
    for pivot, other in itertools.permutations(range(size), 2):
        if share := rows[other][pivot] / rows[pivot][pivot]:
            rows[other] = [a - share * b for a, b in zip(rows[other], rows[pivot], strict=True)]
    return [row[size] / row[state] for state, row in enumerate(rows)]


def exact_best(table, gamma):
    """Policy iteration in fractions."""
    actions = [0] * len(table.live)
    while True:
        values, improved = exact_values(table, actions, gamma), list(actions)
        for state, choices in enumerate(table.outcomes.tolist()):
            q = [
                sum(Fraction(p) * (Fraction(r) + (0 if ends else gamma * values[to])) for p, r, to, ends, _ in choice)
                / sum(Fraction(branch[0]) for branch in choice)
                for choice in choices
            ]
            if max(q) > q[actions[state]]:
                improved[state] = q.index(max(q))
        if improved == actions:
            return values
        actions = improved


ALMOST_ONE = 1 - Fraction(1, 10**60)


def in_the_limit(values):
    """Values at `ALMOST_ONE` as they are at γ 1."""
    return np.array([float(value) if abs(value) < 1e30 else np.inf * float(value) for value in values])


@st.composite
def mazes(draw, side):
    rows, columns = draw(st.integers(1, side)), draw(st.integers(2, side))
    cells = draw(st.lists(st.sampled_from(".......##GXHC5"), min_size=rows * columns, max_size=rows * columns))
    cells[draw(st.integers(0, len(cells) - 1))] = "S"
    return "/".join(" ".join(cells[row * columns : (row + 1) * columns]) for row in range(rows))


slips = st.sampled_from([0, 0.01, 0.2, 2 / 3, 1])
living_rewards = st.sampled_from([0, 0, -0.04, -2, 0.1])


def test_without_slip_values_are_powers_of_gamma():
    table = table_of(CLASSIC, slip=0)
    expected = [0.81, 0.9, 1, 0.729, 0.9, 0.6561, 0.729, 0.81, 0.729]
    assert solve(table, 0.9).values[table.live] == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize(
    ("gamma", "living_reward", "published", "digits"),
    [
        (1, -0.04, [0.812, 0.868, 0.918, 0.762, 0.660, 0.705, 0.655, 0.611, 0.388], 3),  # Russell and Norvig
        (0.9, 0, [0.64, 0.74, 0.85, 0.57, 0.57, 0.49, 0.43, 0.48, 0.28], 2),  # Berkeley's BookGrid
    ],
)
def test_textbook_values_follow_by_the_exit_convention(gamma, living_reward, published, digits):
    table = table_of(CLASSIC, living_reward=living_reward)
    theirs = living_reward + gamma * solve(table, gamma).values[table.live]
    assert theirs.round(digits).tolist() == published


@pytest.mark.parametrize(
    ("name", "gamma", "published"), [("frozenlake", 0.99, 0.542026), ("frozenlake", 1, 0.823529), ("cliff", 1, -13)]
)
def test_start_values_of_gymnasiums_worlds(name, gamma, published):
    world = open_world(name)
    table = world.table(world.resolve({}))
    assert start_value(table, solve(table, gamma).values) == pytest.approx(published, abs=5e-7)


def test_a_hundred_backups_give_frozen_lakes_best_success_within_its_limit():
    table, values = table_of("SFFF/FHFH/FFFH/HFFG", slip=2 / 3), np.zeros(16)
    for _ in range(100):
        values = backup(table, values, 1).max(axis=1)
    assert start_value(table, values) == pytest.approx(0.744, abs=5e-4)


def test_the_random_walk_is_worth_sixths():
    table = table_of("H..S..G", slip=0)
    values = policy_values(table, (always(table, LEFT) + always(table, RIGHT)) / 2, 1)
    assert values == pytest.approx([0, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 0], abs=1e-14)


@settings(max_examples=60)
@given(mazes(6), slips, living_rewards, st.sampled_from([0, 0.5, 0.9]))
def test_it_agrees_with_plain_value_iteration(rows, slip, living_reward, gamma):
    table = table_of(rows, slip, living_reward)
    solution, q = solve(table, gamma), value_iteration(table, gamma)
    assert solution.q == pytest.approx(q, abs=1e-10)
    assert solution.values == pytest.approx(q.max(axis=1), abs=1e-10)


def check_undiscounted(table):
    expected = in_the_limit(exact_best(table, ALMOST_ONE))
    if np.isinf(expected[table.starts]).any():
        with pytest.raises(NoFiniteAnswer):
            solve(table, 1)
    else:
        assert solve(table, 1).values == pytest.approx(expected, rel=1e-10, abs=1e-10)


@settings(max_examples=150)
@given(mazes(4), slips, living_rewards)
def test_gamma_1_is_the_limit_of_exact_arithmetic(rows, slip, living_reward):
    check_undiscounted(table_of(rows, slip, living_reward))


@settings(max_examples=60)
@given(mazes(4), slips, living_rewards, st.sampled_from([0.999, 1 - 1e-6, 1 - 1e-9]))
def test_gamma_near_1_keeps_its_digits(rows, slip, living_reward, gamma):
    table = table_of(rows, slip, living_reward)
    expected = [float(value) for value in exact_best(table, Fraction(gamma))]
    assert solve(table, gamma).values == pytest.approx(expected, rel=1e-9, abs=1e-10)


@settings(max_examples=100)
@given(mazes(4), slips, living_rewards, st.integers(0, 99), st.sampled_from([0.9, 1]))
def test_any_policys_values_match_exact_arithmetic(rows, slip, living_reward, seed, gamma):
    table = table_of(rows, slip, living_reward)
    actions = np.random.default_rng(seed).integers(4, size=len(table.live))
    expected = in_the_limit(exact_values(table, actions, min(Fraction(gamma), ALMOST_ONE)))
    values = policy_values(table, always(table, actions), gamma)
    undefined = np.isnan(values)  # Both endless gain and endless loss can follow.
    assert values[~undefined] == pytest.approx(expected[~undefined], rel=1e-10, abs=1e-10)
    assert np.isinf(expected[undefined]).all()


@pytest.mark.parametrize(("living_reward", "expected"), [(-0.04, 0.745308), (0, 1)])
def test_the_classic_maze_has_an_answer_at_gamma_1(living_reward, expected):
    table = table_of(CLASSIC, living_reward=living_reward)
    assert start_value(table, solve(table, 1).values) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("rows", "living_reward", "cause"), [(CLASSIC, 0.1, "collect"), ("S.#G", -0.04, "pays")])
def test_an_endless_total_is_refused(rows, living_reward, cause):
    with pytest.raises(NoFiniteAnswer, match=f"no finite answer exists.*{cause}"):
        solve(table_of(rows, living_reward=living_reward), 1)


def test_a_sealed_pocket_does_not_spoil_the_rest():
    solution = solve(table_of("SG#.", slip=0, living_reward=-1), 1)
    assert solution.values.tolist() == [1, 0, 0, -np.inf]
    assert solution.q[0].tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("gamma", [0.9, 1 - 2**-53, 1])
@pytest.mark.parametrize("slip", [0, 0.2])
def test_idling_for_free_beats_a_bad_exit(slip, gamma):
    assert solve(table_of("S./.X", slip), gamma).values == pytest.approx(0, abs=1e-14)


@pytest.mark.parametrize(("back", "expected"), [(-3, [2, 0]), (-2, [2, 0]), (-1, None)])
def test_a_loop_of_gains_and_losses_counts_by_its_total(back, expected):
    """Action 0 passes between two states, paying 2 there and `back` back. Action 1 ends the episode."""
    outcomes = np.array([[[(1, 2, 1, 0, 0)], [(1, 0, 0, 1, 1)]], [[(1, back, 0, 0, 0)], [(1, 0, 1, 1, 1)]]], OUTCOME)
    table = TransitionTable(outcomes, np.array([0]), np.ones(2, bool), np.zeros(2, bool))
    circling = {-3: -np.inf, -2: np.nan, -1: np.inf}[back]
    np.testing.assert_array_equal(policy_values(table, always(table, 0), 1), [circling] * 2)
    if expected is None:
        with pytest.raises(NoFiniteAnswer):
            solve(table, 1)
    else:
        assert solve(table, 1).values.tolist() == expected


@pytest.mark.parametrize("side", [6, 30])
def test_a_policy_that_flees_the_only_exit_still_gets_there(side):
    table = table_of(floor(side))
    values = policy_values(table, (always(table, LEFT) + always(table, UP)) / 2, 1)
    assert values[table.live] == pytest.approx(1, abs=1e-12)


def test_values_far_from_the_goal_keep_their_digits_and_their_arrows():
    table = table_of("S" + "." * 298 + "G", slip=0)
    solution = solve(table, 0.5)
    assert solution.values[0] == pytest.approx(0.5**298, rel=1e-12, abs=0)
    assert best_actions(solution.q)[0].tolist() == [False, False, True, False]


def test_a_large_lake_satisfies_the_bellman_equation():
    cells = np.random.default_rng(0).choice(list("FFFFH"), (60, 60))
    cells[0, 0], cells[-1, -2:] = "S", ("F", "G")
    table = table_of("/".join(map("".join, cells)), slip=2 / 3)
    solution = solve(table, 0.99)
    assert solution.values.max() > 0.3
    assert solution.q.max(axis=1) == pytest.approx(solution.values, abs=1e-13)


@pytest.mark.parametrize("slip", [0, 0.2])
def test_the_best_policy_finishes_where_walking_into_walls_ties(slip):
    table = table_of(CLASSIC, slip)
    policy = always(table, best_policy(table, solve(table, 1)))
    assert policy_values(table, policy, 1)[table.live] == pytest.approx(1)


def test_a_backup_of_some_states_is_part_of_the_whole():
    table, values = table_of(CLASSIC), np.arange(12.0)
    assert backup(table, values, 0.5, slice(6, 7))[0, DOWN] == pytest.approx(0.8 * 5 + 0.1 * 3 - 0.1)
    assert np.array_equal(backup(table, values, 0.5, slice(4, 9)), backup(table, values, 0.5)[4:9])


def test_several_starts_are_averaged():
    table = table_of("S.SG", slip=0)
    assert start_value(table, solve(table, 0.5).values) == pytest.approx((0.25 + 1) / 2)


GAUNTLET = "/".join(["H" * 12, "S" + "." * 10 + "G", "H" * 12])


@pytest.mark.parametrize(
    ("rows", "slip", "words"),
    [
        ("S..", 0.2, "no exit"),
        ("S#G", 0.2, "cannot be reached from the start"),
        ("SX.G", 0.2, "cannot be reached from the start"),
        ("S 1 # 10", 0.2, "cannot be reached from the start"),
        ("S#SG", 0.2, "every start"),
        (GAUNTLET, 2 / 3, "hardly"),
    ],
)
def test_a_goal_out_of_reach_is_reported(rows, slip, words):
    assert words in goal_warning(table_of(rows, slip))


@pytest.mark.parametrize("rows", [CLASSIC, GAUNTLET, "S.X", "SG#H"])
def test_a_goal_within_reach_is_not(rows):
    assert goal_warning(table_of(rows), 0.9) is None


def test_a_goal_that_discounting_hides_is_reported():
    table = table_of("S" + "." * 198 + "G")
    assert "199 moves" in goal_warning(table, 0.9)
    assert goal_warning(table, 0.99) is None


@pytest.mark.parametrize("name", ["classic", "frozenlake8", "cliff"])
def test_small_worlds_are_solved_without_the_compiler_to_the_same_bits(name, monkeypatch):
    world = open_world(name)
    table = world.table(world.resolve({}))
    monkeypatch.setattr(first_use, "SMALL_LOOP", first_use.Costs(compiling=0, plain_item=1))
    compiled = solve(table, 0.97).q
    monkeypatch.undo()
    monkeypatch.setattr(first_use, "when_loaded", lambda *_: threading.Event())
    monkeypatch.setattr(first_use, "is_cached", lambda *_: False)
    monkeypatch.setattr(first_use, "kernel", None)
    assert np.array_equal(solve(table, 0.97).q, compiled)


@pytest.mark.parametrize(("gamma", "exits"), [(0.95, 0), (0.999, 20), (1, 20)])
def test_a_large_tangled_graph_is_solved_without_factorising(gamma, exits):
    rng, states = np.random.default_rng(exits), 2000
    leads, pays = rng.integers(states + exits, size=(states, 2, 3)), -rng.random((states, 2, 3))
    rows = [TransitionRow(str(at[0]), str(at[1]), str(leads[at]), 1 / 3, pays[at]) for at in np.ndindex(leads.shape)]
    with mock.patch("scipy.sparse.linalg.splu", side_effect=AssertionError):
        values = solve(tabulate(rows, ["0"]).table, gamma).values[:states]
    backed_up = (pays + gamma * np.append(values, np.zeros(exits))[leads]).mean(axis=2).max(axis=1)
    assert values == pytest.approx(backed_up, rel=1e-13)
