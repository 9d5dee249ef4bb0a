"""With the exit step, a maze has the numbers of CS188 and of Russell and Norvig."""

import numpy as np
import pytest
from command_line import report, tdlab
from uncompiled import uncharted, uncompiled
from user import User, same_memory

from assets.example_agent import DictionaryAgent
from sim import api
from sim.saving.archive import load_run, save_run
from sim.worlds.maze_env import MazeEnv

BOOK_GRID = [0.64, 0.74, 0.85, 1, 0.57, None, 0.57, -1, 0.49, 0.43, 0.48, 0.28]
RUSSELL_AND_NORVIG = [0.812, 0.868, 0.918, 1, 0.762, None, 0.660, -1, 0.705, 0.655, 0.611, 0.388]
TO_THE_GOAL = "up up right right right"


@pytest.fixture(autouse=True)
def as_python():
    with uncompiled(), uncharted():
        yield


@pytest.mark.parametrize(
    ("flags", "digits", "expected"),
    [
        ("--noise 0.2 --discount 0.9", 2, BOOK_GRID),
        ("--gamma 1 --living-reward -0.04", 3, RUSSELL_AND_NORVIG),
        ("--sweeps 3", 2, [0, 0.52, 0.78, 1, 0, None, 0.43, -1, 0, 0, 0, 0]),
    ],
)
def test_solve_gives_the_published_values(flags, digits, expected):
    values = report(f"solve --world classic --exit-step {flags}")["values"]
    assert [value and round(value, digits) for value in values] == expected


def test_solve_writes_an_exits_value_and_its_one_action():
    rows = [line.split() for line in tdlab("solve --world classic --exit-step").out.splitlines()]
    assert ["0.5663", "#", "0.5719", "-1.0000"] in rows and ["→", "→", "→", "exit"] in rows


@pytest.mark.parametrize("world", ["bridge", "frozenlake", "windy", "cliff", "gridworld"])
def test_each_value_is_one_step_further_off(world):
    """Where no move pays otherwise than the living reward, V(with) = living reward + γ V(without)."""
    task = {"gamma": 0.9, "living_reward": -0.3 if world not in ("cliff", "gridworld") else 0}
    without, later = api.solve(world, **task), api.solve(world, exit_step=True, **task)
    live = without.table.live
    if world == "gridworld":  # It has no exits.
        assert later.q == pytest.approx(without.q)
    else:
        assert later.values[live] == pytest.approx(task["living_reward"] + 0.9 * without.values[live])


def test_learning_by_hand_halves_the_gap_at_each_exit_whichever_key_takes_it():
    user = User("classic", exit_step=True, slip=0, alpha=0.5).press(f"{TO_THE_GOAL} up")
    assert all(words in user.reads() for words in ("Chose exit", "V .50", "Where exit leads", "end +1"))
    assert user.run.q[2].max() == 0
    user.press(f"{TO_THE_GOAL} down")
    assert (user.run.q[2].max(), user.run.q[3].max()) == pytest.approx((0.225, 0.75))


def test_pointing_at_any_side_of_an_exit_shows_its_one_action():
    user = User("classic", exit_step=True)
    x, y = user.cell(1, 3)
    words = user.hover((x, y - 30)).reads()
    assert "Row 2, column 4" in words and "end −1" in words and "worth 0" not in words


def test_a_run_takes_the_exit_step_without_slipping_and_is_saved_with_it(tmp_path):
    learner = api.make("classic", exit_step=True, living_reward=-0.04, epsilon=1)
    rows = learner.train(steps=400, trace=True).updates()
    exits = {"row 1, column 4": 1, "row 2, column 4": -1}
    assert sum(row["state"] in exits for row in rows) == learner.run.episodes > 3
    for row in rows:
        assert row["reward"] == exits.get(row["state"], -0.04)
        assert (row["action"] == "exit") == (row["move"] == "exit") == (row["state"] in exits)
    save_run(learner.run, tmp_path / "run.tdlab")
    loaded = load_run(tmp_path / "run.tdlab")
    assert loaded.settings.exit_step and same_memory(loaded, learner.run)


def test_a_policy_frozen_without_the_exit_step_takes_it():
    learner = api.make("classic", exit_step=True, policy_from=api.make("classic").train(steps=500))
    assert np.isfinite(learner.run.given_preferences[[3, 7]]).sum(axis=1).tolist() == [1, 1]


def test_a_users_agent_that_knows_nothing_of_missing_actions_learns_what_a_pit_costs():
    learner = api.make("classic", agent=DictionaryAgent, exit_step=True, epsilon=1, alpha=1).train(steps=1500)
    assert learner.q[7].tolist() == [-1] * 4


def test_any_action_leaves_an_exit_of_the_gymnasium_environment():
    env = MazeEnv("classic", slip=0, exit_step=True)
    for action in range(4):
        env.reset(seed=0)
        assert [env.step(move)[1:3] for move in (3, 3, 2, 2, 2, action)] == [(0, False)] * 5 + [(1, True)]
