"""Q-learning: off-policy TD control (section 6.5).

Q(S, A) ← Q(S, A) + α [R + γ max Q(S′, ·) − Q(S, A)]
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.exploration import Exploration, best_value
from agents.values.estimate import Estimate


@algorithm
class QLearning(NamedTuple):
    q: Estimate
    policy: Exploration

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.pick(self.q.at(state), rates, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        best = best_value(self.q.ahead(step.next_state))
        target = td_target(step.reward, rates.gamma, best, step.terminated)
        self.q.move_towards(step.state, step.action, target, rates)


DESCRIPTION = Description(
    title="Q-learning",
    section="6.5",
    group="Control",
    summary="Learns the best policy's values, whatever it does itself",
    build=lambda parts: QLearning(parts.estimate(), parts.exploration()),
    learns="Q",
    target_policy=TargetPolicy.GREEDY,
    formulas=(Formula("Q", r"\max_a Q(S′, a)"),),
    settings=("epsilon", "lambda", "replay", "explore"),
    defaults=defaults.q_learning,
    book_worlds=("max-bias",),
)
