"""Double Q-learning: one estimate picks the best action, and the other says what it is worth (section 6.7).

Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmax Q₁(S′, ·)) − Q₁(S, A)], or, on the toss of a coin, the other way round.
A single estimate would favour whichever action has been lucky, and so would overrate S′.
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.exploration import Exploration, greedy_action
from agents.values.estimate import Estimate
from agents.values.model import Values, mean_of


@algorithm
class DoubleQLearning(NamedTuple):
    q1: Estimate
    q2: Estimate
    policy: Exploration

    def at(self, state: State) -> Values:
        return mean_of(self.q1.at(state), self.q2.at(state))

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.pick(self.at(state), rates, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        learner, judge = (self.q1, self.q2) if rng.random() < 0.5 else (self.q2, self.q1)
        best_action = greedy_action(learner.at(step.next_state), rng)
        next_value = judge.ahead_for(step.next_state, best_action)
        target = td_target(step.reward, rates.gamma, next_value, step.terminated)
        learner.move_towards(step.state, step.action, target, rates)


DESCRIPTION = Description(
    title="Double Q",
    section="6.7",
    group="Control",
    summary="Two estimates judge each other's best action, so luck is not taken for worth",
    build=lambda parts: DoubleQLearning(parts.estimate(), parts.second_estimate(), parts.exploration()),
    learns="Q",
    target_policy=TargetPolicy.GREEDY,
    formulas=(
        Formula("Q₁", r"Q_2(S′, \argmax_a Q_1(S′, a))"),
        Formula("Q₂", r"Q_1(S′, \argmax_a Q_2(S′, a))"),
    ),
    settings=("epsilon", "replay", "explore"),
    misfits={"custom": "It needs two estimates, and your agent has one"},
    defaults=defaults.double_q,
    book_worlds=("max-bias",),
)
