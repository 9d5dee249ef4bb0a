"""Moves made by hand in a corridor, where every number on screen can be worked out on paper."""

import pytest
from formula_card import equations
from pytest import approx
from reading import (
    four_numbers,
    inside,
    maze_file,
    side_of,
    slider_value,
)
from uncompiled import uncompiled
from user import User

PAPER = {"slip": 0, "gamma": 0.8, "alpha": 0.5, "epsilon": 0, "initial_q": 0.5, "living_reward": -0.1}


@pytest.fixture
def corridor(tmp_path):
    with uncompiled():
        yield lambda **changes: User(maze_file(tmp_path, "S . . G"), **PAPER | changes)


def equation(user):
    (error, _, reward, *future, before), update = equations(user)
    return [
        reward.number,
        future[1].number if future else 0,
        before.number,
        error.number,
        before.number,
        update[0].number,
    ]


def test_the_equation_holds_the_numbers_of_the_update(corridor):
    user = corridor()
    # r, Q(s′), Q before, δ, and then before → after.
    assert equation(user.press("right")) == approx([-0.1, 0.5, 0.5, -0.2, 0.5, 0.4])
    assert equations(user)[0][3].number == 0.8
    assert equation(user.press("right right")) == approx([1, 0, 0.5, 0.5, 0.5, 0.75])
    assert equation(user.press("right right")) == approx([-0.1, 0.75, 0.4, 0.1, 0.4, 0.45])
    assert equation(user.press("b")) == approx([-0.1, 0.5, 0.4, -0.1, 0.4, 0.35])


def test_each_cell_shows_its_latest_td_error(corridor):
    user = corridor().press("right right right right up right")
    marks, theme = user.marks(), user.theme
    pills = [[(pill.text, pill.colour) for pill in inside(marks, user.square(0, at), "pill")] for at in range(4)]
    assert pills == [[("−.10", theme.worse)], [("+.10", theme.better)], [("+.50", theme.better)], []]
    assert inside(user.press("t").marks(), user.grid(), "pill") == []


def trace_sizes(user):
    """The largest trace mark in each cell, and the side that it is on."""
    marks, found = user.marks(), {}
    for at in range(4):
        square = user.square(0, at)
        if dots := [dot for dot in inside(marks, square, "dot") if dot.colour == user.theme.good]:
            largest = max(dots, key=lambda dot: dot.area.w)
            found[at] = largest.area.w, side_of(square, largest.area.center)
    return found


def test_traces_mark_the_path_and_fade_with_age(corridor):
    user = corridor(rule="sarsa", **{"lambda": 0.5}).press("right right up")
    sizes, sides = zip(*trace_sizes(user).values(), strict=True)
    assert sides == ("→", "→", "↑")
    assert sizes[0] < sizes[1] < sizes[2]
    # Each δ is −0.2, and reaches the first move with a weight of 1, γλ and (γλ)².
    first = 0.5 + 0.5 * -0.2 * (1 + 0.4 + 0.16)
    assert four_numbers(user.marks(), user.square(0, 0))[2] == approx(first, abs=0.0051)


@pytest.mark.parametrize(("living_reward", "colour"), [(-0.1, "worse"), (0.5, "better")])
def test_replay_marks_the_remembered_move(corridor, living_reward, colour):
    user = corridor(replay=True, batch=2, living_reward=living_reward).press("right")
    (mark,) = [
        mark
        for mark in inside(user.marks(), user.grid(), "icon")
        if mark.colour in (user.theme.better, user.theme.worse)
    ]
    square = user.square(0, 0)
    assert square.collidepoint(mark.area.center)
    assert (side_of(square, mark.area.center), mark.colour) == ("→", getattr(user.theme, colour))


def test_the_sliders_show_the_settings_in_force(corridor):
    marks = corridor(epsilon=0.25, slip=0.1).marks()
    shown = [slider_value(marks, label) for label in ("α step size", "γ discount", "ε explore", "slip")]
    assert shown == [0.5, 0.8, 0.25, 0.1]
