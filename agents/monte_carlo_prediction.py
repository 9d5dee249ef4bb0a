"""Monte Carlo prediction: wait for the episode's end, and learn from the return that really followed (section 5.1).

V(S) ← V(S) + α [G − V(S)], for every visit, working back from the last step.
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.given_policy import GivenPolicy
from agents.memory.path import Path
from agents.values.estimate import Estimate, V


@algorithm
class MonteCarloPrediction(NamedTuple):
    v: Estimate
    policy: GivenPolicy
    path: Path

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.follow(state, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.path.extend(step)
        if step.ended or self.path.is_full():
            rest = self.v.ahead(step.next_state)[V]  # The value of S′ stands in for any steps cut off.
            G, discount = 0.0, 1.0  # The return from each step onwards, and γⁿ for its n steps.
            while self.path.length() > 0:
                state, _, reward = self.path.take_newest()
                G, discount = reward + rates.gamma * G, rates.gamma * discount
                self.v.move_towards(self.v.recall(state), V, td_target(G, discount, rest, step.terminated), rates)


DESCRIPTION = Description(
    title="Monte Carlo prediction",
    section="5.1",
    group="Prediction",
    summary="Waits for the end, then carries the real return back along the path",
    build=lambda parts: MonteCarloPrediction(parts.estimate(), parts.given_policy, parts.episode_path()),
    learns="V",
    target_policy=TargetPolicy.GIVEN,
    formulas=(Formula("V", "V(S_n)", "G", "γ^n", "Error"),),
    settings=("policy",),
    greedy_choice="{policy} policy",
    waiting="It waits for the episode's end",
    defaults=defaults.monte_carlo_prediction,
)
