"""The state's variables and their products in pairs: the least that can draw a hill."""

from typing import NamedTuple

from agents.compiling import compiled
from agents.linear import Linear, check_size, linear_model
from agents.model import Array, Blueprint, Observation


@compiled
class Quadratic(NamedTuple):
    middle: Array
    half_range: Array

    def write(self, observation: Observation, features: Array) -> None:
        variables = len(observation)
        features[0] = 1.0
        for i in range(variables):
            features[1 + i] = (observation[i] - self.middle[i]) / self.half_range[i]
        written = 1 + variables
        for i in range(variables):
            for j in range(i, variables):
                features[written] = features[1 + i] * features[1 + j]
                written += 1


def build(plan: Blueprint) -> Linear:
    variables = len(plan.low)
    count = check_size((variables + 1) * (variables + 2) // 2, f"a quadratic in {variables} variables")
    return linear_model(Quadratic((plan.low + plan.high) / 2, (plan.high - plan.low) / 2), count, plan)
