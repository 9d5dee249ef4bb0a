"""What sets each algorithm apart on screen, from moves made by hand in a corridor."""

from unittest import mock

import numpy as np
import pygame
import pytest
from pygame import FRect
from pytest import approx
from reading import column, four_numbers, inside, labelled, maze_file, nearest, number, towards
from uncompiled import uncompiled
from user import User

from sim.app.step_animation import StepAnimation
from sim.ui.maps import td_errors

PAPER = {"slip": 0, "gamma": 0.8, "alpha": 0.5, "epsilon": 0, "initial_q": 0, "living_reward": 0}


@pytest.fixture
def corridor(tmp_path):
    with uncompiled():
        yield lambda **changes: User(maze_file(tmp_path, "S . . . G"), **PAPER | changes)


def frames(user, count):
    """The last step's backups, played slowly."""
    motion = user.panel.motion
    motion.begin(4)
    for share in (np.arange(count) + 0.5) / count:
        motion.elapsed = 3.2 + 0.8 * share
        yield user.marks()


def rightward(user, marks):
    return [four_numbers(marks, user.square(0, at))[2] for at in range(4)]


def ink(user, point, colour, size):
    """How many pixels of this colour lie round a point."""
    user.marks()
    return int((user.pixels(FRect(point[0] - size / 2, point[1] - size / 2, size, size)) == colour).all(axis=2).sum())


def pills(user, marks, wanted=str.isdigit):
    return {pill.text: pill.area.centerx for pill in inside(marks, user.grid(), "pill") if wanted(pill.text)}


def test_the_waiting_path_is_drawn_as_far_as_the_agent_has_come(corridor):
    user = corridor(rule="monte-carlo").press("right right").rest()
    beads = [dot for dot in inside(user.marks(), user.grid(), "dot") if dot.colour == user.theme.good]
    assert [len(inside(beads, user.square(0, at), "dot")) for at in range(4)] == [1, 1, 0, 0]


def test_a_slow_step_with_no_backup_plays_through(corridor):
    user = corridor(rule="monte-carlo").press("- - - - - right")
    for _ in range(5):
        user.session.frame(seconds=0.7)
        assert inside(user.marks(), user.grid(), "pill") == []


def test_the_return_flows_back_and_cells_wait_for_it(corridor):
    user = corridor(rule="monte-carlo").press("right right right right")
    returns = [0.512, 0.64, 0.8, 1]
    for at, marks in zip((3, 2, 1, 0), frames(user, 4), strict=True):
        assert rightward(user, marks) == approx([0] * at + [each / 2 for each in returns[at:]], abs=0.005)
        ((text, x),) = pills(user, marks, lambda text: text.startswith("G")).items()
        assert number(text) == approx(returns[at], abs=0.005)
        assert user.square(0, at).left < x < user.square(0, at).right
        errors = [
            len([pill for pill in inside(marks, user.square(0, each), "pill") if pill.text[0] == "+"])
            for each in range(4)
        ]
        assert errors == [0] * at + [1] * (4 - at)
        # The path on from each cell turns from green to the colour of its δ.
        onward = [towards(user.square(0, each), "→", 0.75, 0.19) for each in range(4)]
        assert [ink(user, point, user.theme.better, 6) > 0 for point in onward] == [each >= at for each in range(4)]


def test_only_a_watchable_step_with_several_backups_is_lengthened(corridor):
    def extra(user, seconds):
        motion = StepAnimation(duration=seconds)
        motion.lengthen(user.run.last)
        return motion.extra

    user = corridor(rule="monte-carlo").press("right right right right")
    assert extra(user, 0.3) > 0 == extra(user, 0.02)
    assert extra(corridor().press("right right right right"), 4) == 0


def test_n_steps_are_counted_from_the_wedge_that_is_updated(corridor):
    user = corridor(rule="sarsa", n_step=3, living_reward=-1).press("right right right").rest()
    counted = pills(user, user.marks())
    assert sorted(counted, key=counted.get) == ["1", "2", "3"]
    assert user.cell(0, 0)[0] < counted["1"] < user.cell(0, 1)[0]
    edges = [towards(user.square(0, at), "→", 0.48, -0.3) for at in range(3)]
    assert [ink(user, edge, user.theme.worse, 8) > 0 for edge in edges] == [True, False, False]
    assert "Row 1, column 1" in user.reads()


def test_planned_backups_spread_in_order(corridor):
    user = corridor(rule="prioritized-sweeping", planning=3, alpha=1).press("right right right right")
    for at, marks in zip((3, 2, 1, 0), frames(user, 4), strict=True):
        assert rightward(user, marks) == approx([0] * at + [0.51, 0.64, 0.8, 1][at:])
        diamonds = [bool(inside(marks, user.square(0, each), "icon")) for each in range(4)]
        assert diamonds == [at <= each < 3 for each in range(4)]


def test_the_queue_is_ranked_on_the_cells_and_listed(corridor):
    user = corridor(rule="prioritized-sweeping", planning=1, alpha=1).press("right right up right right").rest()
    marks = user.marks()
    # The bump in the third cell and the move into it are both now wrong by 0.8 × 0.8.
    listed = nearest(marks, labelled(marks, "|δ|"), 1, 0)[:2]
    assert [number(mark.text) for mark in listed] == approx([0.64, 0.64])
    ranks = pills(user, marks)
    for rank, queued in enumerate(user.run.queue(2), 1):
        assert user.square(0, queued.cell).left < ranks[str(rank)] < user.square(0, queued.cell).right
    assert {queued.cell for queued in user.run.queue(2)} == {1, 2}


def test_both_estimates_are_written(corridor):
    user = corridor(rule="double-q", living_reward=-1).press("right").rest().press("f")
    marks, truth = user.marks(), [user.run.values([0], name)[0].tolist() for name in ("Q₁", "Q₂")]
    assert [column(marks, "Q₁"), column(marks, "Q₂")] == truth
    assert column(marks, "Q") == [0, 0, -0.25, 0]
    square = user.square(0, 0)
    right = sorted(
        inside(marks, FRect(square.right - square.w / 4, square.centery - square.h / 4, square.w / 4, square.h / 2)),
        key=lambda mark: mark.area.y,
    )
    assert [number(mark.text) for mark in right] == [truth[0][2], truth[1][2]]


@pytest.mark.parametrize("reward", [1, -1])
def test_an_arrow_grows_or_shrinks_in_the_colour_of_its_error(corridor, reward):
    user = corridor(rule="actor-critic", living_reward=reward, actor_alpha=1).press("right")
    square, colour = user.square(0, 0), user.theme.better if reward > 0 else user.theme.worse

    def area(side, colour):
        return ink(user, towards(square, side, 0.14), colour, square.w * 0.18)

    def reach():
        middle = user.pixels(FRect(square.centerx, square.centery - 9, square.w * 0.47, 18))
        return np.nonzero((middle == colour).all(axis=2))[1].max()

    early, late = (reach() for index, _ in enumerate(frames(user, 4)) if index in (0, 3))
    assert (late - early) * reward > 0
    assert area("→", colour) > 0 == area("←", colour)
    user.panel.motion.begin(0)
    marks = user.marks()
    weights = np.exp(reward * (np.eye(4)[2] - 0.25))
    chances = [number(nearest(marks, mark.area, 0, 1)[0].text) for mark in marks if mark.text == "π"]
    assert chances == approx(weights / weights.sum(), abs=0.005)


def test_arrows_are_sized_by_chance(corridor):
    user = corridor(rule="actor-critic", living_reward=1, actor_alpha=1).press("up right right").rest()
    square = user.square(0, 0)
    up, left = (ink(user, towards(square, side, 0.2), user.theme.text, square.w * 0.3) for side in "↑←")
    chances = user.run.values([0], "π")[0]
    assert chances[3] > 2 * chances[0]
    assert up > 1.5 * left > 0


@uncompiled()
def test_the_inspector_names_states_and_lists_only_the_actions_that_they_have():
    user = User("max-bias")

    def inspected(name):
        user.panel.pinned = 0, user.run.world.state_names.index(name)
        return user.view.side

    cell, outcomes, _ = inspected("A")
    assert (cell.title, [row.text for row in cell.rows], cell.columns[0].heading) == ("A", ["left", "right"], "Q")
    assert outcomes == ("Where left leads", (("B", 1, "100%"),))
    assert [row.text for row in inspected("B").cell.rows[:2]] == ["b1", "b2"]
    assert "Where b1 leads | " in user.reads()


@pytest.mark.parametrize("reward", [-0.5, 0.5])
def test_a_cell_too_small_for_a_number_shows_the_sign_of_its_td_error(tmp_path, reward):
    rows = ["S" + " ." * 19, *["." + " ." * 19] * 18, ". " * 19 + "G"]
    user = User(maze_file(tmp_path, "\n".join(rows)), **PAPER | {"living_reward": reward})
    with uncompiled():
        user.learn(1).rest()
    with mock.patch.object(td_errors, "stamp_cells") as stamp:
        user.marks()
    (sprite,) = (call.args[3] for call in stamp.call_args_list if call.args[2][0, 0])
    rgb, middle = pygame.surfarray.array3d(sprite).astype(int), sprite.width // 2
    ground, ink = user.theme.well, user.theme.better if reward > 0 else user.theme.worse
    inked = np.abs(rgb - ink).sum(axis=2) < np.abs(rgb - ground).sum(axis=2)
    assert np.abs(rgb[middle, middle] - ink).sum() < 120
    assert inked[middle, middle - 2] == (reward > 0)  # Only a plus has an upright.
