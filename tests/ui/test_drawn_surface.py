"""The smooth map, read by its own axis labels and colour key, and held against the agent's values."""

import itertools
import math
from unittest import mock

import numpy as np
import pytest
from pygame import FRect
from pytest import approx
from reading import nearest, number, starting
from user import User

from sim.analysis.fine_map import FineMap
from sim.analysis.fourier_waves import waves_in_slice
from sim.analysis.recent_path import RecentPath
from sim.app.jobs import Jobs
from sim.app.live_run import MOST_TRACED, LiveRun
from sim.ui.maps import shading
from sim.views.cells import LEVELS


def trained(world, steps=6000, **choices):
    user = User(world, **choices)
    user.panel.shown = {"policy"}
    return user.learn(steps).wait(4)


@pytest.fixture(scope="module")
def pole():
    return trained("cartpole")


def state_at(user, x, y):
    """Cart-pole's state at a point of the map, as the labels give it."""
    area, state = user.grid(), list(user.panel.live_run.present)
    state[2] = math.radians(np.interp(x, (area.left, area.right), (-12, 12)))
    state[3] = math.radians(np.interp(y, (area.top, area.bottom), (75, -75)))
    return state


def points(area, count):
    shares = np.linspace(0.03, 0.97, count)
    return [(int(area.x + x * area.w), int(area.y + y * area.h)) for x, y in itertools.product(shares, shares)]


def misreadings(user, title, state_of, sign=1):
    """How far each point's colour is from its value, as a share of the key."""
    user.panel.shown = set()
    marks = user.marks()
    ends = [number(mark.text) for mark in nearest(marks, starting(marks, title).area, 0, 1)[:2]]
    ramp, errors = np.array(shading.colours(user.theme)[:LEVELS]), []
    dot = next(mark.area for mark in marks if mark.kind == "dot" and user.grid().collidepoint(mark.area.center))
    for point in points(user.grid(), 14):
        if math.dist(point, dot.center) > 50:
            level = np.abs(ramp - user.pixels(FRect(point, (1, 1)))[0, 0]).sum(axis=1).argmin()
            value = sign * user.run.values([state_of(point[0] + 0.5, point[1] + 0.5)]).max()
            errors.append(level / (LEVELS - 1) - np.clip((value - ends[0]) / (ends[1] - ends[0]), 0, 1))
    user.panel.shown = {"policy"}
    return np.abs(errors)


def test_the_colour_at_a_point_is_the_best_value_there(pole):
    assert {"−12°", "+12°", "−75°/s", "+75°/s"} <= {text for text, _ in pole.texts()}
    assert misreadings(pole, "Best Q", lambda x, y: state_at(pole, x, y)).max() < 0.03


def test_tiles_show_their_own_steps_as_a_cost():
    user = trained("mountaincar", 3000)
    area = user.session.canvas.pixels(user.grid())

    def state_of(x, y):
        return np.interp(x, (area.left, area.right), (-1.2, 0.6)), np.interp(y, (area.top, area.bottom), (0.07, -0.07))

    assert misreadings(user, "Cost-to-go", state_of, sign=-1).max() < 0.015


def test_the_line_runs_where_the_greedy_action_changes_and_tags_name_the_sides(pole):
    tags = [(text, area) for text, area in pole.texts() if text.startswith("push ")]
    assert sorted(text for text, _ in tags) == ["push ←", "push →"]
    for text, area in tags:
        assert "←→"[pole.run.values([state_at(pole, *area.center)]).argmax()] == text[-1]

    area, checked = pole.grid(), 0
    for x in np.linspace(area.left + 20, area.right - 20, 12).round():
        ys = np.arange(round(area.top) + 4, round(area.bottom) - 4)
        best = pole.run.values([state_at(pole, x + 0.5, y + 0.5) for y in ys]).argmax(axis=1)
        for y in ys[1:][best[1:] != best[:-1]]:
            assert pole.pixels(FRect(x - 1, y - 2, 3, 4)).min(axis=2).max() > 200
            checked += 1
    assert checked > 5


def test_q_brings_the_numbers_back(pole):
    def numbers():
        return [text for text, area in pole.texts() if pole.grid().contains(area) and "push" not in text]

    assert not numbers()
    pole.press("q")
    assert len(numbers()) == 72
    pole.press("q")


def test_the_waves_add_up_to_the_value(pole):
    run, state = pole.run, (0.7, -0.4, 0.05, 0.9)
    basis = run.model.features
    shares = (np.array(state) - basis.low) / (basis.high - basis.low)
    for axes in ((2, 3), (3, 0)):
        waves = waves_in_slice(basis, run.model.weights[1], state, axes)
        a, u = shares[list(axes)]
        total = sum(each.weight * math.cos(math.pi * (each.across * a + each.up * u) + each.phase) for each in waves)
        assert total == approx(run.values([state])[0, 1], abs=1e-4)


def test_the_path_holds_only_real_steps_of_this_episode(pole):
    run, twin, path, real = pole.run.copy(), pole.run.copy(), RecentPath(), []
    longest = 0
    for steps in [1, 2, 1, 7, 1, 3, 2] * 40:
        for _ in range(steps):
            real = [] if twin.last.ended else real
            last = twin.step()
            real.append((last.state, last.next_state))
        run.advance(steps)
        path.note(run)
        known = list(itertools.pairwise(path.states))
        assert known and known == real[-len(known) :]
        longest = max(longest, len(known))
    assert longest == 7  # The last of three steps at once, then 2, 1, 2 and 1.
    assert run.episodes > pole.run.episodes


def test_at_speed_the_path_is_the_latest_steps_unbroken(pole):
    live_run = LiveRun(pole.run.copy(), Jobs(simulated=True))
    twin = pole.run.copy()
    real = [twin.step() for _ in range(53)]
    live_run.advance(53)
    live_run.inspect(None)
    begun = max((number + 1 for number, step in enumerate(real[:-1]) if step.ended), default=0)
    expected = [(step.state, step.next_state) for step in real[max(begun, 53 - MOST_TRACED - 1) :]]
    assert len(expected) > 2
    assert list(itertools.pairwise(live_run.value_map.path.states)) == expected


def test_a_slow_agent_is_read_within_the_time_given_and_coarsely_first(pole):
    run, clock, values = pole.run, [0.0], pole.run.values

    def slow(states, name=None):
        clock[0] += 0.0002 * len(states)
        return values(states, name)

    fine, sizes = FineMap(run, run.cells, (2, 3), 14), []
    with mock.patch.object(run, "values", slow), mock.patch("time.perf_counter", lambda: clock[0]):
        while not sizes or not fine.current:
            began = clock[0]
            fine.refresh(run.state, "paused", 0.01)
            assert clock[0] - began < 0.0101
            sizes.append(fine.samples.values.size if fine.samples else 0)
    assert 0 < sizes[1] < sizes[-1] / 10 and sizes == sorted(sizes)


def test_the_hall_shows_one_pole_and_one_map():
    texts = [text for text, _ in User("cartpole").press("z").wait(40).texts()]
    assert texts.count("angle θ") == 1 and not any(text.endswith("m/s") for text in texts)
