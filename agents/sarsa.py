"""SARSA: on-policy TD control (section 6.4).

Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)], where A′ is the action that it goes on to take.
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.exploration import Exploration
from agents.memory.next_action import NextAction
from agents.values.estimate import Estimate


@algorithm
class Sarsa(NamedTuple):
    q: Estimate
    policy: Exploration
    next_action: NextAction

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        if self.next_action.is_chosen():
            return self.next_action.take()
        return self.policy.pick(self.q.at(state), rates, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        next_action = self.policy.pick(self.q.at(step.next_state), rates, rng)
        self.next_action.commit(next_action)
        next_value = self.q.ahead_for(step.next_state, next_action)
        target = td_target(step.reward, rates.gamma, next_value, step.terminated)
        self.q.move_towards(step.state, step.action, target, rates)

    def end_episode(self) -> None:
        self.q.end_episode()
        self.next_action.cancel()


DESCRIPTION = Description(
    title="SARSA",
    section="6.4",
    group="Control",
    summary="Learns the values of what it really does, exploring included",
    build=lambda parts: Sarsa(parts.estimate(), parts.exploration(), parts.next_action()),
    learns="Q",
    target_policy=TargetPolicy.OWN,
    formulas=(Formula("Q", "Q(S′, A′)"),),
    settings=("epsilon", "lambda", "replay", "explore", "n_step", "true_online"),
    defaults=defaults.sarsa,
    book_worlds=("windy",),
)
