"""Eligibility traces: they pass each TD error back to the weights behind recent steps.

These are replacing traces: a visit tops its own state's trace up to 1 and no further, so that state
still moves by exactly α δ, and no α up to 1 overshoots (Singh and Sutton, 1996).
"""

from typing import NamedTuple

import numpy as np

from agents.compiling import compiled
from agents.model import Array

NEGLIGIBLE = 1e-8


@compiled
class Traces(NamedTuple):
    """A strength for each weight. Only those above zero are listed, so a step costs the path's length."""

    weights: Array  # The model's own, flat.
    strength: Array
    listed: Array
    active: Array
    used: Array  # One number: how much of `active` is in use.

    def add(self, entry: int, amount: float) -> None:
        self.strength[entry] += amount
        if not self.listed[entry]:
            self.listed[entry] = True
            self.active[self.used[0]] = entry
            self.used[0] += 1

    def spread(self, change: float, fade: float) -> None:
        """w ← w + α δ e, then e ← γ λ e"""
        kept = 0
        for position in range(self.used[0]):
            entry = self.active[position]
            self.weights[entry] += change * self.strength[entry]
            self.strength[entry] *= fade
            if abs(self.strength[entry]) > NEGLIGIBLE:
                self.active[kept] = entry
                kept += 1
            else:
                self.strength[entry] = 0.0
                self.listed[entry] = False
        self.used[0] = kept

    def cut(self) -> None:
        self.spread(0.0, 0.0)

    def memory(self) -> dict[str, Array]:
        return {"strength": self.strength, "listed": self.listed, "active": self.active, "used": self.used}


def empty_traces(weights: Array) -> Traces:
    size = len(weights)
    return Traces(weights, np.zeros(size), np.zeros(size, bool), np.zeros(size, np.int32), np.zeros(1, np.int64))
