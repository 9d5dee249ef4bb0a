"""n-step SARSA: control from n real rewards, and an estimate of the rest (section 7.2).

Q(S, A) ← Q(S, A) + α [R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ Q(Sₙ, Aₙ) − Q(S, A)]
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.exploration import Exploration
from agents.memory.next_action import NextAction
from agents.memory.path import Path
from agents.parts import Parts
from agents.values.estimate import Estimate


@algorithm
class NStepSarsa(NamedTuple):
    q: Estimate
    policy: Exploration
    next_action: NextAction
    path: Path  # It has room for n steps.

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        if self.next_action.is_chosen():
            return self.next_action.take()
        return self.policy.pick(self.q.at(state), rates, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        next_action = self.policy.pick(self.q.at(step.next_state), rates, rng)
        self.next_action.commit(next_action)
        self.path.extend(step)
        while self.path.is_full() or (step.ended and self.path.length() > 0):
            rewards, discount = self.path.discounted_rewards(rates.gamma)
            target = td_target(rewards, discount, self.q.ahead_for(step.next_state, next_action), step.terminated)
            state, action = self.path.take_oldest()
            self.q.move_towards(self.q.recall(state), action, target, rates)

    def end_episode(self) -> None:
        self.next_action.cancel()


def build(parts: Parts) -> NStepSarsa:
    return NStepSarsa(parts.estimate(), parts.exploration(), parts.next_action(), parts.path(parts.settings["n_step"]))


DESCRIPTION = Description(
    title="n-step SARSA",
    section="7.2",
    group="Control",
    summary="Looks n real steps ahead before it trusts an estimate",
    build=build,
    learns="Q",
    target_policy=TargetPolicy.OWN,
    formulas=(Formula("Q", "Q(S_n, A_n)", r"\sum_k γ^{k-1} R_k", "γ^n"),),
    settings=("epsilon", "explore", "n_step"),
    waiting="It waits until it has seen n rewards",
    defaults=defaults.n_step_sarsa,
)
