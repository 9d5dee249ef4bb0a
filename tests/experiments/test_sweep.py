"""Sweeps, and the band of fresh seeds."""

import csv
import re
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from command_line import ROOT, refusal, report, tdlab
from scipy import stats
from uncompiled import uncharted, uncompiled

from agents.memory.history import smoothed
from sim import api
from sim.experiments.ranking import rank
from sim.experiments.seed_range import seed_range
from sim.experiments.sweep import Sweep
from sim.experiments.tally import Length
from sim.run.run import Run
from sim.worlds.catalog import open_world


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_results_are_those_of_separate_runs_best_first():
    line = "sweep --world classic --seeds 4 --seed 7 --episodes 200 --alpha 0,0.5 --csv runs.csv --curves curves.csv"
    best, worst = report(line)["results"]
    returns = np.array([api.make(alpha=0.5, seed=seed).train(episodes=200).returns for seed in range(7, 11)])
    finals = returns[:, -20:].mean(axis=1)
    assert (best["settings"]["alpha"], worst["settings"]["alpha"]) == (0.5, 0)
    assert (best["final_return"], best["mean_return"]) == pytest.approx((finals.mean(), returns.mean()))
    assert best["margin"] == pytest.approx(stats.ttest_1samp(finals, 0).confidence_interval().high - finals.mean())
    assert [float(row["final_return"]) for row in rows("runs.csv")[4:]] == pytest.approx(finals)
    curve = [float(row["return"]) for row in rows("curves.csv")[:100]]
    assert curve == pytest.approx(returns.mean(axis=0).reshape(100, 2).mean(axis=1))


@pytest.mark.parametrize("flags", ["--steps 60000 --living-reward -0.01,-0.3", "--steps 500 --agent tabular,=mine.py"])
def test_results_do_not_depend_on_the_cores(flags):
    shutil.copy(ROOT / "assets" / "example_agent.py", "=mine.py")
    for jobs in (1, 2):
        assert tdlab(f"sweep --world classic --seeds 3 {flags} --jobs {jobs} --csv {jobs}.csv").status == 0
    assert rows("1.csv") == rows("2.csv") and len(rows("1.csv")) == 6
    assert not any(row["agent"].startswith("=") for row in rows("1.csv"))


def test_diverged_runs_are_counted_and_ranked_last():
    line = "sweep --world cartpole --features raw --gamma 1 --alpha 1,0 --seeds 3 --episodes 3000 --csv runs.csv"
    calm, wild = report(line)["results"]
    assert (calm["diverged"], wild["diverged"], wild["final_return"]) == (0, 3, None)
    assert [(row["diverged"], row["final_return"]) for row in rows("runs.csv")[:3]] == [("True", "")] * 3


def test_runs_that_finish_no_episode_count_against_their_settings():
    line = "sweep --world labyrinth --seeds 10 --alpha 0.05,0.8 --steps 5000"
    results = report(f"{line} --csv runs.csv --plot plot.svg")["results"]
    empty = [row["alpha"] for row in rows("runs.csv") if row["episodes"] == "0"]
    assert [(each["settings"]["alpha"], each["unfinished"]) for each in results] == [
        (0.8, empty.count("0.8")),
        (0.05, empty.count("0.05")),
    ]
    assert empty.count("0.05") > empty.count("0.8") and "no episode" in tdlab(line).out
    assert f"Mean of {10 - empty.count('0.05')} to {10 - empty.count('0.8')} seeds" in Path("plot.svg").read_text(
        "utf-8"
    )


def test_a_lucky_few_do_not_outrank_settings_that_always_finish():
    Path("maze.txt").write_text("S . . . . . . . G\n")
    line = "sweep --world maze.txt --seeds 30 --steps 40 --epsilon 1 --living-reward -1 --step-limit 1000,40"
    always, seldom = report(line)["results"]
    assert always["unfinished"] == 0 < seldom["unfinished"] and always["final_return"] < seldom["final_return"]


def test_where_every_exit_pays_the_same_fewer_steps_rank_first():
    line = "sweep --world rooms --seeds 5 --episodes 300 --alpha 0.05,0.5"
    best, worst = report(f"{line} --curves curves.csv --plot plot.svg")["results"]
    runs = [Run(open_world("rooms"), {"alpha": 0.5, "seed": seed}) for seed in range(5)]
    for run in runs:
        run.advance(episodes=300)
    steps = np.array([run.recent_episodes(300)["steps"] for run in runs])
    assert (best["settings"]["alpha"], best["final_return"]) == (0.5, 1) and best["final_steps"] < worst["final_steps"]
    assert (best["mean_steps"], best["final_steps"]) == pytest.approx((steps.mean(), steps[:, -30:].mean()))
    curve = [float(row["episode_steps"]) for row in rows("curves.csv")[:100]]
    assert curve == pytest.approx(steps.mean(axis=0).reshape(100, 3).mean(axis=1))
    assert "Steps per episode" in Path("plot.svg").read_text("utf-8")
    assert f"{best['final_steps']:#.4g}" in tdlab(line).out.splitlines()[2]


@pytest.mark.parametrize(
    ("flags", "measure"),
    [
        ("--world labyrinth", "steps"),
        ("--world rooms --living-reward 0,-0.1", "return"),
        ("--world rooms --step-limit 5,500", "return"),
        ("--world classic", "return"),
        ("--world cliff --living-reward 0", "return"),
        ("--world pit.txt", "return"),
        ("--world walk", "rms_error"),
    ],
)
def test_steps_decide_only_where_return_cannot(flags, measure):
    Path("pit.txt").write_text("S . -1\n")
    result = report(f"sweep {flags} --seeds 1 --episodes 2")
    assert result["ranked_by"] == measure and all(each["mean_steps"] >= 1 for each in result["results"])


def test_an_agents_file_may_be_named_in_capitals():
    shutil.copy(ROOT / "assets" / "example_agent.py", "AG.PY")
    assert (
        report("sweep --world classic --seeds 1 --steps 9 --agent AG.PY")["results"][0]["settings"]["agent"] == "AG.PY"
    )


def test_predictions_are_ranked_by_their_error():
    results = report("sweep --world walk --alpha 0.15,0.05 --seeds 40 --episodes 100")["results"]
    assert [each["final_rms_error"] for each in results] == pytest.approx([0.036, 0.071], abs=0.01)


def test_stopping_keeps_what_has_finished():
    sweep, stop = Sweep(open_world("classic"), {"alpha": ["0.1", "0.2"]}, 10**6, Length(99, "steps")), threading.Event()
    sweep.prepare()
    sweep.run(2, stop, on_trial=lambda count: stop.set())
    assert 1 <= sum(standing.runs for standing in rank(sweep)) < 100_000
    assert all((trials.outcomes["steps"] == 99).all() for each in sweep.combinations for trials in each.trials)


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"\x89PNG"), ("svg", b"$x^{ and $"), ("PDF", b"%PDF")])
def test_plots_are_written_with_the_title_as_text(suffix, mark):
    Path("maze.txt").write_text("title = $x^{ and $\nS . G\n")
    assert tdlab(f"sweep --world maze.txt --seeds 2 --episodes 20 --plot plot.{suffix}").status == 0
    assert mark in Path(f"plot.{suffix}").read_bytes()


def test_a_plot_lists_settings_as_they_were_typed():
    for alphas in ("0.25", "0"), ("0", "0.25"):
        tdlab(f"sweep --world classic --seeds 2 --episodes 50 --alpha {','.join(alphas)} --plot plot.svg")
        assert tuple(re.findall(r"α = ([\d.]+)", Path("plot.svg").read_text("utf-8"))) == alphas


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--seeds 1e9", "limits"),
        ("--alpha 0.1,2", "alpha cannot be 2"),
        ("--seed 1,2", "--seeds"),
        ("--episodes 0", "at least 1"),
        ("--plot a.jpg", ".svg"),
        ("--csv no/a.csv", "cannot write"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_runs(flags, cause):
    assert cause in refusal(f"sweep --world classic --steps 1e15 {flags}")


@uncharted()
def test_the_band_holds_a_further_seed_as_often_as_the_range_of_thirty_should():
    world, inside = open_world("classic"), []
    untied = {"living_reward": -0.037}  # Whole-number returns would often sit exactly on the band's edge.
    for first in range(0, 1000, 100):
        band = seed_range(world, untied | {"seed": first}, 1000)
        for seed in range(first + 50, first + 70):
            run = Run(world, untied | {"seed": seed})
            run.advance(episodes=1000)
            episodes, means = run.curves.returns.curve()
            assert np.array_equal(episodes, band.episodes)
            inside.append((band.low <= smoothed(means)) & (smoothed(means) <= band.high))
    assert np.mean(inside) == pytest.approx(29 / 31, abs=0.025)


def test_the_band_ends_where_its_budget_does():
    world = open_world("classic")
    band = seed_range(world, {}, 10**9, max_steps=5000)
    assert 100 < band.episodes[-1] < 1000 and len(band.low) == len(band.episodes) <= 256
    assert len(seed_range(world, {}, 10**9, cancelled=lambda: True).episodes) == 0


@uncompiled()
def test_double_q_is_swept_like_any_rule():
    results = report("sweep --world classic --seeds 2 --episodes 50 --rule q-learning,double-q --jobs 1")["results"]
    found = {each["settings"]["rule"]: each["mean_return"] for each in results}
    returns = [api.make(rule="double-q", seed=seed).train(episodes=50).returns for seed in range(2)]
    assert found.keys() == {"q-learning", "double-q"}
    assert found["double-q"] == pytest.approx(np.mean(returns))
