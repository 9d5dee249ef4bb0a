"""The naive residual-gradient algorithm: TD(0) that differentiates its target too (section 11.5).

w ← w + α δ [∇V(S) − γ ∇V(S′)]. That is true gradient descent on δ², but the values with the smallest δ² are not the
true ones wherever a step can turn out in more than one way. This is why TD holds its target constant.
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.given_policy import GivenPolicy
from agents.values.estimate import Estimate, V
from agents.values.successor import Successor, successor_of


@algorithm
class ResidualGradient(NamedTuple):
    v: Estimate
    policy: GivenPolicy
    successor: Successor  # It moves the same values as `v`.

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.follow(state, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        target = td_target(step.reward, rates.gamma, self.v.ahead(step.next_state)[V], step.terminated)
        td_error = self.v.move_towards(step.state, V, target, rates)  # w ← w + α δ ∇V(S), as in TD(0).
        if not step.terminated:
            self.successor.move_against(step, td_error, rates.alpha * rates.gamma)  # w ← w − α γ δ ∇V(S′)


DESCRIPTION = Description(
    title="Residual gradient",
    section="11.5",
    group="Prediction",
    summary="Moves the target too, and so learns the wrong values",
    build=lambda parts: ResidualGradient(parts.estimate(), parts.given_policy, successor_of(parts.estimate())),
    learns="V",
    target_policy=TargetPolicy.GIVEN,
    formulas=(Formula("V", "V(S′)"),),
    settings=("policy",),
    misfits={
        "neural": "A network's targets have no gradient here",
        "custom": "Your agent makes its own updates",
    },
    greedy_choice="{policy} policy",
    defaults=defaults.residual_gradient,
    moves_successor=True,
)
