"""∇Q(S, A): which weights lie behind a value. Each model offers one of these, and traces are built on them.

A gradient x comes with its step d: the change of weights that α δ is multiplied by. Mostly d = x / |x|², so that
Q(S, A) moves by just α δ, as it does in a table.
"""

from typing import Any, NamedTuple

from agents.jit.decorators import compiled
from agents.jit.vectors import add_scaled, dot
from agents.values.model import Array


@compiled
class OneWeight(NamedTuple):
    """A table's gradient, which is 1 for one entry."""

    entry: int

    def top_up(self, traces: Any) -> None:
        """Adds so much to the traces that this value will move by α δ, and no more."""
        traces.add(self.entry, 1 - traces.strength[self.entry])

    def accumulate(self, traces: Any, amount: float) -> None:
        """z ← z + amount × d"""
        traces.add(self.entry, amount)

    def along(self, row: Array) -> float:
        """row · x"""
        return row[self.entry]

    def shift(self, weights: Array, amount: float) -> None:
        """w ← w + amount × d"""
        weights[self.entry] += amount


@compiled
class SomeWeights(NamedTuple):
    """Tile coding's gradient, which is 1 for an entry in each of a few rows."""

    rows: Array
    width: int
    column: int

    def top_up(self, traces: Any) -> None:
        for row in self.rows:
            entry = row * self.width + self.column
            traces.add(entry, 1 / len(self.rows) - traces.strength[entry])

    def accumulate(self, traces: Any, amount: float) -> None:
        for row in self.rows:
            traces.add(row * self.width + self.column, amount / len(self.rows))

    def along(self, row: Array) -> float:
        total = 0.0
        for each in self.rows:
            total += row[each * self.width + self.column]
        return total

    def shift(self, weights: Array, amount: float) -> None:
        for row in self.rows:
            weights[row * self.width + self.column] += amount / len(self.rows)


@compiled
class AllWeights(NamedTuple):
    """A linear model's gradient, which is the features x, for one action's run of weights."""

    first: int
    size: int
    x: Array
    normalised: bool  # Otherwise d = x.

    def top_up(self, traces: Any) -> None:
        strength, length = traces.strength[self.first : self.first + self.size], dot(self.x, self.x, self.size)
        full = 1.0 if self.normalised else length
        add_scaled(strength, (full - dot(strength, self.x, self.size)) / length, self.x, self.size)
        traces.list_all()

    def accumulate(self, traces: Any, amount: float) -> None:
        self.shift(traces.strength, amount)
        traces.list_all()

    def along(self, row: Array) -> float:
        return dot(row[self.first : self.first + self.size], self.x, self.size)

    def shift(self, weights: Array, amount: float) -> None:
        scale = amount / dot(self.x, self.x, self.size) if self.normalised else amount
        add_scaled(weights[self.first : self.first + self.size], scale, self.x, self.size)


Gradient = OneWeight | SomeWeights | AllWeights
