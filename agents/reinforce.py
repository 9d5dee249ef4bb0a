"""REINFORCE with a baseline: when an episode ends, make each move likelier by how well things then went (section 13.4).

δ = G − V(S);  V(S) ← V(S) + α δ;  θ ← θ + α δ ∇ ln π(A | S)
"""

from dataclasses import replace
from typing import NamedTuple

from agents import actor_critic, defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import POLICY_GRADIENT, Formula
from agents.exploration import best_value
from agents.memory.path import Path
from agents.values.estimate import Estimate, V
from agents.values.softmax_policy import SoftmaxPolicy


@algorithm
class Reinforce(NamedTuple):
    baseline: Estimate
    policy: SoftmaxPolicy
    path: Path

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.draw(state, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.path.extend(step)
        if step.ended or self.path.is_full():
            rest = self.baseline.ahead(step.next_state)[V]  # The value of S′ stands in for any steps cut off.
            G, discount = 0.0, 1.0  # The return from each step onwards, and γⁿ for its n steps.
            while self.path.length() > 0:
                observation, action, reward = self.path.take_newest()
                G, discount = reward + rates.gamma * G, rates.gamma * discount
                state = self.baseline.recall(observation)
                error = self.baseline.move_towards(state, V, td_target(G, discount, rest, step.terminated), rates)
                self.policy.reinforce(state, action, error)

    def explores(self, state: State, action: int) -> bool:
        chances = self.policy.chances_at(state)
        return chances[action] < best_value(chances)


DESCRIPTION = replace(
    actor_critic.DESCRIPTION,
    title="REINFORCE",
    section="13.4",
    summary="Learns the chance of each move, pushed at the end by the return",
    build=lambda parts: Reinforce(parts.estimate(), parts.softmax_policy(), parts.episode_path()),
    formulas=(Formula("V", "V(S_n)", "G", "γ^n", "Error"), POLICY_GRADIENT),
    waiting="It waits for the episode's end",
    defaults=defaults.reinforce,
)
