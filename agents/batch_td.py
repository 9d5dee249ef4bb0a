"""Batch TD(0): the values that TD converges to, if shown all episodes so far for ever (section 6.3).

There each state's TD errors add up to 0, so V(S) = mean R + γ mean V(S′), over all the steps taken from S. Solving
those equations gives the limit at once. It is the certainty-equivalence estimate.

At γ 1, steps that go round in a circle and have never ended have no limit. One of their states then keeps its value,
and the others are solved from it.
"""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.given_policy import GivenPolicy
from agents.memory.batch import BATCH, MOST_STATES, NEEDS_A_TABLE, StepCounts, no_steps
from agents.parts import Parts
from agents.values.backups import PLANNED
from agents.values.estimate import Estimate, V


@algorithm
class BatchTD(NamedTuple):
    v: Estimate
    policy: GivenPolicy
    batch: StepCounts

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.follow(state, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        target = td_target(step.reward, rates.gamma, self.v.ahead(step.next_state)[V], step.terminated)
        self.batch.add_step(self.v, step, target.value - self.v.at(step.state)[V])
        if step.ended:
            all_the_way = Rates(1.0, rates.gamma, rates.epsilon)
            for number in range(self.batch.solve_for_values(self.v, rates.gamma)):
                state, reward, next_value, always_ended = self.batch.means_of(self.v, number)
                self.v.move_towards(state, V, td_target(reward, rates.gamma, next_value, always_ended), all_the_way)


def build(parts: Parts) -> BatchTD:
    batch = parts.keep(BATCH + "steps", no_steps, len(parts.main.model.parameters()), parts.state_width)
    return BatchTD(parts.learning_from(PLANNED).estimate(), parts.given_policy, batch)


DESCRIPTION = Description(
    title="Batch TD",
    section="6.3",
    group="Prediction",
    summary="Solves for the values that fit all its steps so far",
    build=build,
    learns="V",
    target_policy=TargetPolicy.GIVEN,
    formulas=(
        Formula(
            "V",
            r"\text{mean new } V(S′)",
            r"\text{mean } R",
            error="Error",
            step_size="1",
            reward_meaning="The mean reward of all the steps taken from this state",
            next_meaning="The mean of the new values of the states that those steps led to. An ending counts as 0",
        ),
    ),
    settings=("policy",),
    misfits=NEEDS_A_TABLE,
    greedy_choice="{policy} policy",
    waiting="It waits for the episode's end",
    defaults=defaults.without_replay,
    lists_states=True,
    most_states=MOST_STATES,
    has_step_size=False,
    looks_to_latest_state=False,
)
