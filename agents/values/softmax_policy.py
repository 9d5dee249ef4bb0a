"""A policy that is learned directly: π(a | S) is the softmax of a model's preferences h(S, a) (section 13.1)."""

from typing import Any, NamedTuple

from agents.exploration import greedy_action, sample, softmax
from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely
from agents.jit.rng import Random
from agents.values.backups import Target, Traced
from agents.values.estimate import Estimate
from agents.values.model import SPARE, Values, value_of
from agents.values.states import Recalled, State


@compiled
class SoftmaxPolicy(NamedTuple):
    h: Estimate  # Its model has a preference for each action, and encodes states for itself.
    alpha: float

    def see(self, observation: Any, slot: int) -> State:
        return self.h.see(observation, slot)

    def at(self, state: State) -> Values:
        """π(· | S), for a state that the policy's own model has encoded."""
        return softmax(self.h.at(state), 1.0)

    def chances_at(self, state: State) -> Values:
        """π(· | S), for a state that the critic's model has encoded."""
        return self.at(self.see(state.observation, SPARE))

    def draw(self, state: State, rng: Random) -> int:
        """Draws an action by its chance. A greedy run takes the likeliest one."""
        chances = self.chances_at(state)
        return sample(chances, rng) if self.h.learning else greedy_action(chances, rng)

    def reinforce(self, state: State | Recalled, action: int, error: float) -> None:
        """θ ← θ + α δ ∇ ln π(A | S). For a softmax, that gradient is Σ (1 if a is A, else 0, − π(a | S)) ∇h(S, a)."""
        own = self.see(state.observation, SPARE)
        chances, model = self.at(own), self.h.model
        if self.h.learning:
            for other in range(len(chances)):
                model.learn(own.code, other, self.alpha, error * ((other == action) - chances[other]))
            model.finish_step(self.alpha, 0)
        if rarely(self.h.backups.counts[0]["recording"]):
            before, after = value_of(chances, action), value_of(self.at(own), action)
            pushed = Target(before + error, error, 0.0, 0.0, True)  # The record's δ then equals `error`.
            self.h.note(own, action, pushed, before, self.alpha, Traced(1.0, 0.0), after)
