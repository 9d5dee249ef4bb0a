"""Gymnasium's environments as worlds, with Gymnasium itself as the oracle."""

import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from command_line import ROOT, refusal, report
from gymnasium import spaces

from sim.errors import InputError
from sim.run.run import Run
from sim.saving.archive import save_run
from sim.worlds.gym.opening import open_gym
from sim.worlds.maze.maze import Maze


class Toy(gymnasium.Env):
    """Shaped like MountainCar, so that it shares its compiled loop. `third` spoils its third step."""

    def __init__(self, observation_space=None, action_space=None, third=None):
        self.observation_space = observation_space or spaces.Box(-np.inf, np.inf, (2,))
        self.action_space = action_space or spaces.Box(-4, 4, (1,))
        self.third, self.steps = third, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return np.zeros(2), {}

    def step(self, action):
        self.steps += 1
        if self.steps == 3 and self.third:
            return self.third()
        return np.array([self.steps, self.np_random.random()]), float(action[0]), self.steps == 10, False, {}


@pytest.fixture
def toy(monkeypatch):
    def register(**keywords):
        spec = gymnasium.envs.registration.EnvSpec("Toy-v0", Toy, kwargs=keywords)
        monkeypatch.setitem(gymnasium.registry, "Toy-v0", spec)
        return open_gym("Toy-v0")

    return register


@pytest.mark.parametrize(
    ("flags", "value"),
    [
        ("FrozenLake-v1 --gamma 0.99", 0.542026),
        ("FrozenLake-v1 --gamma 1", 0.823529),
        ("FrozenLake-v1 --gamma 1 --slip 0 --living-reward -0.1", 0.5),
        ("CliffWalking-v1 --gamma 1", -13),
    ],
)
def test_solve_gives_the_published_values(flags, value):
    assert report(f"solve --world gym:{flags}")["start_value"] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("id", ["FrozenLake8x8-v1", "CliffWalkingSlippery-v1", "Taxi-v4"])
def test_exact_answers_satisfy_bellman_on_gymnasiums_own_table_and_numbering(id):
    listed, world = gymnasium.make(id).unwrapped.P, open_gym(id)
    result = report(f"solve --world gym:{id} --gamma 0.9")
    for state in np.flatnonzero(world.table(world.resolve({})).live):
        backups = [
            sum(chance * (pay + (0 if ends else 0.9 * result["values"][to])) for chance, to, pay, ends in outcomes)
            for _, outcomes in sorted(listed[state].items())
        ]
        assert result["q"][state] == pytest.approx(backups)
    assert isinstance(world, Maze) == (id != "Taxi-v4")


def test_taxis_axes_are_those_of_its_state_numbers():
    world, taxi = open_gym("Taxi-v4"), gymnasium.make("Taxi-v4").unwrapped
    assert np.unravel_index(taxi.encode(3, 1, 4, 2), world.shape) == (3, 1, 4, 2)
    assert "slip is a setting of mazes" in refusal("solve --world gym:Taxi-v4 --slip 0.1")


def test_a_stepped_world_follows_gymnasium():
    run, env = Run(open_gym("MountainCar-v0")), gymnasium.make("MountainCar-v0")
    assert run.state == tuple(env.reset(seed=int(run.simulator.episode["seed"][0]))[0])
    for _ in range(200):
        update = run.step()
        observation, *outcome, _ = env.step(update.action)
        assert (update.next_state, update.reward, update.terminated, update.truncated) == (tuple(observation), *outcome)
    assert update.truncated


def test_mountain_car_learns_with_defaults():
    assert report("train --world gym:MountainCar-v0 --episodes 200")["mean_return"] > -150


def test_a_tuple_of_discretes_gets_a_table():
    run = Run(open_gym("Blackjack-v1"))
    run.advance(episodes=3000)
    stick, hit = run.q.reshape(32, 11, 2, 2)[20, 1:, 0].mean(axis=0)
    assert stick > 0 > hit


def test_a_continuous_action_is_binned_and_open_ranges_are_scouted(toy):
    run = Run(toy(), {"features": "tiles"})
    assert run.world.actions(run.settings) == ("-4", "+0", "+4")
    assert [run.step(action).reward for action in range(3)] == [-4, 0, 4]
    steps = run.world.variables(run.settings)[0]
    assert -5 < steps.low <= 0 and 10 <= steps.high < 15


def test_a_restored_world_repeats_itself(toy):
    run = Run(toy(), {"features": "tiles"})
    run.advance(14)
    snapshot, first = run.snapshot(), [run.step() for _ in range(20)]
    run.restore(snapshot)
    assert [run.step() for _ in range(20)] == first


@pytest.mark.parametrize(
    ("third", "cause"),
    [
        (lambda: 1 / 0, "division by zero"),
        (lambda: (np.array([np.nan, 0]), 0, False, False, {}), "finite"),
        (lambda: (np.zeros(3), 0, False, False, {}), "2 finite numbers"),
        (lambda: (np.zeros(2), np.nan, False, False, {}), "reward"),
    ],
)
def test_a_failing_world_is_an_error_and_not_divergence(toy, third, cause):
    run = Run(toy(observation_space=spaces.Box(0, 10, (2,)), third=third), {"features": "tiles"})
    for _ in range(2):
        with pytest.raises(InputError, match=f"Toy-v0 failed.*{cause}"):
            run.advance(100)
    assert (run.steps, run.diverged) == (2, False)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"observation_space": spaces.Box(0, 255, (96, 96, 3))}, "27,648 numbers"),
        ({"observation_space": spaces.Dict(a=spaces.Text(2))}, "holds a Text"),
        ({"observation_space": spaces.MultiDiscrete([10**4] * 3)}, "limit"),
        ({"action_space": spaces.Box(-1, 1, (2,))}, "2 numbers at once"),
        ({"action_space": spaces.Box(-np.inf, np.inf, (1,))}, "no bounds"),
        ({"action_space": spaces.Discrete(1000)}, "limit"),
    ],
)
def test_what_cannot_be_supported_says_why(toy, keywords, cause):
    with pytest.raises(InputError, match=cause):
        toy(**keywords)


@pytest.mark.parametrize(
    ("observations", "choices"),
    [
        (spaces.Discrete(10**6), {"agent": "tabular"}),
        (spaces.Discrete(10**6), {"agent": "neural"}),
        (spaces.Box(-1, 1, (3,)), {"agent": "binned", "bins": 62}),
        (spaces.Box(-1, 1, (2,)), {"features": "tiles", "tiles": 300}),
    ],
)
def test_rows_and_actions_are_limited_together(toy, observations, choices):
    world = toy(observation_space=observations, action_space=spaces.Discrete(64))
    with pytest.raises(InputError, match=r"64 actions make .* the limit is 8,000,000"):
        Run(world, choices)


def test_an_unknown_id_is_named():
    assert "Nowhere" in refusal("train --world gym:Nowhere-v0 --steps 1")


def test_an_id_that_imports_a_module_cannot_be_saved(tmp_path):
    with pytest.raises(InputError, match="names a module"):
        save_run(Run(open_gym("gymnasium:FrozenLake-v1")), tmp_path / "run")


def test_pictures_follow_the_state_with_no_display_and_no_noise():
    script = """
import sys
import numpy as np
from sim.run.run import Run
from sim.worlds.gym.opening import open_gym
runs = [Run(open_gym(id)) for id in ("Pendulum-v1", "Taxi-v4")]
assert "pygame" not in sys.modules
from sim.ui.window.rendering import display_for_drawing
picture = display_for_drawing()(lambda run: run.world.picture(run.simulator))
for run in runs:
    snapshot, first = run.snapshot(), picture(run)
    run.simulator.reset(run.rng)
    assert first.shape[2] == 3 and not np.array_equal(first, picture(run))
    run.restore(snapshot)
    assert np.array_equal(first, picture(run))
"""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "SDL" not in name}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
