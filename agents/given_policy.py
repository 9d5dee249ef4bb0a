"""The policy that a prediction follows."""

from typing import Any, NamedTuple

from agents.exploration import greedy_action, sample
from agents.jit.decorators import compiled
from agents.jit.intrinsics import row_of
from agents.jit.rng import Random
from agents.values.model import SPARE, Array, Model, Values
from agents.values.states import State


@compiled
class Preferences(NamedTuple):
    """A model that never learns, and takes states as the world gives them."""

    model: Model

    def see(self, observation: Any, slot: int) -> State:
        return State(observation, self.model.encode(observation, slot))

    def at(self, state: State) -> Values:
        return self.model.values(state.code)


@compiled
class GivenPolicy(NamedTuple):
    """A policy that is greedy in some fixed preferences. If they are all equal, it is the random policy."""

    preferences: Any  # `Preferences`, or a trained agent's values.

    def follow(self, state: State, rng: Random) -> int:
        return greedy_action(self.preferences.at(self.preferences.see(state.observation, SPARE)), rng)


@compiled
class TwoPolicies(NamedTuple):
    """In a finite world: the chances of the behaviour policy b, which is followed, and of the target policy π."""

    preferences: Preferences  # π, which is even among its likeliest actions.
    behaviour: Array
    actions: tuple[int, ...]

    def follow(self, state: State, rng: Random) -> int:
        return sample(row_of(self.behaviour, state.observation, self.actions), rng)

    def importance(self, state: State, action: int) -> float:
        """ρ = π(A | S) / b(A | S)"""
        chance = self.behaviour[state.observation, action]
        return self.preferences.model.value_for(state.observation, action) / chance if chance else 0.0
