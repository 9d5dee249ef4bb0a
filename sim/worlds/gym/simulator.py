"""Steps a Gymnasium environment from inside the compiled loop.

An environment cannot be copied or saved, but it repeats itself from a seed. So its state is kept as the episode's
seed and actions, which are played again after a step back or a load.
"""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from agents.jit.callback import Callback, CallbackHandler
from agents.jit.decorators import compiled
from agents.jit.rng import Random
from agents.values.model import Array
from agents.values.states import StateSpace
from sim.errors import InputError
from sim.worlds.gym.defaults import MAX_EPISODE
from sim.worlds.gym.env import blamed, render, reset, step
from sim.worlds.gym.errors import failure
from sim.worlds.gym.repeating import seeded
from sim.worlds.gym.source import Source
from sim.worlds.gym.spaces import observation_writer
from sim.worlds.world import State

SEEDS = 1 << 31
RESET, STEP = range(2)
REWARD, TERMINATED, TRUNCATED = range(3)
EPISODE = np.dtype([("seed", np.int64), ("taken", np.int64)])


@compiled
class GymSimulator(NamedTuple):
    callback: Callback
    space: StateSpace
    observation: Array
    episode: Array
    actions: Array  # Those taken in this episode.
    result: Array

    def reset(self, rng: Random) -> None:
        episode = self.episode[0]
        episode["seed"], episode["taken"] = int(rng.random() * SEEDS), 0
        self.callback.ask(RESET, 0)

    def observe(self) -> State:
        return self.space.unpack(self.observation)

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        if not self.callback.ask(STEP, action):
            return math.nan, False, False, action  # The loop stops at a reward that is not a number.
        episode, result = self.episode[0], self.result
        self.actions[episode["taken"]] = action
        episode["taken"] += 1
        full = episode["taken"] == len(self.actions)
        return result[REWARD], result[TERMINATED] != 0, result[TRUNCATED] != 0 or full, action

    def branches(self) -> int:
        return 0

    def peek(self, action: int, branch: int) -> tuple[float, float, State, bool]:
        return 0.0, 0.0, self.observe(), False

    def memory(self) -> dict[str, Array]:
        return {"observation": self.observation, "episode": self.episode, "actions": self.actions}


class Driver(CallbackHandler):
    """Owns one environment, and keeps it where its simulator's arrays say it is."""

    def __init__(self, source: Source, actions: list[Any], space: StateSpace, width: int, draws: bool) -> None:
        super().__init__()
        self._name, self._actions = source.name, actions
        self._draws, self._warned = draws, False
        self._cannot_draw: str | None = None
        try:
            self._env = source.make("rgb_array" if draws else None)
        except InputError as error:  # If it can be made without drawing, only the picture is lost.
            self._env, self._cannot_draw = source.make(), str(error)
        self._env = seeded(self._env)
        arrays = np.zeros(width), np.zeros(1, EPISODE), np.zeros(MAX_EPISODE, np.uint8), np.zeros(3)
        self.simulator = GymSimulator(self.callback, space, *arrays)
        self._write = observation_writer(self._env.observation_space, self.simulator.observation)
        self._in_place, self._taken = False, 0

    def answer(self, request: int, number: int) -> None:
        if request == RESET:
            self._write(self._replay())
            return
        if not self._in_place:
            self._replay()
        self._in_place = False
        observation, reward, terminated, truncated = step(self._env, self._actions[number])
        self.simulator.result[:] = reward, terminated, truncated
        self._write(observation)
        self._in_place = True
        self._taken += 1
        if self._taken == MAX_EPISODE and not (terminated or truncated or self._warned):
            self._warned = True
            print(f"tdlab: warning: episodes of {self._name} are cut off at {MAX_EPISODE:,} steps", file=sys.stderr)

    def _replay(self) -> Any:
        """Plays the episode so far, and returns its first observation."""
        self._in_place = False
        seed, self._taken = self.simulator.episode[0].item()
        observation = reset(self._env, seed)
        for action in self.simulator.actions[: self._taken].tolist():
            step(self._env, self._actions[action])
        self._in_place = True
        return observation

    def picture(self) -> Array | None:
        """The environment's own picture of the simulator's present state."""
        if self._cannot_draw:
            raise InputError(self._cannot_draw)
        if not self._draws:
            return None
        if not self._in_place:
            with blamed(f"{self._name} failed"):
                self._replay()
        return render(self._env)

    def explain(self, error: BaseException) -> Exception:
        return failure(f"{self._name} failed", error)

    def reinstate(self, captured: Any) -> None:
        super().reinstate(captured)
        self._in_place = False
