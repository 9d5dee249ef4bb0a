"""The Fourier basis: cos(π c·s) for every c in {0, …, order}ᴰ, with s scaled to [0, 1].

From Konidaris, Osentoski and Thomas (2011). The last variable's frequency changes slowest.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.compiling import compiled, vectorised
from agents.linear import Linear, check_size, linear_model
from agents.model import Array, Blueprint, Observation, fraction


@vectorised
def add_angle(cosines: Array, sines: Array, cos: float, sin: float, new_cosines: Array, new_sines: Array) -> None:
    for i in range(len(new_cosines)):
        new_cosines[i] = cosines[i] * cos - sines[i] * sin
        new_sines[i] = sines[i] * cos + cosines[i] * sin


@compiled
class Fourier(NamedTuple):
    low: Array
    high: Array
    order: int
    sines: Array

    def write(self, observation: Observation, features: Array) -> None:
        """Builds all the waves by the angle-sum formulas, so each variable costs one sine and cosine."""
        features[0], self.sines[0] = 1.0, 0.0
        block = 1
        for variable in range(len(observation)):
            angle = math.pi * fraction(observation[variable], self.low[variable], self.high[variable])
            cos, sin = math.cos(angle), math.sin(angle)
            for start in range(block, block * (self.order + 1), block):
                below, end = start - block, start + block
                add_angle(features[below:], self.sines[below:], cos, sin, features[start:end], self.sines[start:end])
            block *= self.order + 1


def build(plan: Blueprint) -> Linear:
    variables = len(plan.low)
    count = check_size((plan.order + 1) ** variables, f"order {plan.order} in {variables} variables")
    return linear_model(Fourier(plan.low, plan.high, plan.order, np.zeros(count)), count, plan)
