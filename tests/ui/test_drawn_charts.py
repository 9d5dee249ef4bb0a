"""The charts, read off against their own axes."""

import math
import statistics

import numpy as np
from obvious_maze import CELLS, by_cell, exact_q
from pygame import FRect
from pytest import approx
from reading import labelled, maze_file, nearest, number
from user import User

from sim import api


def read_curve(user, title, unit, at):
    """The height of the blue curve under a title at these places along its axis, and the size of a pixel."""
    marks = user.marks()
    heading = labelled(marks, title)
    units = [mark.area for mark in marks if mark.text == unit and mark.area.y > heading.y and mark.area.x > heading.x]
    corner = min(units, key=lambda area: area.x)
    chart = FRect(heading.x - 5, heading.bottom, corner.right - heading.x + 5, corner.bottom - heading.bottom)
    ticks = [mark for mark in marks if chart.collidepoint(mark.area.center) and mark.area != corner]
    across = [(number(tick.text), tick.area.centerx) for tick in ticks if tick.area.centery == corner.centery]
    up = [(tick.area.centery, number(tick.text)) for tick in ticks if tick.area.centery != corner.centery]
    x_of, value_at = (np.poly1d(np.polyfit(*zip(*pairs, strict=True), 1)) for pairs in (across, up))
    heights = []
    for x in x_of(at):
        strip = user.pixels(FRect(x, chart.y, 1, corner.y - chart.y))[:, 0].astype(int)
        (rows,) = np.nonzero(strip[:, 2] - strip[:, 0] > 60)
        assert len(rows)
        heights.append(value_at(chart.y + (corner.y - chart.y) * rows.mean() / len(strip)))
    return heights, abs(value_at[1])


def test_the_curve_of_returns_reads_true_against_its_axes(tmp_path):
    """Ten episodes end in the pit on the left, and then ten at the goal on the right."""
    user = User(maze_file(tmp_path, "X S 3"), slip=0)
    user.press("left " * 10 + "right " * 10)
    heights, pixel = read_curve(user, "Return", "episodes", [3, 8, 18])
    assert heights == approx([-1, -1, 3], abs=2.5 * pixel)


def test_the_curve_of_distance_reads_true_against_its_axes():
    user, twin, exact, distances = (
        User("classic", initial_q=2).press("c"),
        api.make("classic", initial_q=2),
        exact_q(),
        [],
    )
    for _ in range(8):
        user.learn(100)
        q = by_cell(twin.train(steps=100).q)
        distances.append(math.sqrt(statistics.fmean(np.ravel([np.subtract(q[at], exact[at]) for at in CELLS]) ** 2)))
    heights, pixel = read_curve(user, "Distance from exact Q (RMS)", "steps", [200, 400, 700])
    assert heights == approx([distances[1], distances[3], distances[6]], abs=2.5 * pixel)


def test_a_flat_curve_of_huge_returns_gets_an_axis_with_different_ticks(tmp_path):
    """Every episode returns the same, and smoothing leaves only rounding errors between them."""
    user = User(maze_file(tmp_path, "S . # G"), living_reward=-999_999.9, step_limit=3000).learn(300_000)
    marks = user.marks()
    title = labelled(marks, "Return")
    ticks = [mark.text for mark in nearest(marks, title, 1, 0)[:2]]
    assert ticks[0] != ticks[1]
