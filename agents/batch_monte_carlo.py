"""Batch Monte Carlo: the values that Monte Carlo converges to, if shown all episodes so far for ever (section 6.3).

Those are the means of the returns after every visit, and a mean needs no list: V(S) ← V(S) + (1 / n) [G − V(S)].
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.given_policy import GivenPolicy
from agents.memory.batch import BATCH, NEEDS_A_TABLE, ReturnCounts, no_returns
from agents.memory.path import Path
from agents.parts import Parts
from agents.values.estimate import Estimate, V


@algorithm
class BatchMonteCarlo(NamedTuple):
    v: Estimate
    policy: GivenPolicy
    path: Path
    returns: ReturnCounts

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.follow(state, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.path.extend(step)
        if step.ended or self.path.is_full():
            rest = self.v.ahead(step.next_state)[V]  # The value of S′ stands in for any steps cut off.
            G, discount = 0.0, 1.0  # The return from each step onwards, and γⁿ for its n steps.
            while self.path.length() > 0:
                observation, _, reward = self.path.take_newest()
                G, discount = reward + rates.gamma * G, rates.gamma * discount
                state = self.v.recall(observation).encoded_by(self.v)
                n = self.returns.count_return(state)
                target = td_target(G, discount, rest, step.terminated)
                self.v.move_towards(state, V, target, Rates(1 / n, rates.gamma, rates.epsilon))


def build(parts: Parts) -> BatchMonteCarlo:
    returns = parts.keep(BATCH + "returns", no_returns, len(parts.main.model.parameters()))
    return BatchMonteCarlo(parts.estimate(), parts.given_policy, parts.episode_path(), returns)


DESCRIPTION = Description(
    title="Batch Monte Carlo",
    section="6.3",
    group="Prediction",
    summary="Each value is the mean of all its returns so far",
    build=build,
    learns="V",
    target_policy=TargetPolicy.GIVEN,
    formulas=(Formula("V", "V(S_n)", "G", "γ^n", "Error", step_size="1/N(S)"),),
    settings=("policy",),
    misfits=NEEDS_A_TABLE,
    greedy_choice="{policy} policy",
    waiting="It waits for the episode's end",
    defaults=defaults.without_replay,
    lists_states=True,
    has_step_size=False,
)
