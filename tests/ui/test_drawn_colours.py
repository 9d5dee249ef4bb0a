"""Colours mean what the colour bar says, whatever the size of the numbers."""

import functools
import re

import numpy as np
import pytest
from obvious_maze import CELLS, by_cell
from pygame import FRect
from reading import SIDES, blueness, labelled, maze_file, number, opened, wanderer, wedge_colour
from uncompiled import uncompiled
from user import User, overwrite_weights

from sim import api


def colour_bar(user, title="Q-value"):
    """Its three numbers, and its colours from left to right."""
    marks = user.marks()
    top = labelled(marks, title)
    below = [mark for mark in marks if top.bottom < mark.area.y < top.bottom + 30 and mark.area.x > top.x - 2][:3]
    left, right = below[0].area, below[2].area
    strip = user.pixels(FRect(left.x, top.bottom, right.right - left.x, left.y - top.bottom)).astype(int)
    row = max(strip, key=lambda row: np.abs(row - user.theme.panel).sum())
    return [number(mark.text) for mark in below], row


def assert_wedges_match_the_bar(user, values, title="Q-value"):
    ends, bar = colour_bar(user, title)
    for (cell, side), value in values.items():
        at = round(np.interp(value, ends, (0, len(bar) / 2, len(bar) - 1)))
        near, seen = bar[max(at - 3, 0) : at + 4], wedge_colour(user, user.square(*cell), side)
        assert (near.min(axis=0) - 3 <= seen).all() and (seen <= near.max(axis=0) + 3).all(), (cell, side)
    assert blueness(bar[0]) < 0 < blueness(bar[-1])


@pytest.mark.parametrize("theme", ["", "h"])
def test_a_wedge_has_the_colour_that_the_bar_gives_its_value(theme, tmp_path):
    learner = wanderer()
    q = by_cell(learner.q)
    values = {(cell, side): q[cell][action] for cell in CELLS for action, side in enumerate(SIDES)}
    assert_wedges_match_the_bar(opened(learner, tmp_path).press(f"{theme} a t"), values)


@pytest.mark.parametrize(
    "exits", [(10, -20, -50, -100), (1, -3, -30, -100), (-1, -20, -50, -100), (1, -100, -3000, -100_000)], ids=str
)
@pytest.mark.parametrize(("keys", "title"), [("left down right up", "Q-value"), ("i n", "Q by value iteration")])
def test_very_bad_moves_differ_in_colour(exits, keys, title, tmp_path):
    maze = maze_file(tmp_path, "# {3} #\n{0} S {2}\n# {1} #".format(*exits))
    user = User(maze, slip=0, alpha=1).press(f"a t {keys}").rest()
    blues = [blueness(wedge_colour(user, user.square(1, 1), side)) for side in SIDES]
    assert (np.diff(blues) < -20).all()
    assert colour_bar(user, title)[0][0] <= min(exits)
    assert_wedges_match_the_bar(user, {((1, 1), side): value for side, value in zip(SIDES, exits, strict=True)}, title)


def test_the_cliff_does_not_wash_out_the_way_to_the_goal():
    user = User("cliff").press("a i" + " n" * 15)
    path = [blueness(wedge_colour(user, user.square(2, column), "→")) for column in range(11)]
    assert (np.diff(path) > 5).all()
    assert blueness(wedge_colour(user, user.square(2, 5), "↓")) < -100


@functools.cache
def trained(world, agent):
    return api.make(world, agent=agent).train(steps=300)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("weights", [[1e99], [-1e99], [1e-300], [1e99, -1e99, 1e-300, 0, 7]], ids=str)
@pytest.mark.parametrize(
    ("world", "agent", "keys"),
    [
        ("classic", "tabular", "d c i n"),
        ("cliff", "tabular", "d c i n"),
        ("cliff", "linear", "c"),
        ("cartpole", "binned", "t"),
        ("cartpole", "linear", "t"),
        ("cartpole", "neural", "t"),
    ],
)
def test_a_run_with_extreme_weights_is_drawn(world, agent, keys, weights, tmp_path):
    trained(world, agent).save(tmp_path / "run.tdlab")
    overwrite_weights(tmp_path / "run.tdlab", weights)
    user = User("classic", drawn=False).drop(tmp_path / "run.tdlab").start_drawing()
    assert "step 300" in user.reads()
    assert not re.search(r"\b(nan|inf)\b|e\+", user.press(keys).reads())


@pytest.mark.parametrize("keys", ["", "z"])
@uncompiled()
def test_a_graph_shows_its_scale_and_a_gain_is_never_orange(keys, tmp_path):
    rows = "state,action,next,chance,reward\nfork,less,end,1,489\nfork,more,end,1,600\nfork,pay,end,1,-300"
    (tmp_path / "fork.txt").write_text(rows)
    user = User(str(tmp_path / "fork.txt"), alpha=1, epsilon=1).learn(50).press(f"t {keys}").wait(1)
    assert "Q-value | −1000 | 1000" in user.reads().replace(",", "")
    grounds = [
        blueness(np.median(user.pixels(user.find(name).inflate(8, 0)), (0, 1))) for name in ("pay", "less", "more")
    ]
    assert grounds[0] < 0 < grounds[1] < grounds[2]


def test_the_hall_shows_the_slope_of_raw_features():
    user = User("cartpole", agents=["linear"], features="raw").learn(12_000).press("z").wait(1)
    top, bottom, right = (user.find(words) for words in ("+75°/s", "−75°/s", "+12°"))
    column = user.pixels(FRect(right.x - 30, top.bottom, 4, bottom.top - top.bottom))[:, 0]
    assert np.ptp([blueness(column[0]), blueness(column[-1])]) > 60
