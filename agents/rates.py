"""The three numbers that every algorithm is given with each step."""

from typing import NamedTuple

from agents.jit.decorators import compiled


@compiled
class Rates(NamedTuple):
    """α, γ and ε as they stand in this episode, after any decay."""

    alpha: float  # The step size.
    gamma: float  # The discount.
    epsilon: float  # The chance of exploring.
