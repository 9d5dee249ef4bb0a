"""Control from V alone: try each action, undo it, and take the best. It needs a model of the world, as Q does not.

A = argmax over a of Σ P(s′ | S, a) [r + γ V(s′)], and then V learns by TD(0).
"""

from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.exploration import Exploration
from agents.jit.intrinsics import items_of
from agents.parts import Parts
from agents.values.estimate import Estimate, V
from agents.values.model import SPARE, Array


@algorithm
class Lookahead(NamedTuple):
    v: Estimate
    policy: Exploration
    world: Any  # Its simulator, which can `peek` at what an action would bring.
    worth: Array  # What each action was worth in the state where the agent last acted.
    actions: tuple[int, ...]

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        for action in range(len(self.actions)):
            worth = 0.0
            for branch in range(self.world.branches()):
                chance, reward, next_state, terminated = self.world.peek(action, branch)
                next_value = self.v.at(self.v.see(next_state, SPARE))[V]
                worth += chance * td_target(reward, rates.gamma, next_value, terminated).value
            self.worth[action] = worth
        return self.policy.pick(items_of(self.worth, self.actions), rates, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        target = td_target(step.reward, rates.gamma, self.v.ahead(step.next_state)[V], step.terminated)
        self.v.move_towards(step.state, V, target, rates)

    def explores(self, state: State, action: int) -> bool:
        return self.worth[action] < max(items_of(self.worth, self.actions))


def build(parts: Parts) -> Lookahead:
    actions = tuple(range(parts.actions))
    return Lookahead(parts.estimate(), parts.exploration(), parts.simulator, np.zeros(len(actions)), actions)


DESCRIPTION = Description(
    title="Lookahead",
    section="6.1",
    group="Prediction",
    summary="Learns V, and acts on it by trying each action and undoing it",
    build=build,
    learns="V",
    target_policy=TargetPolicy.OWN,
    formulas=(Formula("V", "V(S′)"),),
    settings=("policy", "epsilon", "lambda", "replay", "explore", "true_online"),
    greedy_choice="by lookahead",
    looks_ahead=True,
)
