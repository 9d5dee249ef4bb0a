"""What a maze's panel shows, held against the agent's table and a slow solver of our own."""

import statistics

import numpy as np
import pytest
from formula_card import sweep_sum
from obvious_maze import CELLS, START, ZEROS, backup, best_actions, by_cell, exact_q
from pytest import approx
from reading import (
    SIDES,
    arrows,
    beside,
    column,
    four_numbers,
    inside,
    maze_file,
    number,
    numbers,
    opened,
    slider_value,
    starting,
    towards,
    wanderer,
)
from user import User

from sim import api

TWO_PLACES, THREE_PLACES = 0.0051, 0.00051
EXACT = exact_q()


@pytest.fixture(scope="module")
def learner():
    return wanderer()


@pytest.fixture
def q(learner):
    return by_cell(learner.q)


@pytest.fixture
def user(learner, tmp_path):
    return opened(learner, tmp_path)


def test_the_oracle_agrees_with_the_published_values():
    """Berkeley's CS188 pays the exit a step later, so its 0.49 and 0.85 are ours times γ."""
    assert [0.9 * max(EXACT[cell]) for cell in (START, (0, 2))] == approx([0.49, 0.85], abs=TWO_PLACES)


def test_each_q_value_is_written_on_its_own_side(user, q):
    marks = user.marks()
    for cell in CELLS:
        assert four_numbers(marks, user.square(*cell)) == approx(q[cell], abs=TWO_PLACES), cell


def open_room(folder, side):
    """Its goal is in the middle, so the best moves go all four ways."""
    rows = [["."] * side for _ in range(side)]
    rows[0][0], rows[side // 2][side // 2] = "S", "G"
    return wanderer(maze_file(folder, "\n".join(map(" ".join, rows))), initial_q=0, step_limit=10**6)


@pytest.mark.parametrize("side", [3, 11, 17], ids=["four numbers", "one number", "no numbers"])
def test_arrows_point_at_the_best_action(side, tmp_path):
    learner = open_room(tmp_path, side)
    best = {divmod(state, side): best_actions(values) for state, values in enumerate(learner.q.tolist())}
    expected = {cell: SIDES[actions[0]] for cell, actions in best.items() if len(actions) == 1}
    assert set(expected.values()) == set(SIDES)
    assert dict(zip(expected, arrows(opened(learner, tmp_path), expected), strict=True)) == expected


def test_a_small_cell_shows_its_best_value(tmp_path):
    learner = open_room(tmp_path, 11)
    user = opened(learner, tmp_path)
    marks = user.marks()
    written = [[number(mark.text) for mark in inside(marks, user.square(*cell))] for cell in np.ndindex(11, 11)]
    assert written.pop(60) == []
    assert np.ravel(written) == approx(np.delete(learner.q.max(axis=1), 60), abs=TWO_PLACES)


def test_the_inspector_lists_learned_and_exact_values(user, q):
    for row, col in CELLS[::2]:
        marks = user.hover(user.cell(row, col)).marks()
        assert numbers(starting(marks, "Row ").text) == [row + 1, col + 1]
        assert column(marks, "Q") == approx(q[row, col], abs=TWO_PLACES)
        assert column(marks, "exact") == approx(EXACT[row, col], abs=TWO_PLACES)


def test_exact_values_follow_a_change_of_discount(user):
    marks = user.slide("γ discount", 0.5).hover(user.cell(0, 1)).marks()
    gamma = slider_value(marks, "γ discount")
    assert gamma == approx(0.5, abs=0.1)
    assert column(marks, "exact") == approx(exact_q(gamma=gamma)[0, 1], abs=TWO_PLACES)


@pytest.mark.parametrize(
    ("cell", "side", "expected"),
    [
        ((2, 0), "←", {"stays": "90%", "up": "10%"}),
        ((0, 1), "→", {"right": "80%", "stays": "20%"}),
        ((1, 2), "↑", {"up": "80%", "exit −1": "10%", "stays": "10%"}),
    ],
)
def test_the_inspector_says_where_a_move_leads(user, cell, side, expected):
    marks = user.hover(towards(user.square(*cell), side)).marks()
    assert starting(marks, "Where").text == f"Where {side} leads"
    assert {label: beside(marks, label) for label in expected} == expected


def test_wrong_arrows_are_ringed_and_counted(user, q):
    wrong = [cell for cell in CELLS if best_actions(q[cell]) != best_actions(EXACT[cell])]
    assert 0 < len(wrong) < len(CELLS)
    assert number(beside(user.press("c").marks(), "wrong arrows")) == len(wrong)
    assert [cell for cell in CELLS if (user.pixels(user.square(*cell)) == user.theme.bad).all(axis=2).any()] == wrong


def test_a_cell_shows_the_expected_td_error_of_its_last_move(tmp_path):
    frozen = api.make("classic", alpha=0, initial_q=0.5)
    user = opened(frozen, tmp_path).press("t d down left")
    marks, q = user.marks(), {cell: [0.5] * 4 for cell in CELLS}
    (pill,) = inside(marks, user.square(*START), "pill")
    assert number(pill.text) == approx(backup(q)[START][0] - 0.5, abs=TWO_PLACES)


def test_prediction_is_compared_with_its_own_policy(tmp_path):
    learner = wanderer(rule="prediction", policy="random")
    user, values = opened(learner, tmp_path).press("c"), by_cell(learner.q)
    marks, exact = user.marks(), {cell: statistics.fmean(q) for cell, q in exact_q(statistics.fmean).items()}
    assert number(beside(marks, "this policy")) == approx(exact[START], abs=THREE_PLACES)
    for cell in CELLS:
        (error,) = inside(marks, user.square(*cell))
        assert number(error.text) == approx(values[cell][0] - exact[cell], abs=TWO_PLACES)


def test_value_iteration_shows_each_sweep():
    user, sweeps = User("classic").press("i"), [ZEROS]
    for _ in range(4):
        sweeps.append(backup(sweeps[-1]))
    for key, sweep in (("n", 1), ("n", 2), ("n", 3), ("n", 4), ("b", 3)):
        marks, q = user.press(key).marks(), sweeps[sweep]
        for cell in CELLS:
            assert four_numbers(marks, user.square(*cell)) == approx(q[cell], abs=TWO_PLACES)
        changes = {cell: abs(max(q[cell]) - max(sweeps[sweep - 1][cell])) for cell in CELLS}
        row, col = most = max(changes, key=changes.get)
        story = numbers(starting(marks, "Value iteration, sweep").text)
        assert story == approx([sweep, changes[most], row + 1, col + 1], abs=0.0001)
        assert numbers(sweep_sum(user))[-1] == approx(max(q[most]), abs=THREE_PLACES)
