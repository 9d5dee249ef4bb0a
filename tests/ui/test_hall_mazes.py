"""Finite worlds in the hall view: large numbers, one V a cell, the greedy route and shared colours."""

from unittest import mock

import numpy as np
import pytest
from pygame import FRect
from reading import commonest_colour, four_numbers, inside, maze_file, number, opened, starting, wanderer
from uncompiled import uncompiled
from user import User

from sim import api
from sim.app.sources import source_of
from sim.app.viewing.greedy_route import greedy_route
from sim.ui.drawing import sprites
from sim.ui.panels import inspector
from sim.views.cells import LEVELS


def in_hall(user, *view):
    user.app.hall.chosen = view or ("world",)
    user.app.notice = None
    return user.press("z")


def patch(point, size=2):
    return FRect(point[0] - size / 2, point[1] - size / 2, size, size)


def has_colour(user, area, colour):
    return bool((user.pixels(area) == colour).all(axis=2).any())


def route(user):
    return list(greedy_route(user.run.layout, user.run.settings, source_of(user.panel).values()))


def solved(world):
    user = User(world)
    user.panel.iterate("value")
    return user.press("n " * 20)


@pytest.fixture
def rough(tmp_path):
    learner = wanderer()
    return opened(learner, tmp_path), learner.values(np.arange(12)).reshape(3, 4, 4)


def test_the_hall_gives_a_maze_all_the_room_and_writes_its_four_values(rough):
    user, q = rough
    marks = in_hall(user).marks()
    assert user.grid().h > 0.85 * user.session.canvas.area.h
    assert all(user.grid().collidepoint(mark.area.center) for mark in marks if mark.area.y > user.grid().y)
    for cell in (0, 0), (1, 2), (2, 3):
        assert four_numbers(marks, user.square(*cell)) == pytest.approx(q[cell], abs=0.0051)


@pytest.mark.parametrize("hall", [False, True])
def test_the_v_overlay_writes_each_cells_best_value_on_one_colour(rough, hall):
    user, q = rough
    user.panel.show("v", True)
    marks = (in_hall(user) if hall else user).marks()
    for cell in (0, 0), (1, 2), (2, 3):
        square = user.square(*cell)
        (written,) = inside(marks, square)
        assert number(written.text) == pytest.approx(q[cell].max(), abs=0.0051)
        sides = [(square.centerx + side * 0.4 * square.w, square.centery) for side in (-1, 1)]
        assert np.array_equal(*(commonest_colour(user.pixels(patch(side, 6))) for side in sides))


def test_cells_too_small_for_four_numbers_get_one():
    user = in_hall(User("frozenlake8").learn(200))
    (written,) = inside(user.marks(), user.square(1, 1))
    assert number(written.text) == pytest.approx(user.panel.live_run.values([9]).max(), abs=0.051)


@pytest.mark.parametrize("world", ["classic", "gridworld", "max-bias"])
@uncompiled()
def test_no_pill_in_the_hall_is_under_a_fortieth_of_the_height(world):
    user = in_hall(User(world).learn(300))
    with mock.patch.object(sprites, "badge", wraps=sprites.badge) as badge:
        user.resize((1280, 720))
    assert min(call.args[1] for call in badge.call_args_list) >= 720 / 40


def test_the_updated_value_and_the_one_it_leans_on_take_the_formulas_colours(tmp_path):
    user = in_hall(opened(wanderer(slip=0), tmp_path))
    leaned_on = user.panel.live_run.values([4])[0].argmax()
    user.press("up").rest()
    assert (user.panel.live_run.last.state, user.panel.live_run.last.next_state, leaned_on) == (8, 4, 3)
    for cell, colour in ((2, 0), user.theme.better), ((1, 0), user.theme.good):
        written = sorted(inside(user.marks(), user.square(*cell)), key=lambda mark: mark.area.y)
        assert [has_colour(user, mark.area, colour) for mark in written] == [True, False, False, False]


def test_the_route_is_carried_by_the_wind_and_through_a_teleport():
    windy = route(solved("windy"))  # The textbook's 15 steps, along the top and back to the goal from below.
    assert (len(windy), windy[:5], windy[-3:]) == (
        16,
        [(3, 0), (3, 1), (3, 2), (3, 3), (2, 4)],
        [(4, 9), (4, 8), (3, 7)],
    )
    assert route(solved("gridworld")) == [(0, 0), (0, 1), (4, 1), (3, 1), (2, 1), (1, 1), (0, 1)]


def test_the_route_takes_one_of_two_equal_ways_and_stops_where_nothing_is_known(tmp_path):
    assert route(User("classic")) == [(2, 0)]
    assert route(solved(maze_file(tmp_path, "G.S.G\n"))) == [(0, 2), (0, 1), (0, 0)]


def test_a_greedy_run_leaves_its_route_until_learning_goes_on(tmp_path):
    user = in_hall(opened(api.make("cliff").train(episodes=600), tmp_path))

    def drawn():
        edge, above = (user.square(row, 5) for row in (2, 1))
        return [has_colour(user, FRect(each.right - 1, each.y, 2, each.h), user.theme.text) for each in (edge, above)]

    assert drawn() == [False, False]
    user.press("g").wait(1)
    assert drawn() == [True, False]
    user.press("g").wait(1)
    assert drawn() == [True, False]
    user.learn(1)
    assert drawn() == [False, False]
    user.panel.show("route", True)
    user.wait(1)
    assert drawn() == [True, False]


def test_two_panels_on_one_task_do_not_colour_different_values_alike():
    def colours(*worlds):
        user = User(*worlds)
        for panel, value in zip(user.app.panels, (-40, -20), strict=False):
            panel.change({"initial_q": value})
            panel.reset()
        user.wait(2)
        return [panel.world.cells.values.scale for panel in user.session.view().panels]

    first, second = colours("cliff", "cliff")
    assert first == second
    low, high = first.levels(np.array([-40.0, -20.0]))
    assert high - low > LEVELS / 5
    assert colours("cliff", "classic")[0] == colours("cliff")[0]


@pytest.mark.parametrize("size", [(280, 320), (750, 110)])
def test_the_details_give_the_pointed_cells_values_and_then_the_verdict(rough, size):
    user, q = in_hall(rough[0]), rough[1]
    user.panel.pinned, user.app.hall.chosen = (1, 2), ("details",)

    def said():
        canvas = user.wait(1).session.canvas
        with mock.patch.object(type(canvas), "text", autospec=True, side_effect=type(canvas).text) as text:
            inspector.draw_large(canvas, FRect((0, 0), size), user.session.view().parts[0, "details"])
        return " | ".join(call.args[1] for call in text.call_args_list).replace("−", "-")

    assert all(words in said() for words in ("Row 2, column 3", "leads", "80%", *(f"{each:.2f}" for each in q[1, 2])))
    user.panel.show("exact", True)
    assert "True value at the start" in said()


def test_the_wind_fills_cells_that_show_nothing_else_and_a_goal_that_costs_is_a_flag():
    user = in_hall(User("windy"))
    for overlay in "q", "policy":
        user.panel.show(overlay, False)
    with mock.patch.object(sprites, "shapes", wraps=sprites.shapes) as icons:
        user.press("h").marks()
    assert any(call.args[2] is sprites.ICONS["flag"] for call in icons.call_args_list)
    windy, still = (user.pixels(patch(user.square(1, at).center, user.square(1, at).w / 2)) for at in (3, 1))
    assert np.ptp(windy[..., 1]) > 50
    assert np.ptp(still[..., 1]) == 0


def test_a_real_step_that_teaches_nothing_leaves_the_stage_to_planning():
    def outlined(rule):
        user = in_hall(User("dyna", rule=rule, initial_q=0).learn(1))
        assert user.run.last.td_error == 0
        return has_colour(user, user.grid(), user.theme.better)

    with uncompiled():
        assert outlined("q-learning")
        assert not outlined("dyna-q")


def test_a_mazes_waves_lie_as_the_maze_does():
    user = User("classic", agents=["linear"]).press("n")
    weights = user.run.model.weights
    weights[:] = 0
    weights[-1, 1] = 1  # Half a turn, from the top row to the bottom.
    user.panel.live_run.changes += 1
    label = user.wait(1).find("× 1.0")
    column = user.pixels(FRect(label.centerx, label.y - 40, 1, 34))[:, 0].astype(int)
    blueness = column[:, 2] - column[:, 0]
    q = user.run.values([0, 8])[:, -1]
    assert q[0] > 0 > q[1]
    assert blueness[0] > 0 > blueness[-1]


def test_the_tag_of_a_slow_step_stays_within_a_row_that_fills_its_room(tmp_path):
    user = in_hall(User(maze_file(tmp_path, "S . G"), living_reward=-1), "world").press("right")
    user.resize((1280, 440))
    user.panel.motion.begin(4)
    assert user.grid().inflate(2, 2).contains(starting(user.marks(), "before").area)
