"""The API gives the textbook's numbers, and the same ones as the commands."""

import io
import sys

import numpy as np
import pytest
from command_line import report, rows, tdlab

from sim import api, progress

RUNNER = """
    gamma = 0.5
    state, action, next, chance, reward
    fresh, jog,    fresh, 1,    1
    fresh, sprint, tired, 1,    3
    tired, rest,   home,  1,    0
"""


def test_the_windy_gridworld_takes_fifteen_steps():
    solution = api.solve("windy")
    assert solution.start_value == pytest.approx(-15)
    assert (solution.values.shape, solution.q.shape) == ((70,), (70, 4))
    assert solution.actions[solution.policy[30]] == "→" and solution.policy[37] == -1
    with pytest.raises(ValueError, match="read-only"):
        solution.values[0] = 1


def test_three_sweeps_of_the_random_policy_are_those_of_figure_4_1():
    solution = api.solve("corners", policy="random", sweeps=3)
    assert solution.values[:4] == pytest.approx([0, -2.4375, -2.9375, -3])
    assert solution.policy is None
    assert [solution.actions[action] for action in np.flatnonzero(solution.greedy[3])] == ["←", "↓"]


def test_a_graphs_text_gives_records_by_name():
    fresh, tired = api.solve(RUNNER).records()
    assert fresh == pytest.approx(
        {"state": "fresh", "value": 3, "action": "sprint", "q jog": 2.5, "q sprint": 3, "q rest": np.nan}, nan_ok=True
    )
    assert (tired["state"], tired["action"]) == ("tired", "rest")


def test_a_mazes_text_takes_a_legend():
    assert api.solve("P o E\n", legend="P start, o open, E goal", slip=0, gamma=0.5).start_value == 0.5


def test_a_setting_that_solving_ignores_is_warned_of():
    with pytest.warns(api.NoEffectWarning, match="^alpha has no effect"):
        api.solve("classic", alpha=0.1)


@pytest.mark.parametrize("bad", [{"sweeps": -1}, {"sweeps": 1.5}, {"gama": 1}, {"world": "cartpole"}, {"world": 3}])
def test_a_bad_question_is_refused(bad):
    with pytest.raises(api.InputError):
        api.solve(**bad)


@pytest.mark.parametrize("count", [-1, 2.5, np.inf, np.nan, "10"])
def test_a_count_that_is_not_a_whole_number_is_refused(count):
    learner = api.make()
    for call in learner.train, learner.evaluate, learner.score:
        with pytest.raises(api.InputError, match="episodes must be a whole number"):
            call(episodes=count)
    with pytest.raises(api.InputError, match="steps must be a whole number"):
        learner.train(count)


def test_a_count_may_be_a_whole_float_and_a_seed_may_not_be_negative():
    learner = api.make()
    assert (learner.train(1e2).steps, len(learner.evaluate(np.float32(3)))) == (100, 3)
    with pytest.raises(api.InputError, match="seed cannot be -1"):
        learner.evaluate(seed=-1)


def test_a_learners_report_and_score_are_the_commands(tmp_path):
    learner = api.make("classic").train(episodes=5000)
    ours, theirs = learner.report(), report(f"train --world classic --episodes 5000 --save {tmp_path}/a.tdlab")
    assert ours["converged"] and ours["optimal_value"] == pytest.approx(api.solve("classic").start_value)
    for name in ours.keys() - {"seconds", "settings"}:
        assert ours[name] == theirs[name], name
    assert learner.score(50, slip=0.5) == report(f"evaluate {tmp_path}/a.tdlab --episodes 50 --slip 0.5")
    assert learner.evaluate(50, slip=0.5).mean() == pytest.approx(learner.score(50, slip=0.5)["mean_return"])


def test_learning_in_many_short_calls_is_seen_to_converge():
    learner = api.make("classic")
    assert not learner.train(episodes=1).report()["converged"]
    for _ in range(100):
        learner.train(episodes=100)
    assert learner.report()["converged"]


def test_records_and_updates_are_the_rows_of_the_commands_files(tmp_path):
    tdlab(f"train --world classic --steps 200 --csv {tmp_path}/e.csv --trace {tmp_path}/u.csv")
    learner = api.make("classic").train(120, trace=True).train(80, trace=True)
    for name, records in (("e.csv", learner.records()), ("u.csv", learner.updates())):
        as_text = [{key: "" if value is None else str(value) for key, value in each.items()} for each in records]
        assert as_text and rows(tmp_path / name) == as_text


def test_parameters_are_a_copy_of_the_weights():
    learner = api.make("baird")
    assert learner.parameters.tolist() == [1, 1, 1, 1, 1, 1, 10, 1]
    assert not np.shares_memory(learner.parameters, learner.run.model.parameters())


@pytest.mark.parametrize("notebook", [True, False])
def test_progress_shows_in_a_notebook_and_not_in_a_pipe(notebook, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(sys, "stdout", out := io.StringIO())
    monkeypatch.setattr(sys, "stderr", out)
    if notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", object())
    api.make("classic").train(episodes=7)
    assert ("0/7" in out.getvalue()) == notebook
