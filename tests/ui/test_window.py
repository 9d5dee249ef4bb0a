"""The window as a user meets it, without a display."""

import json
from pathlib import Path

import numpy as np
import pygame
import pytest
from command_line import refusal, report, start
from pygame.event import Event
from uncompiled import uncompiled
from user import EXAMPLE_AGENT, User, same_memory

from sim.app.commands import perform
from sim.app.keys import BINDINGS
from sim.run.run import Run
from sim.worlds.catalog import open_world
from sim.worlds.maze.maze import Cell


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_opens_with_both_panels_learning_in_real_time():
    maze, cart = report("--headless --frames 60")["panels"]
    assert (maze["world"], maze["agent"], cart["world"], cart["agent"]) == ("classic", "tabular", "cartpole", "linear")
    assert (maze["steps"], cart["steps"]) == (3, 50)


def test_keys_act_on_the_focused_panel():
    shown = report('--headless --frames 6 --paused --keys "n n tab 2 n"')
    assert (shown["paused"], shown["focus"]) == (True, 1)
    assert [(panel["agent"], panel["steps"]) for panel in shown["panels"]] == [("tabular", 2), ("binned", 1)]
    last = shown["panels"][1]["last"]
    assert last["q_after"] == pytest.approx(last["q_before"] + last["alpha"] * (last["target"] - last["q_before"]))


@pytest.mark.parametrize("flags", ['--paused --keys "' + "n " * 20 + '"', "--speed 16", "--speed max"])
def test_one_seed_gives_the_same_numbers_by_key_at_any_speed_and_in_train(flags):
    report(f"--headless --world classic --seed 7 --frames 20 {flags} --save window.tdlab")
    window = report("train --load window.tdlab --steps 0")
    assert window["steps"] > 0
    assert window["q"] == report(f"train --world classic --seed 7 --steps {window['steps']}")["q"]


def test_looking_changes_nothing_that_is_learned():
    user = User("classic", agents=["linear"], paused=False).press("+ + + c d q t a o o ? escape f h")
    user.press("g").wait(5).press("g i").wait(5).press("i").wait(5)
    alone = Run(open_world("classic"), {"agent": "linear"})
    alone.advance(user.run.steps)
    assert user.run.steps > 30
    assert same_memory(user.run, alone)


def test_headless_needs_no_display_and_the_window_says_that_it_does(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    out, err = start("--headless --world classic --frames 2 --size 641x361 --screenshot a.png --json").communicate()
    assert (json.loads(out)["paused"], err) == (False, b"")
    assert pygame.image.load("a.png").size == (641, 361)
    refused = start(
        "--world classic --frames 1", SDL_VIDEODRIVER="none-such"
    )  # This process may have a display by now.
    assert (b"--headless" in refused.communicate()[1], refused.returncode) == (True, 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--keys zz", "unknown key 'zz'"),
        ("--keys 'n n' --frames 1", "--frames"),
        ("--speed quick", "speed cannot be quick"),
        ("--screenshot no/such/folder.png", "cannot write"),
        ("--screenshot a.doc", ".png"),
        ("--agent tabulr", "tabulr"),
    ],
)
def test_bad_flags_get_one_plain_message(flags, cause):
    assert cause in refusal(f"--headless {flags}")


def test_each_agent_keeps_its_learning_and_its_curve():
    user = User("classic").learn(500)
    tabular = user.run
    user.press("2").learn(200)
    assert "tabular" in user.reads()
    assert user.press("1").run is tabular
    assert (tabular.steps, user.press("2").run.steps) == (500, 200)


def test_a_reset_and_a_change_of_world_can_be_undone():
    user = User("classic").learn(500)
    assert user.press("r").run.steps == 0
    assert user.press("ctrl+z").run.steps == 500
    assert user.press("w").click("Cart-pole").run.world.name == "cartpole"
    assert (user.press("ctrl+z").run.world.name, user.run.steps) == ("classic", 500)


def test_e_finishes_exactly_one_episode():
    user = User("classic", paused=False).press("e").wait(30)
    assert (user.run.episodes, user.run.last.terminated) == (1, True)
    assert "episode ended" in user.reads()


def test_each_slip_shows_the_intended_and_the_actual_move():
    user, slips = User("classic"), 0
    for _ in range(20):
        last, words = user.press("down").run.last, user.reads()
        slips += last.move != last.action
        assert "Chose ↓ (by hand)" in words
        assert (f"moved {'←↓→↑'[last.move]} | slipped" in words) == (last.move != last.action)
    assert slips > 0


def test_a_slow_update_plays_term_by_term():
    user, told = User("classic").learn(300).press("- n"), []
    for _ in range(5):
        told += [text for text, _ in user.wait(7).texts() if text.startswith("the ")]
        user.wait(7)
    assert told == ["the value before", "the move", "the target", "the TD error", "the value after"]


def test_a_cell_shows_the_error_of_its_latest_update():
    user = User("classic").learn(2000)
    for _ in range(40):
        last = user.press("n").run.last
        assert user.panel.live_run.value_map.td_error[last.state] == last.td_error


def test_a_binned_update_marks_its_whole_block():
    user = User("rooms", agents=["binned"], bins="4x4").learn(300)
    before = user.run.q
    changed = (user.press("n").run.q != before).any(axis=1).sum()
    assert changed > 1
    assert f"{changed} cells changed" in user.reads()


def test_expected_error_converges_while_sampled_error_does_not():
    user = User("classic").learn(200)
    assert "converged" not in user.reads()
    bellman = user.learn(3_000_000).panel.live_run.bellman
    assert "converged" in user.reads()
    assert bellman.mean_expected < 0.005 < 0.04 < user.run.curves.errors.curve()[1][-1]


def test_at_the_exact_answer_expected_error_is_zero_and_no_arrow_is_wrong():
    user = User("classic", alpha=0).press("c")
    user.run.model.q[:] = user.panel.live_run.exact.q
    bellman = user.learn(2000).panel.live_run.bellman
    assert np.abs(bellman.expected).max() < 1e-9
    assert not bellman.wrong.any()
    assert "greedy policy | 0.545 | best policy | 0.545" in user.reads()


def test_an_agent_that_has_found_nothing_has_not_converged():
    assert "converged" not in User("labyrinth", initial_q=0).learn(200).reads()


def test_value_iteration_spreads_one_cell_a_sweep():
    user = User("classic", slip=0).press("i n n n n b")
    assert user.panel.iteration.values.reshape(3, 4)[0].tolist() == pytest.approx([0.81, 0.9, 1, 0])
    assert user.panel.iteration.values[8] == user.run.steps == 0


@pytest.mark.parametrize(
    ("size", "density"), [((1024, 600), 1), ((1500, 701), 1), ((2560, 1440), 2), ((3840, 2160), 1)]
)
def test_clicks_hit_the_corner_cells_at_any_size(size, density):
    user = User("frozenlake8", "classic")
    user.resize(size, density)
    for row, column, within in ((0, 0, 0.1), (0, 7, 0.9), (7, 0, 0.1), (7, 7, 0.9)):
        assert user.drag(user.cell(row, column, within)).panel.pinned == (row, column)
        assert f"Row {row + 1}, column {column + 1}" in user.reads()


def test_sliders_reach_both_ends_and_then_hold_still():
    user = User("classic")
    assert user.slide("α step size", 1).learn(500).run.last.alpha == 1
    before = user.slide("α step size", 0).run.q
    assert (user.learn(500).run.q == before).all()


def test_the_drawer_leads_to_the_algorithms_and_chooses_the_policy():
    user = User("classic").learn(100).press("o").click("Q-learning").click("SARSA")
    assert (user.run.settings.rule, user.run.steps) == ("sarsa", 100)
    user.press("u").click("TD prediction").press("o").click("Frozen")
    assert user.run.teacher.steps == 100


def test_every_key_can_be_clicked_in_the_help():
    user = User("classic").press("?")
    offered = {
        spot.command[1] for spot in user.session.canvas.hotspots if spot.command and spot.command[0] == "from_help"
    }
    assert offered == {binding.command for binding in BINDINGS.values()}
    assert user.click("One step").run.steps == 1


@pytest.mark.parametrize(
    ("key", "typed", "mod", "speed"), [(pygame.K_1, "+", pygame.KMOD_SHIFT, 4), (pygame.K_KP_MINUS, "", 0, 0.25)]
)
def test_plus_and_minus_work_on_other_layouts(key, typed, mod, speed):
    user = User("classic")
    user.session.frame([Event(pygame.KEYDOWN, key=key, unicode=typed, mod=mod)])
    assert user.app.speed == speed


def test_an_edit_changes_the_exact_answer_and_one_undo_takes_back_the_stroke():
    user = User("classic").learn(1000).press("m")
    best = user.panel.live_run.exact.start_value
    user.drag(user.cell(0, 0), user.cell(0, 1))
    assert (user.run.world.cells[0, :2] == Cell.WALL).all()
    assert (user.run.steps, user.panel.live_run.exact.start_value < best) == (1000, True)
    assert user.press("ctrl+z").panel.live_run.exact.start_value == best
    assert user.press("ctrl+q").app.finished


def test_a_stroke_that_begins_on_a_wall_can_be_undone():
    user = User("classic").press("m")
    assert user.drag(user.cell(1, 1), user.cell(0, 1)).run.world.cells[0, 1] == Cell.WALL
    assert user.press("ctrl+z").run.world.cells[0, 1] == Cell.OPEN


def test_a_richer_goal_does_not_cost_the_agent_its_learning():
    user = User("rooms").learn(1000)
    perform(user.app, ("paint", 0, 1, "goal", 10.0))
    assert (user.run.world.rewards.max(), user.run.steps) == (10, 1000)
    assert user.press("r").run.settings.initial_q == 10


def test_growing_the_maze_keeps_the_table():
    user = User("classic").learn(1000).press("m")
    before = user.run.q.reshape(3, 4, 4)
    user.drag(next(spot.area.center for spot in user.session.canvas.hotspots if spot.command == ("resize", 0, 1)))
    assert (user.run.q.reshape(3, 5, 4)[:, :4] == before).all()


def test_quitting_never_silently_discards_an_edited_maze(capsys):
    user = User("classic").press("m")
    edited = user.drag(user.cell(0, 0)).run.world
    user.press("escape w").click("Cart-pole")
    assert not user.press("ctrl+q").app.finished
    assert user.press("enter").app.finished
    (saved,) = Path().glob("*.txt")
    assert (open_world(str(saved)).cells == edited.cells).all()
    assert saved.name in capsys.readouterr().err


def test_a_saved_run_reopens_by_menu_and_names_never_clash():
    user = User("classic").learn(300).press("ctrl+s ctrl+s p p r ctrl+o enter")
    assert user.run.steps == 300
    assert sorted(path.suffix for path in Path().iterdir()) == [".png", ".png", ".tdlab", ".tdlab"]


def test_a_dropped_maze_opens_and_a_bad_one_loses_nothing():
    Path("é a.txt").write_text("S#G\n")
    Path("bad.txt").write_text("S.\n.\n")
    user = User("classic").learn(50).drop("bad.txt")
    assert (user.run.steps, user.app.notice.is_error) == (50, True)
    assert "cannot be reached" in user.drop("é a.txt").reads()


def test_a_dropped_maze_with_other_symbols_needs_a_legend_and_then_says_how_it_was_read():
    Path("theirs.txt").write_text("%%%%%\n%S.G%\n%%%%%\n")
    user = User("classic").learn(50).drop("theirs.txt")
    assert "legend = % wall" in user.reads() and user.run.steps == 50
    Path("theirs.txt").write_text("legend = % wall\n%%%%%\n%S.G%\n%%%%%\n")
    assert user.drop("theirs.txt").run.world.cells[1, :3].tolist() == [Cell.WALL, Cell.START, Cell.OPEN]
    assert "% is a wall" in user.reads()


def test_the_window_says_that_x_is_fire_in_a_users_maze_but_not_in_its_own():
    Path("mine.txt").write_text("S.X\n..G\n")
    assert "X is a fire pit" in User("classic").drop("mine.txt").reads()
    assert "fire pit" not in User("classic").drop("classic").app.notice.text


def test_a_greedy_run_is_charted_apart():
    user = User("classic").learn(20_000).press("g e e")
    assert (user.run.steps, len(user.panel.live_run.greedy_returns)) == (20_000, 1)
    assert "greedy run" in user.reads()


def test_a_click_beside_the_pole_shoves_it_away():
    user = User("cartpole")
    spin = user.run.state[3]
    scene = next(spot.area for spot in user.session.canvas.hotspots if spot.tip and "shove" in spot.tip)
    assert user.drag((scene.x + 30, scene.centery)).run.state[3] > spin + 0.5


def test_a_diverging_agent_stops_and_says_so():
    user = User("cartpole", features="raw", alpha=1, gamma=1).learn(1_000_000)
    assert "Diverged at step" in user.reads()
    assert "stopped" in user.press("n").app.notice.text


def test_the_band_of_fresh_seeds_holds_a_typical_run():
    user = User("classic").learn(2000).press("s")
    band, typical = user.panel.results.seed_range, user.run.recent_episodes(100)["return"].mean()
    assert "range of 30 seeds" in user.reads()
    assert band.low[-20:].mean() < typical < band.high[-20:].mean()


@uncompiled()
def test_an_exception_in_a_users_agent_stops_its_panel_and_names_the_line():
    lines = Path(EXAMPLE_AGENT).read_text(encoding="utf-8").splitlines()
    lines.append("        1 / 0")
    Path("mine.py").write_text("\n".join(lines), encoding="utf-8")
    user = User("classic", "classic", agents=["mine.py", "tabular"], paused=False).wait(40)
    assert f"line {len(lines)}" in user.panel.live_run.problem
    assert "mine.py" in user.reads()
    assert [panel.run.steps > 1 for panel in user.app.panels] == [False, True]
