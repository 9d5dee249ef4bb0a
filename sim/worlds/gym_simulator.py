"""Steps a Gymnasium environment from inside the compiled loop.

An environment cannot be copied or saved, but it repeats itself from a seed. So its state is kept as the episode's
seed and actions, which are played again after a step back or a load.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from agents.compiling import compiled
from agents.dice import Random
from agents.model import Array
from sim.errors import InputError
from sim.worlds.callback import Callback, Form, Guest
from sim.worlds.gym_env import PREFIX, Env, make_env, one_line
from sim.worlds.gym_spaces import observation_writer
from sim.worlds.world import State

MAX_EPISODE = 20_000
SEEDS = 1 << 31
RESET, STEP = range(2)
REWARD, TERMINATED, TRUNCATED = range(3)
EPISODE = np.dtype([("seed", np.int64), ("taken", np.int64)])


@compiled
class GymSimulator(NamedTuple):
    callback: Callback
    form: Form
    observation: Array
    episode: Array
    actions: Array  # Those taken in this episode.
    result: Array

    def reset(self, rng: Random) -> None:
        episode = self.episode[0]
        episode["seed"], episode["taken"] = int(rng.random() * SEEDS), 0
        self.callback.ask(RESET, 0)

    def observe(self) -> State:
        return self.form.unpack(self.observation)

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        if not self.callback.ask(STEP, action):
            return math.nan, False, False, action  # The loop stops at a TD error that is not a number.
        episode, result = self.episode[0], self.result
        self.actions[episode["taken"]] = action
        episode["taken"] += 1
        full = episode["taken"] == len(self.actions)
        return result[REWARD], result[TERMINATED] != 0, result[TRUNCATED] != 0 or full, action

    def branches(self) -> int:
        return 0

    def peek(self, action: int, branch: int) -> tuple[float, float, State, bool]:
        return 0.0, 0.0, self.observe(), False

    def pack(self, state: State, row: Array) -> None:
        self.form.pack(state, row)

    def unpack(self, row: Array) -> State:
        return self.form.unpack(row)

    def memory(self) -> dict[str, Array]:
        return {"observation": self.observation, "episode": self.episode, "actions": self.actions}


class Driver(Guest):
    """Owns one environment, and keeps it where its simulator's arrays say it is."""

    def __init__(self, id: str, actions: list[Any], form: Form, width: int) -> None:
        super().__init__()
        self._name, self._env, self._actions = PREFIX + id, make_env(id), actions
        arrays = np.zeros(width), np.zeros(1, EPISODE), np.zeros(MAX_EPISODE, np.uint8), np.zeros(3)
        self.simulator = GymSimulator(self.callback, form, *arrays)
        self._write = observation_writer(self._env.observation_space, self.simulator.observation)
        self._in_place = False

    def answer(self, request: int, number: int) -> None:
        if request == RESET:
            self._write(self._replay())
            return
        if not self._in_place:
            self._replay()
        self._in_place = False
        observation, reward, terminated, truncated, _ = self._env.step(self._actions[number])
        if not math.isfinite(reward):
            raise ValueError(f"it paid a reward of {reward}")
        self.simulator.result[:] = reward, terminated, truncated
        self._write(observation)
        self._in_place = True

    def _replay(self) -> Any:
        """Plays the episode so far, and returns its first observation."""
        self._in_place = False
        seed, taken = self.simulator.episode[0].item()
        observation, _ = self._env.reset(seed=seed)
        for action in self.simulator.actions[:taken].tolist():
            self._env.step(self._actions[action])
        self._in_place = True
        return observation

    def present(self) -> Env:
        """The environment, in the simulator's present state."""
        if not self._in_place:
            try:
                self._replay()
            except Exception as error:
                raise self.explain(error) from error
        return self._env

    def explain(self, error: BaseException) -> Exception:
        return InputError(f"{self._name} failed: {one_line(error)}")

    def reinstate(self, captured: Any) -> None:
        super().reinstate(captured)
        self._in_place = False
