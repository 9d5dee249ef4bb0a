"""The marks of the latest step in a maze, from moves made by hand in a corridor."""

import pytest
from pytest import approx
from reading import number
from viewer import LEFT, RIGHT, UP, Viewer

from sim.views.maze import Ground


def test_the_plan_tells_goals_from_pits_and_walls(corridor):
    plan = corridor("X S # G\n. . . .").world.cells.plan
    assert plan.ground[0].tolist() == [Ground.PIT, Ground.FLOOR, Ground.WALL, Ground.GOAL]
    assert (plan.rewards[0].tolist(), plan.starts.tolist()) == ([-1, 0, 0, 1], [[0, 1]])
    assert (plan.directions[LEFT], plan.directions[UP]) == ((-1, 0), (0, -1))


def test_a_slow_step_moves_the_agent_and_then_names_each_term_on_its_cell(corridor):
    viewer = corridor(initial_q=0.5, living_reward=-0.1).drive("→")
    before, move, target, error, after = (
        viewer.during(phase).world.marks for phase in ("before", "move", "target", "error", "after")
    )
    assert [each.agent.at for each in (before, move, target)] == [(0, 0), approx((0, 0.5)), (0, 1)]
    assert (before.callout, before.successor) == (((0, 0), "before .50", "better"), None)
    assert (target.callout, target.successor) == (((0, 1), "target .30", "good"), (0, 1))
    assert (error.callout, error.updated[:2]) == (((0, 0), "δ −.20", "worse"), ((0, 0, RIGHT), "worse"))
    assert after.callout.text == ".50 → .40"


def test_a_slip_shows_the_move_that_was_meant_and_the_one_that_was_made(corridor):
    viewer = corridor(". . .\n. S .\n. . G", slip=1).drive("↑")
    view = viewer.view
    made, arrow = {(1, 0): (LEFT, "←"), (1, 2): (RIGHT, "→")}[view.world.marks.agent.at]
    assert view.world.marks.slip == ((1, 1), UP, made)
    assert view.card.story.text == f"Chose ↑ (by hand), moved {arrow}"


def test_traces_fade_by_gamma_lambda_and_an_edit_clears_them(corridor):
    viewer = corridor(rule="sarsa", living_reward=-0.1, **{"lambda": 0.5}).drive("→→↑")
    spots, _, strengths = zip(*viewer.world.marks.traces, strict=True)
    assert spots == ((0, 2, UP), (0, 1, RIGHT), (0, 0, RIGHT))
    assert [each / strengths[0] for each in strengths] == approx([1, 0.4, 0.16])
    before = viewer.world.cells.values.values[0, 0].tolist()
    assert viewer.do("paint", 0, 3, "pit").world.marks.traces == ()
    assert viewer.drive("→").world.cells.values.values[0, 0].tolist() == before


def test_n_steps_are_counted_from_the_value_that_is_updated(corridor):
    marks = corridor("S . . . G", rule="sarsa", n_step=3, living_reward=-1).drive("→→→").world.marks
    assert [tag[:2] for tag in marks.path.counts] == [((0, 0.5), "1"), ((0, 1.5), "2"), ((0, 2.5), "3")]
    assert (marks.updated.spot, marks.path.last_cell) == ((0, 0, RIGHT), (0, 3))


def test_a_return_flows_back_one_cell_at_a_time(corridor):
    viewer, returns = corridor(rule="monte-carlo").drive("→→→"), [0.64, 0.8, 1]
    for turn, at in enumerate((2, 1, 0)):
        maze = viewer.during("after", (turn + 0.5) / 3).world
        assert maze.cells.values.values[0, :3, RIGHT] == approx([0] * at + [each / 2 for each in returns[at:]])
        assert (maze.marks.path.updated.spot, number(maze.marks.path.carried.text)) == ((0, at, RIGHT), returns[at])
        assert [bool(maze.cells.values.pills(0, each)) for each in range(3)] == [each >= at for each in range(3)]


def test_planning_marks_what_it_changed_and_lists_what_is_queued(corridor):
    view = corridor("S . . . G", rule="prioritized-sweeping", planning=1, alpha=1).drive("→→→→").view
    planning = view.world.marks.planning
    assert ([mark[:2] for mark in planning.changed], planning.queued) == ([((0, 2, RIGHT), "better")], ((0, 1, RIGHT),))
    assert view.side.more.bars == (("1, 2 →", 1, "0.640"),)


@pytest.mark.parametrize(("reward", "ink"), [(1, "better"), (-1, "worse")])
def test_a_policy_is_pushed_the_way_of_its_td_error(corridor, reward, ink):
    (push,) = corridor(rule="actor-critic", living_reward=reward, actor_alpha=1).drive("→").world.marks.pushes
    assert push == ((0, 0, RIGHT), approx(1 / (1 + 3 * 2.71828**-reward), abs=1e-4), ink, reward)


def test_the_hall_highlights_the_successors_best_value_and_the_one_updated(corridor):
    viewer = corridor().drive("→→→→→").do("hall")
    assert viewer.screen().parts[0, "world"].cells.highlights == (
        ((0, 2), (RIGHT,), "good"),
        ((0, 1), (RIGHT,), "better"),
    )


def test_a_coming_change_says_what_each_cell_becomes():
    plan = Viewer("blocking").world.cells.plan
    notes = {note.text: plan.ground[note.at] for note in plan.change_notes}
    assert notes == {"opens at 1,000": Ground.WALL, "wall at 1,000": Ground.FLOOR}


def test_each_cell_that_traces_changed_is_outlined_by_the_size_of_its_change(corridor):
    changes = corridor(rule="sarsa", **{"lambda": 0.5}).drive("→→→").world.marks.changes
    assert changes == tuple(((0, at), "better", approx(share)) for at, share in enumerate([0.16, 0.4, 1]))


def test_looking_ahead_gives_each_action_its_worth_and_picks_out_the_best(corridor):
    viewer = corridor("S G", rule="prediction", policy="lookahead", initial_q=0.5)
    viewer.panel.motion.elapsed = 60
    assert viewer.world.marks.lookahead.worth == ((".40", "soft"), (".40", "soft"), ("1.0", "good"), (".40", "soft"))
