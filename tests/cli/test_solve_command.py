"""`tdlab solve`."""

import pytest
from command_line import refusal, report, strict_json, tdlab


@pytest.fixture
def maze(tmp_path):
    return tmp_path / "m.txt"


def test_json_has_null_for_walls_and_0_for_exits():
    solved = report("solve --world classic")
    assert solved["start_value"] == pytest.approx(0.545204, abs=1e-6)
    assert solved["values"][8] == pytest.approx(max(solved["q"][8]))
    assert (solved["values"][5], solved["q"][5], solved["values"][3], solved["q"][3]) == (None, None, 0, [0] * 4)
    assert solved["policy"] == [2, 2, 2, None, 3, None, 3, None, 3, 0, 3, 0]


def test_a_flag_beats_the_header(maze):
    maze.write_text("gamma = 0.5\nslip = 0\nS.G")
    assert report("solve --world m.txt")["start_value"] == pytest.approx(0.5)
    assert report("solve --world m.txt --gamma 0.25")["start_value"] == pytest.approx(0.25)


def test_prediction_gives_the_values_of_its_policy():
    assert report("solve --world walk")["values"][1:6] == pytest.approx([n / 6 for n in range(1, 6)])
    assert report("solve --world walk --policy optimal")["start_value"] == pytest.approx(1)


def test_whole_values_are_printed_without_decimals(maze):
    maze.write_text("gamma = 1\nslip = 0\nliving_reward = -1\nS..G")
    assert "-1  0  1  G" in tdlab("solve --world m.txt").out


def test_a_goal_out_of_reach_is_solved_with_a_warning(maze):
    maze.write_text("SX#G")
    ran = tdlab("solve --world m.txt --json")
    assert (ran.status, strict_json(ran.out)["start_value"]) == (0, 0)
    assert "cannot be reached" in ran.err


def test_a_pocket_without_a_finite_value_is_null(maze):
    maze.write_text("SG#.")
    assert report("solve --world m.txt --gamma 1 --slip 0 --living-reward -1")["values"] == [1, 0, None, None]


def test_a_title_cannot_send_codes_to_the_terminal(maze):
    maze.write_text('title = "a\\u001b[2J"\nSG')
    assert tdlab("solve --world m.txt").out.startswith("a [2J")


def test_gymnasiums_cliff_keeps_its_own_action_numbers():
    solved = report("solve --world gym:CliffWalking-v1")
    assert (solved["q"][36], solved["policy"][36]) == ([-13, -113, -14, -14], 0)


def test_a_finite_world_that_is_no_grid_is_listed():
    rows = [line.split(None, 2) for line in tdlab("solve --world gym:Taxi-v4").out.splitlines()]
    assert ["16", "20.0000", "drop off"] in rows


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--world cartpole", "finite world"),
        ("--world classic --gamma 1 --living-reward 0.1", "no finite answer"),
        ("--world walk --policy frozen", "no trained agent"),
    ],
)
def test_what_cannot_be_solved_is_refused(flags, cause):
    assert cause in refusal(f"solve {flags}")


def test_a_table_of_transitions_is_solved_by_name():
    solved = report("solve --world commute")
    assert (solved["states"], solved["actions"]) == (["home", "station", "jam", "work"], ["walk", "drive", "wait"])
    assert solved["values"] == pytest.approx([-3.5, -2.5, -5, 0])
    assert solved["q"][0] == [pytest.approx(-3.5), pytest.approx(-4.6), None]
    lines = tdlab("solve --world commute").out.splitlines()
    assert ["home", "-3.5000", "walk"] in map(str.split, lines)
    assert lines[-1] == "Terminal: work"


def test_every_best_action_is_listed(maze):
    maze.write_text("state,action,next,chance,reward\nfork,left,out,1,2\nfork,back,out,1,1\nfork,right,out,1,2")
    assert "fork      2  left, right" in tdlab("solve --world m.txt").out
    assert report("solve --world m.txt")["best_actions"] == [[0, 2], None]
    maze.write_text("gamma = 1\nslip = 0\nSG")
    assert "→←↓↑  G" in tdlab("solve --world m.txt").out  # Only the first of them gets anywhere.


def test_sweeps_of_value_iteration_spread_one_cell_at_a_time(maze):
    maze.write_text("gamma = 0.5\nslip = 0\nS..G")
    values = [report(f"solve --world m.txt --sweeps {sweeps}")["values"] for sweeps in (0, 1, 2, 1000)]
    assert values == [[0, 0, 0, 0], [0, 0, 1, 0], [0, 0.5, 1, 0], [0.25, 0.5, 1, 0]]


def test_sweeps_under_prediction_give_the_books_figure_4_1():
    values = report("solve --world corners --rule prediction --policy random --sweeps 3")["values"]
    assert values[:4] == pytest.approx([0, -2.4, -2.9, -3.0], abs=0.05)


def test_every_prediction_rule_gives_its_policys_values():
    assert report("solve --world max-bias --rule monte-carlo-prediction")["start_value"] == pytest.approx(-0.05)
    assert report("solve --world max-bias --rule prediction --policy off-policy")["start_value"] == 0
    assert "Values of the target policy" in tdlab("solve --world baird").out


def test_a_maze_that_changes_is_solved_with_a_note():
    assert "changes at step 1,000" in tdlab("solve --world blocking").err
