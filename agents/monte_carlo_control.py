"""Monte Carlo control: learn Q from whole returns, and act on it softly (section 5.4).

Q(S, A) ← Q(S, A) + α [G − Q(S, A)], for every visit, working back from the last step.
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.exploration import Exploration
from agents.memory.path import Path
from agents.values.estimate import Estimate


@algorithm
class MonteCarloControl(NamedTuple):
    q: Estimate
    policy: Exploration
    path: Path

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.pick(self.q.at(state), rates, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.path.extend(step)
        if step.ended or self.path.is_full():
            rest = self.policy.expectation(self.q.ahead(step.next_state), rates)  # It stands in for any steps cut off.
            G, discount = 0.0, 1.0  # The return from each step onwards, and γⁿ for its n steps.
            while self.path.length() > 0:
                state, action, reward = self.path.take_newest()
                G, discount = reward + rates.gamma * G, rates.gamma * discount
                target = td_target(G, discount, rest, step.terminated)
                self.q.move_towards(self.q.recall(state), action, target, rates)


DESCRIPTION = Description(
    title="Monte Carlo",
    section="5.4",
    group="Control",
    summary="Learns nothing until the end, when the return flows back along the path",
    build=lambda parts: MonteCarloControl(parts.estimate(), parts.exploration(), parts.episode_path()),
    learns="Q",
    target_policy=TargetPolicy.OWN,
    formulas=(Formula("Q", r"\sum_a π(a|S_n) Q(S_n, a)", "G", "γ^n", "Error"),),
    settings=("epsilon", "explore"),
    waiting="It waits for the episode's end",
    defaults=defaults.monte_carlo,
)
