"""The off-line λ-return algorithm: at the episode's end, learn from a blend of all n-step returns (section 12.1).

V(S) ← V(S) + α [Gλ − V(S)], where Gλ = R + γ [(1 − λ) V(S′) + λ Gλ′] and Gλ′ is the λ-return of the next step.
"""

from typing import NamedTuple

import numpy as np

from agents import defaults
from agents.algorithm import Random, Rates, State, Step, algorithm, td_target
from agents.description import Description, Formula, TargetPolicy
from agents.given_policy import GivenPolicy
from agents.memory.path import Path
from agents.parts import Parts
from agents.values.estimate import Estimate, V
from agents.values.model import Array


@algorithm
class LambdaReturn(NamedTuple):
    v: Estimate
    policy: GivenPolicy
    path: Path
    lambda_: float
    blends: Array  # (1 − λ) V(S′) + λ Gλ′ for each step. It is written afresh at each episode's end.

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        return self.policy.follow(state, rng)

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.path.extend(step)
        if not (step.ended or self.path.is_full()):
            return
        # Every target is worked out before any value moves, from the last step back to the first.
        T = self.path.length()
        blend = 0.0 if step.terminated else self.v.ahead(step.next_state)[V]  # V(S′) stands in for any steps cut off.
        for t in range(T - 1, -1, -1):
            state, _, reward = self.path.step_at(t)
            self.blends[t], G = blend, reward + rates.gamma * blend
            blend = (1 - self.lambda_) * self.v.ahead(self.v.recall(state))[V] + self.lambda_ * G
        for t in range(T):
            state, _, reward = self.path.step_at(0)
            target = td_target(reward, rates.gamma, self.blends[t], step.terminated and t == T - 1)
            self.v.move_towards(self.v.recall(state), V, target, rates)
            self.path.take_oldest()


def build(parts: Parts) -> LambdaReturn:
    path = parts.episode_path()
    return LambdaReturn(parts.main, parts.given_policy, path, parts.settings["lambda"], np.zeros(len(path.steps)))


DESCRIPTION = Description(
    title="Off-line λ-return",
    section="12.1",
    group="Prediction",
    summary="Waits for the end, then learns from a blend of all n-step returns",
    build=build,
    learns="V",
    target_policy=TargetPolicy.GIVEN,
    formulas=(
        Formula(
            "V",
            r"[(1-λ) V(S′) + λ G^λ_{t+1}]",
            error="Error",
            next_meaning="A blend of the next state's value and the λ-return from there",
        ),
    ),
    settings=("policy", "lambda"),
    greedy_choice="{policy} policy",
    waiting="It waits for the episode's end",
    defaults=defaults.lambda_return,
    looks_to_latest_state=False,
)
