"""Tile coding: several coarse grids, each shifted a little, with one feature per tile.

A state lights one tile in each grid, so only those few weights are read or changed.
"""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import replaced, unsigned
from agents.values.gradients import SomeWeights
from agents.values.model import SLOTS, Array, Blueprint, Observation, Values, check_limit, check_values, fraction

MAX_TILES = 2_000_000


@compiled
class Tiles(NamedTuple):
    low: Array
    high: Array
    across: int  # Tiles across each variable's range. Each grid has one more, to cover its shift.
    shifts: Array  # For each grid and variable, in tile widths.
    weights: Array  # A row per tile and a column per action.
    lit: Array  # [slot, grid]: the tile that the slot's state lies in.
    origin: tuple[float, ...]  # A zero for each variable.
    blank: Values  # A zero for each action.

    def encode(self, observation: Observation, slot: int) -> int:
        place = self.origin
        for i in range(len(place)):
            place = replaced(place, i, self.across * fraction(observation[i], self.low[i], self.high[i]))
        for grid in range(len(self.shifts)):
            tile = grid
            for i in range(len(place)):
                tile = tile * (self.across + 1) + int(place[i] + self.shifts[grid, i])
            self.lit[slot, grid] = tile
        return slot

    def values(self, code: int) -> Values:
        values = self.blank
        for grid in range(len(self.shifts)):
            tile = unsigned(self.lit[code, grid])
            for action in range(len(values)):
                values = replaced(values, action, values[action] + self.weights[tile, action])
        return values

    def target_values(self, code: int) -> Values:
        return self.values(code)

    def value_for(self, code: int, action: int) -> float:
        value = 0.0
        for tile in self.lit[code]:
            value += self.weights[unsigned(tile), unsigned(action)]
        return value

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        """The lit tiles share α δ equally."""
        share = alpha * td_error / len(self.shifts)
        for tile in self.lit[code]:
            self.weights[unsigned(tile), unsigned(action)] += share

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def gradient_of(self, code: int, action: int) -> SomeWeights:
        return SomeWeights(self.lit[code], len(self.blank), action)

    def copied(self) -> "Tiles":
        return self._replace(weights=self.weights.copy())

    def parameters(self) -> Array:
        return self.weights.reshape(-1)

    def memory(self) -> dict[str, Array]:
        return {"weights": self.weights}

    @property
    def W(self) -> Array:
        return self.weights


def build(plan: Blueprint) -> Tiles:
    variables = len(plan.low)
    count = check_limit("those tilings make", plan.tilings * (plan.tiles + 1) ** variables, "tiles", MAX_TILES)
    check_values(count, "tiles", plan.outputs)
    # Shifting by odd multiples keeps the grids from lining up along the diagonal.
    shifts = np.outer(np.arange(plan.tilings), 2 * np.arange(variables) + 1) % plan.tilings / plan.tilings
    return Tiles(
        low=plan.low,
        high=plan.high,
        across=plan.tiles,
        shifts=shifts,
        weights=np.full((count, plan.outputs), plan.initial_q / plan.tilings),
        lit=np.zeros((SLOTS, plan.tilings), np.int64),
        origin=(0.0,) * variables,
        blank=(0.0,) * plan.outputs,
    )
