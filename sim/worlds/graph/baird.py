"""Baird's counterexample (Sutton and Barto, Figure 11.1): off-policy TD with linear features diverges."""

import numpy as np

from agents.values.model import Array
from sim.worlds.graph.graph import GraphWorld
from sim.worlds.graph.tabulate import TransitionRow, tabulate

UPPER, LOWER = tuple("123456"), "7"
STATES = (*UPPER, LOWER)
FIRST_WEIGHTS = (1, 1, 1, 1, 1, 1, 10, 1)
BEHAVIOUR, TARGET = (6 / 7, 1 / 7), (0.0, 1.0)  # The chances of dashed and solid.
HEADER = {
    "rule": "prediction",
    "policy": "off-policy",
    "agent": "linear",
    "features": "own",
    "alpha": 0.01,
    "gamma": 0.99,
    "step_limit": 10**9,
}


class Baird(GraphWorld):
    """Dashed leads to any upper state, and solid to the lower one. Nothing is ever paid, so every true value is 0."""

    def __init__(self) -> None:
        dashed = [TransitionRow(state, "dashed", to, 1 / len(UPPER), 0) for state in STATES for to in UPPER]
        solid = [TransitionRow(state, "solid", LOWER, 1, 0) for state in STATES]
        super().__init__("baird", "Baird's counterexample", HEADER, *tabulate(dashed + solid, STATES))

    def two_policies(self) -> tuple[Array, Array]:
        return np.tile(BEHAVIOUR, (len(STATES), 1)), np.tile(TARGET, (len(STATES), 1))

    def own_features(self) -> tuple[Array, Array]:
        """Upper state i is worth 2wᵢ + w₈, and the lower state w₇ + 2w₈."""
        own, shared = [2] * len(UPPER) + [1], [1] * len(UPPER) + [2]
        return np.column_stack([np.diag(own), shared]).astype(float), np.array(FIRST_WEIGHTS, float)
