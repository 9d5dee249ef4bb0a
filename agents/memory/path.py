"""The steps of this episode that are still to be learned from, oldest first."""

from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Step
from agents.jit.decorators import compiled
from agents.jit.intrinsics import unsigned
from agents.jit.records import record
from agents.values.model import Array

LONGEST = 100_000  # Steps. An algorithm that waits for an episode's end treats a full path as a time limit.
STEP = record(float64="reward", int64="action")
COUNTS = record(int64="first waiting")


@compiled
class Path(NamedTuple):
    steps: Array  # A ring, in which `waiting` steps follow on from the place `first`.
    states: Array  # The state of each step, packed.
    counts: Array
    space: Any = None

    def extend(self, step: Step) -> None:
        place = self.place(self.length())
        self.steps[place]["action"], self.steps[place]["reward"] = step.action, step.reward
        self.space.pack(step.state.observation, self.states[place])
        self.counts[0]["waiting"] += 1

    def length(self) -> int:
        return self.counts[0]["waiting"]

    def is_full(self) -> bool:
        return self.length() == len(self.steps)

    def place(self, t: int) -> int:
        """Where the ring holds the step that came t steps after the oldest."""
        place = self.counts[0]["first"] + t
        return unsigned(place if place < len(self.steps) else place - len(self.steps))

    def step_at(self, t: int) -> tuple[Any, int, float]:
        """The state, the action and the reward that followed."""
        place = self.place(t)
        return self.space.unpack(self.states[place]), self.steps[place]["action"], self.steps[place]["reward"]

    def discounted_rewards(self, gamma: float) -> tuple[float, float]:
        """R₁ + γ R₂ + … over all its n steps, and γⁿ."""
        total, discount = 0.0, 1.0
        for t in range(self.length()):
            total, discount = total + discount * self.steps[self.place(t)]["reward"], discount * gamma
        return total, discount

    def take_oldest(self) -> tuple[Any, int]:
        state, action, _ = self.step_at(0)
        counts = self.counts[0]
        counts["first"], counts["waiting"] = self.place(1), counts["waiting"] - 1
        return state, action

    def take_newest(self) -> tuple[Any, int, float]:
        self.counts[0]["waiting"] -= 1
        return self.step_at(self.length())

    def memory(self) -> dict[str, Array]:
        return {"steps": self.steps, "states": self.states, "counts": self.counts}

    def is_sound(self) -> bool:
        return max(self.counts[0].item()) < len(self.steps)


def empty_path(capacity: int, state_width: int) -> Path:
    return Path(np.zeros(capacity, STEP), np.zeros((capacity, state_width)), np.zeros(1, COUNTS))
