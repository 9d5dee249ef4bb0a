"""Ways to give a state a row number."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.values.model import Array, Observation


@compiled
class Numbered(NamedTuple):
    """States that already have numbers."""

    size: int

    def row(self, observation: Observation) -> int:
        return observation


@compiled
class Bins(NamedTuple):
    """Cuts each variable into equal bins. Values beyond the range fall into the outermost bin."""

    low: tuple[float, ...]
    density: tuple[float, ...]  # Bins per unit.
    counts: tuple[int, ...]
    size: int
    last: tuple[float, ...]  # The number of each variable's last bin.

    def bin(self, variable: int, value: float) -> int:
        position = (value - self.low[variable]) * self.density[variable]
        return int(min(self.last[variable], max(0.0, position)))

    def row(self, observation: Observation) -> int:
        row = 0
        for variable in range(len(self.counts)):
            row = row * self.counts[variable] + self.bin(variable, observation[variable])
        return row


def equal_bins(low: Array, high: Array, counts: Sequence[int]) -> Bins:
    density = np.asarray(counts) / (high - low)
    last = tuple(count - 1.0 for count in counts)
    return Bins(tuple(low.tolist()), tuple(density.tolist()), tuple(counts), math.prod(counts), last)
