"""Eligibility traces: they pass each TD error back to the weights behind recent steps (chapter 12)."""

from typing import Any, NamedTuple

import numpy as np

from agents.exploration import best_value
from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely, unsigned
from agents.jit.records import record
from agents.values.backups import Target, Traced
from agents.values.gradients import Gradient
from agents.values.model import Array, Model, Values, value_of

NEGLIGIBLE = 1e-8  # A weaker trace is dropped.
TRAIL = 256  # So many of the latest visits are kept for drawing.
# `listed` counts the traces that are listed, and `visited` the visits since they were cut. `old_value` is Q_old.
COUNTS = record(int64="listed visited", float64="old_value")
VISITED = record(int64="cell column")


@compiled
class Replacing(NamedTuple):
    """A visit tops its own trace up to 1 and no further, so no α up to 1 overshoots (Singh and Sutton, 1996)."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def mark_visit(self, z: Any, x: Gradient, alpha: float) -> None:
        x.top_up(z)

    def apply(self, z: Any, x: Gradient, before: float, target: Target, alpha: float) -> None:
        z.spread(alpha * (target.value - before))


@compiled
class Accumulating(NamedTuple):
    """z ← γ λ z + x: each visit adds 1, so a state that is met often moves by many times α δ (section 12.2)."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def mark_visit(self, z: Any, x: Gradient, alpha: float) -> None:
        x.accumulate(z, 1.0)

    def apply(self, z: Any, x: Gradient, before: float, target: Target, alpha: float) -> None:
        z.spread(alpha * (target.value - before))


@compiled
class NoTraces(NamedTuple):
    """One-step TD: δ reaches only the value that it was found at."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def is_off_policy(self) -> bool:
        return False

    def cut_unless_greedy(self, values: Values, action: int) -> None:
        pass

    def pass_back(
        self,
        model: Model,
        code: int,
        cell: int,
        column: int,
        before: float,
        target: Target,
        alpha: float,
        recording: bool,
    ) -> Traced:
        model.learn(code, column, alpha, target.value - before)
        return Traced(1.0, 0.0)

    def cut(self) -> None:
        pass


@compiled
class Traces(NamedTuple):
    """The trace z of each weight. Only those other than 0 are listed, so a step need not visit every weight."""

    strength: Array
    is_listed: Array
    listed: Array
    trail: Array  # A ring of the latest cells to be given a trace, for drawing.
    counts: Array
    weights: Array  # The model's weights themselves, as one flat array.
    fade: float = 0.0  # γ λ
    off_policy: bool = False
    kind: Any = None  # How a visit adds to the traces.

    def is_off_policy(self) -> bool:
        return self.off_policy

    def cut_unless_greedy(self, values: Values, action: int) -> None:
        """Watkins's Q(λ) values earlier steps as if greedy play followed, so an action that is not greedy ends them."""
        if value_of(values, action) < best_value(values):
            self.cut()

    def pass_back(
        self,
        model: Model,
        code: int,
        cell: int,
        column: int,
        before: float,
        target: Target,
        alpha: float,
        recording: bool,
    ) -> Traced:
        counts, x = self.counts[0], model.gradient_of(code, column)
        self.kind.mark_visit(self, x, alpha)
        used = Traced(x.along(self.strength) if rarely(recording) else 0.0, counts["old_value"])
        self.kind.apply(self, x, before, target, alpha)
        mark = self.trail[counts["visited"] % TRAIL]
        mark["cell"], mark["column"] = cell, column
        counts["visited"] += 1
        return used

    def add(self, entry: int, amount: float) -> None:
        self.strength[entry] += amount
        if not self.is_listed[entry]:
            counts = self.counts[0]
            self.is_listed[entry], self.listed[counts["listed"]] = True, entry
            counts["listed"] += 1

    def list_all(self) -> None:
        """Lists every trace, for a model in which every weight takes part in every step."""
        if self.counts[0]["listed"] < len(self.strength):
            for entry in range(len(self.strength)):
                self.is_listed[entry], self.listed[entry] = True, entry
            self.counts[0]["listed"] = len(self.strength)

    def spread(self, change: float) -> None:
        """w ← w + change × z, and then z ← γ λ z"""
        counts = self.counts[0]
        if counts["listed"] == len(self.strength):  # A pass in order is many times faster than by the list.
            for entry in range(len(self.strength)):
                self.spread_to(entry, change)
            return
        kept = 0
        for position in range(counts["listed"]):
            entry = self.listed[position]
            if rarely(self.spread_to(unsigned(entry), change) == 0):
                self.is_listed[entry] = False
            else:
                self.listed[unsigned(kept)] = entry
                kept += 1
        counts["listed"] = kept

    def spread_to(self, entry: int, change: float) -> float:
        """Updates one weight, and returns what is left of its trace."""
        strength = self.strength[entry]
        self.weights[entry] += change * strength
        self.strength[entry] = left = strength * self.fade if abs(strength * self.fade) > NEGLIGIBLE else 0.0
        return left

    def cut(self) -> None:
        counts = self.counts[0]
        for position in range(counts["listed"]):
            entry = unsigned(self.listed[position])
            self.strength[entry], self.is_listed[entry] = 0.0, False
        counts["listed"] = counts["visited"] = 0
        counts["old_value"] = 0.0

    def memory(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("strength", "is_listed", "listed", "trail", "counts")}

    def is_sound(self) -> bool:
        """Whether arrays that came from a file agree with each other."""
        listed = np.sort(self.listed[: self.counts["listed"][0]])
        return len(listed) == self.counts["listed"][0] and np.array_equal(listed, np.flatnonzero(self.is_listed))


def empty_traces(size: int) -> Traces:
    lists = np.zeros(size), np.zeros(size, bool), np.zeros(size, np.int32)
    return Traces(*lists, np.zeros(TRAIL, VISITED), np.zeros(1, COUNTS), weights=np.zeros(0))
