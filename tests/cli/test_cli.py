"""The command line: flags, messages, and the train and evaluate commands."""

import os
import re
import signal
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from command_line import ROOT, refusal, report, rows, start, strict_json, tdlab
from uncompiled import uncompiled

from agents.double_q_learning import DESCRIPTION as DOUBLE_Q
from sim.cli.commands import parse
from sim.run.pacing import advance_for, episodes_of
from sim.run.run import Run
from sim.saving.archive import load_run
from sim.worlds.catalog import open_world


@pytest.mark.parametrize(
    ("flags", "choices"),
    [
        ("", {}),
        ("--living-reward -0.04", {"living_reward": -0.04}),
        ("--livingReward -1e-2 --discount 1", {"living_reward": -0.01, "gamma": 1}),
        ("--noise 0 --learningRate .5 --lambda=0.9", {"slip": 0, "alpha": 0.5, "lambda": 0.9}),
        ("--decay", {"alpha_decay": True, "epsilon_decay": True}),
        ("--decay --no-epsilon-decay", {"alpha_decay": True, "epsilon_decay": False}),
        ("--bins 1x3x4x6 --replay", {"bins": (1, 3, 4, 6), "replay": True}),
    ],
)
@pytest.mark.parametrize("command", ["", "train", "solve", "record f.mp4"])
def test_only_the_given_settings_are_chosen(command, flags, choices):
    for_each_panel = [choices] * 2 if choices else []
    assert parse(f"{command} {flags}".split()).choices == (choices if command in ("train", "solve") else for_each_panel)


def test_the_window_takes_an_agent_for_each_world():
    args = parse(["--world", "classic", "--agent", "a.py", "--world", "cartpole", "--size", "640X360", "--keys", "- +"])
    assert (args.command, args.worlds, args.agents) == ("window", ["classic", "cartpole"], ["a.py"])
    assert (args.size, args.keys, args.choices) == ((640, 360), "- +", [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("trian", "did you mean train"),
        ("train --alpa 1", "did you mean --alpha"),
        ("train --world classic", "--steps N or --episodes N"),
        ("train --steps 1", "--world"),
        ("train --steps -1", "'-1' is not a whole number"),
        ("train --steps 1.5", "'1.5' is not a whole number"),
        ("train --alpha", "--alpha"),
        ("train --alpha nan", "alpha cannot be nan"),
        ("train --living-reward -inf", "living_reward cannot be -inf"),
        ("train --world classic --steps 1 --agent mine", "'neural' or a .py file"),
        ("train --world classic --steps 1 --agent custom", "my_agent.py"),
        ("train --world classic --steps 1 --policy frozen", "--policy-from"),
        ("train --world classic --steps 1e15 --save no/where", "cannot write"),
        ("train --world classic --steps 1e15 --csv .", "cannot write"),
        ("train --world classic --steps 1e15 --csv a --save ./a", "already uses"),
        ("evaluate missing.tdlab", "cannot load missing.tdlab"),
        ("evaluate", "FILE"),
        ("--size 4097x100", "4096"),
        ("--size big", "1280x720"),
        ("--world a --world b --world c", "at most 2"),
        ("--world a --agent linear --agent neural", "once for each"),
        ("record f.mp4 --seconds 0", "above 0"),
    ],
)
def test_bad_input_gets_one_plain_message(line, cause):
    assert cause in refusal(line)
    assert not list(Path().iterdir())


def test_the_version_is_the_packages():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert tdlab("--version") == (0, f"tdlab {version}\n", "")


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", {"numpy", "numba", "pygame"}), ("train --world classic --steps 9", {"pygame", "gymnasium"})],
)
def test_commands_import_only_what_they_need_and_print_to_any_console(line, unwanted):
    tdlab(line)
    process = start(line, "-X", "importtime", PYTHONIOENCODING="ascii")
    out, err = process.communicate()
    imported = {row.rpartition("|")[2].strip().partition(".")[0] for row in err.decode().splitlines()}
    assert process.returncode == 0 and out.isascii() and b"steps" in out
    assert "pydantic" in imported and not unwanted & imported


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet():
    with start("--help") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_train_gives_the_same_numbers_as_one_call_of_the_loop():
    run = Run(open_world("classic"), {"seed": 3})
    run.advance(50_000)
    result = report("train --world classic --steps 5e4 --seed 3")
    assert (result["steps"], result["episodes"], result["diverged"]) == (50_000, run.episodes, False)
    assert result["q"] == [None if state == 5 else row for state, row in enumerate(run.q.tolist())]


def test_pacing_stops_at_the_first_limit_and_misses_no_episode():
    paced, straight = Run(open_world("classic")), Run(open_world("classic"))
    advance_for(paced, 0)
    assert paced.steps == 1
    ended = np.concatenate(list(episodes_of(paced, episodes=10_000)))
    straight.advance(episodes=10_000)
    assert (len(ended), ended["steps"].sum(), paced.steps) == (10_000, straight.steps, straight.steps)
    advance_for(paced, 60, steps=7, episodes=1000)
    assert paced.steps == straight.steps + 7


def test_the_csv_has_every_episode_and_carries_on_across_a_load():
    tdlab("train --world classic --steps 90001 --csv whole.csv")
    tdlab("train --world classic --steps 50001 --csv first.csv --save run")
    total = report("train --world classic --steps 40000 --csv second.csv --load run")
    whole = rows("whole.csv")
    assert whole == rows("first.csv") + rows("second.csv")
    assert [int(row["episode"]) for row in whole] == list(range(1, total["episodes"] + 1))
    assert sum(int(row["steps"]) for row in whole) == int(whole[-1]["total_steps"])
    assert {row["return"] for row in whole} == {"1.0", "-1.0"}


def test_a_loaded_run_takes_new_settings_but_not_a_new_agent():
    tdlab("train --world classic --steps 100 --decay --save run")
    settings = report("train --load run --steps 1 --alpha 0.25")["settings"]
    assert (settings["alpha"], settings["alpha_decay"], settings["epsilon_decay"]) == (0.25, False, True)
    assert "agent cannot change" in refusal("train --load run --steps 1 --agent binned")
    assert "already uses" in refusal("train --load run --steps 1 --csv run")


def test_a_diverged_run_stops_says_so_and_leaves_valid_files():
    line = "train --world cartpole --features raw --alpha 1 --gamma 1 --steps 1e9 --csv a.csv --save run"
    result = report(line)
    assert result["diverged"] and result["episodes"] == len(rows("a.csv"))
    assert re.search("diverged.*smaller --alpha", tdlab(line).out)
    assert "diverged" in refusal("evaluate run")


@uncompiled()
def test_a_target_from_an_action_that_a_state_lacks_is_not_blamed_on_alpha(monkeypatch):
    monkeypatch.setattr("agents.q_learning.best_value", min)
    told = tdlab("train --world commute --steps 50").out
    assert "an action that its state lacks" in told and "--alpha" not in told


@uncompiled()
def test_json_gives_a_new_algorithms_estimates_under_their_own_names(monkeypatch):
    formulas = tuple(each._replace(value=name) for each, name in zip(DOUBLE_Q.formulas, "AB", strict=True))
    monkeypatch.setitem(vars(DOUBLE_Q), "formulas", formulas)
    result = report("train --world cliff --rule double-q --steps 20")
    assert np.mean([result["A"][36], result["B"][36]], axis=0) == pytest.approx(result["q"][36])


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_keeps_the_run_and_its_rows():
    tdlab("train --world classic --steps 1")
    process = start("train --world classic --steps 1e15 --csv a.csv --save run --json")
    while process.poll() is None and not any(size_of(draft) for draft in Path().glob(".tdlab-*")):
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    result = strict_json(out)
    assert (process.returncode, err, result["interrupted"]) == (130, b"", True)
    assert load_run("run").episodes == result["episodes"] == len(rows("a.csv"))
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "run"]


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def test_a_goal_out_of_reach_is_pointed_out_and_a_title_stays_text():
    Path("maze.txt").write_text('title = "red\\u001b[31m"\nS . # G\n')
    ran = tdlab("train --world maze.txt --steps 1000")
    assert ran.status == 0 and "reach" in ran.err and ran.out.startswith("red [31m: tabular")


def test_prediction_reports_its_error_against_the_textbooks_values():
    result = report("train --world walk --episodes 100")
    errors = np.subtract(result["values"][1:6], np.arange(1, 6) / 6)
    assert result["rms_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_a_frozen_policy_is_the_saved_agents():
    tdlab("train --world classic --slip 0 --steps 20000 --save agent")
    result = report("train --world classic --slip 0 --policy-from agent --alpha 1 --episodes 20")
    assert result["values"][8] == pytest.approx(0.9**4) == result["exact_values"][8]
    assert "does not fit" in refusal("train --world cartpole --policy-from agent --steps 1")


def test_evaluate_is_greedy_and_takes_the_worlds_settings():
    tdlab("train --world classic --steps 50000 --save agent")
    sure = report("evaluate agent --slip 0 --episodes 7")
    assert (sure["episodes"], sure["mean_return"], sure["mean_steps"], sure["std_return"]) == (7, 1, 5, 0)
    slippery = report("evaluate agent --slip 0.6 --episodes 9000")
    assert slippery["std_return"] == pytest.approx(np.sqrt(1 - slippery["mean_return"] ** 2), rel=1e-3)
    assert "does not fit" in refusal("evaluate agent --world cliff")


def test_an_agent_from_our_cart_pole_balances_gymnasiums():
    tdlab("train --world cartpole --episodes 300 --save agent")
    assert report("evaluate agent --world gym:CartPole-v1 --episodes 20")["mean_return"] >= 475
    assert "2 variables and 3 actions" in refusal("evaluate agent --world gym:MountainCar-v0")


def test_json_names_the_rows_and_columns_of_q():
    Path("w.txt").write_text("state, action, next, chance, reward\na, stay, a, 1, 0\na, go, end, 1, 1\n")
    result = report("train --world w.txt --steps 500 --alpha 1")
    assert result["q"][result["states"].index("a")][result["actions"].index("go")] == 1
