"""The numbers on a maze's cells and beside them, against paper and a slow solver."""

import math
import statistics

import numpy as np
import pytest
from obvious_maze import CELLS, START, ZEROS, backup, best_actions, by_cell, exact_q, greedy_start_value
from pytest import approx
from reading import maze_file, number, numbers
from uncompiled import uncompiled
from viewer import DOWN, LEFT, RIGHT, UP, Viewer, columns

from sim.app.step_animation import SEQUENCE
from sim.app.viewing.charts import shared_chart

TWO_PLACES, THREE_PLACES = 0.0051, 0.00051
EXACT = exact_q()


def rough(**choices):
    """It has tried every move of the classic maze, and its values are still rough."""
    viewer = Viewer("classic", **{"epsilon": 1, "alpha": 0.5} | choices).learn(2000)
    return viewer, by_cell(viewer.run.q)


def test_a_cell_holds_its_values_its_arrows_and_its_latest_td_error(corridor):
    cells = corridor(living_reward=-0.2).drive("←→→→").world.cells.values
    assert cells.values[0, :3].tolist() == [[-0.1, 0, -0.1, 0], [0, 0, -0.1, 0], [0, 0, 0.5, 0]]
    assert cells.summary[0, :3].tolist() == [0, 0, 0.5]
    assert cells.greedy()[0].tolist() == [0b1010, 0b1011, 0b0100, 0]
    assert [cells.pills(0, at) for at in range(4)] == [[("−.20", "worse")]] * 2 + [[("+1.0", "better")], []]
    assert cells.surprises(0.05)[0].tolist() == [-1, -1, 1, 0]


def test_a_visited_cell_whose_actions_all_tie_has_no_arrow(corridor):
    cells = corridor().drive("→").world.cells.values
    assert cells.visited[0, 0] and not cells.greedy().any()


def test_a_slow_update_changes_its_cell_last(corridor):
    viewer, seen = corridor(initial_q=0.5, living_reward=-0.1).drive("→"), {}
    for phase in SEQUENCE:
        view = viewer.during(phase).view
        on_cell = view.world.cells.values.values[0, 0, RIGHT]
        seen[view.card.story.status.text] = approx(on_cell), columns(view.side)["Q"][RIGHT]
    assert seen.pop("the value after") == (0.4, "0.40")
    assert seen == dict.fromkeys(["the value before", "the move", "the target", "the TD error"], (0.5, "0.50"))


def test_softmax_is_shown_by_its_chances(corridor):
    cells = corridor("S G", explore="softmax", temperature=0.25).drive("→").world.cells.values
    assert cells.chances[0, 0] == approx(np.array([1, 1, math.exp(0.5 / 0.25), 1]) / (3 + math.exp(2)))


def test_an_edit_empties_the_replay_memory(corridor):
    viewer = corridor(replay=True, batch=64).drive("→→→" * 4)

    def into_the_exit():
        return viewer.world.cells.values.values[0, 2, RIGHT]

    assert into_the_exit() == approx(1, abs=TWO_PLACES)
    viewer.do("paint", 0, 3, "pit").drive("→→→")
    for _ in range(4):  # One remembered +1 would pull it back up.
        assert into_the_exit() == approx(-1, abs=TWO_PLACES)
        viewer.drive("→")


def test_compared_panels_share_a_scale_that_spans_both(tmp_path):
    maze = maze_file(tmp_path, "S . G")
    viewer = Viewer(maze, maze)
    viewer.do("set", "initial_q", 30).do("reset")
    one, other = (panel.world.cells.values.scale for panel in viewer.screen().panels)
    assert one == other and one.high >= 20


def test_the_comparison_is_learned_minus_exact():
    viewer, q = rough()
    view = viewer.do("show", "exact").view
    cells, errors = view.world.cells.values, [np.subtract(q[cell], EXACT[cell]) for cell in CELLS]
    assert np.array([cells.values[cell] for cell in CELLS]) == approx(np.array(errors), abs=1e-4)
    assert view.charts[0].title == "Distance from exact Q (RMS)"
    assert number(view.charts[0].figures[0].text) == approx(np.sqrt(np.mean(np.square(errors))), abs=THREE_PLACES)
    wrong = [cell for cell in CELLS if best_actions(q[cell]) != best_actions(EXACT[cell])]
    assert wrong and [cell for cell in CELLS if cells.wrong[cell]] == wrong
    assert {name: number(label.text) for name, label in view.side.more.lines} == approx(
        {"greedy policy": greedy_start_value(q), "best policy": max(EXACT[START]), "wrong arrows": len(wrong)},
        abs=THREE_PLACES,
    )


def exploring(values):
    return 0.4 * max(values) + 0.6 * statistics.fmean(values)


@pytest.mark.parametrize(("rule", "worth"), [("q-learning", max), ("sarsa", exploring), ("expected-sarsa", exploring)])
@uncompiled()
def test_expected_td_error_follows_the_rule(rule, worth):
    viewer, q = rough(rule=rule, epsilon=0.6)
    for cell, action in (((0, 1), RIGHT), ((1, 2), UP), ((2, 2), RIGHT), ((0, 2), DOWN)):
        _, expected = viewer.pointing_at(*cell, action).cell.errors
        assert number(expected.text) == approx(backup(q, worth)[cell][action] - q[cell][action], abs=TWO_PLACES)


def test_the_details_count_visits_and_add_up_the_ways_to_stay(corridor):
    assert columns(corridor().drive("←←←↓↑↑").view.side)["visits"] == ["3", "1", "0", "2"]
    outcomes = corridor(slip=0.2).pointing_at(0, 1, LEFT).more
    assert outcomes.title == "Where ← leads"
    assert [(bar.label, bar.number) for bar in outcomes.bars] == [("left", "80%"), ("stays", "20%")]


def test_the_guide_to_a_cell_follows_what_the_cells_show():
    viewer = Viewer("classic", "cliff").do("pause", False)
    assert viewer.view.side.more[:2] == ("Q", True)
    assert viewer.do("show", "v").view.side.more[:2] == ("V", False)


def test_a_sweep_shows_its_values_and_sums_those_of_the_sweep_before():
    viewer = Viewer("classic").do("iterate", "value").do("step").do("step").do("point", (0, 2))
    view, q = viewer.view, backup(backup(ZEROS))
    assert np.array([view.world.cells.values.values[cell] for cell in CELLS]) == approx(np.array([*q.values()]))
    *outcomes, result = (numbers("".join(term.number for term in group)) for group in view.card.sums)
    # Each is p, r, γ and V(s′). After one sweep only this cell is worth anything, and a slip upwards stays in it.
    assert sorted(outcomes) == [[0.1, 0, 0.9, 0], [0.1, 0, 0.9, 0.8], [0.8, 1, 0.9, 0]]
    assert (view.card.place, result) == ("Row 1, column 3, →", [0.872])


@pytest.mark.parametrize("unseen", [0, 2], ids=["after a step that was read", "after steps that were not"])
def test_before_double_qs_update_is_shown_its_mean_is_as_it_was(corridor, unseen):
    viewer = corridor("S G", rule="double-q")
    for _ in range(unseen):
        viewer.panel.live_run.drive(LEFT)
    viewer.drive("→")
    assert viewer.world.cells.values.values[0, 0, RIGHT] == 0.25
    cells = viewer.during("target").world.cells
    assert not cells.values.values.any() and not np.any(cells.estimates)


def test_sampled_and_expected_td_errors_keep_their_own_signs(corridor):
    """With α 1 the first δ is −1, and leaves the bump worth −1. Another bump would be no surprise."""
    viewer = corridor(alpha=1, living_reward=-1).drive("←")
    assert viewer.view.side.cell.errors == (("δ −1.00", "worse"), ("expected 0.00", "good"))
    assert viewer.world.cells.values.surprises(0.05)[0, 0] == -1
    assert viewer.do("show", "expected").world.cells.values.surprises(0.05)[0, 0] == 0


def test_the_borders_of_bins_part_the_cells_that_share_a_value(tmp_path):
    viewer = Viewer(maze_file(tmp_path, "S . . . . G\n. . . . . ."), agents=["binned"], bins="1x3")
    assert viewer.world.cells.blocks == ((0,), (0, 2, 4))


def test_a_shared_chart_leaves_out_a_panel_that_sweeps_beside_one_that_learns():
    viewer = Viewer("classic", "classic").learn(200).do("iterate", "value")
    chart = shared_chart(dict(enumerate(viewer.app.panels)))
    assert viewer.app.panels[0].iteration and len(chart.legend) == 1
    assert [curve.panel for curve in chart.lines.curves] == [1]
