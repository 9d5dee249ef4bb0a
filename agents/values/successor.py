"""The second half of a residual-gradient update, which moves V(S′), and its record."""

from typing import Any, NamedTuple

from agents.algorithm import Step
from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely
from agents.jit.vectors import dot
from agents.values.backups import SUCCESSOR, Target, Traced
from agents.values.estimate import Estimate, V
from agents.values.linear import Linear
from agents.values.model import Array


@compiled
class EqualLengths(NamedTuple):
    """For a model that scales the steps of all states alike."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def length_ratio(self, step: Step) -> float:
        return 1.0


@compiled
class FeatureLengths(NamedTuple):
    """A linear model divides a step by its own state's |x|². The two halves of one gradient must share a divisor."""

    encoded: Array
    size: int

    def length_ratio(self, step: Step) -> float:
        """|x′|² / |x|²"""
        x, next_x = self.encoded[step.state.code], self.encoded[step.next_state.code]
        return dot(next_x, next_x, self.size) / dot(x, x, self.size)


@compiled
class Successor(NamedTuple):
    v: Estimate
    lengths: EqualLengths | FeatureLengths

    def move_against(self, step: Step, td_error: float, alpha: float) -> None:
        """w ← w − α δ ∇V(S′). It follows the backup of S."""
        if self.v.learning and td_error:
            self.v.model.learn(step.next_state.code, V, alpha * self.lengths.length_ratio(step), -td_error)
        if rarely(self.v.backups.counts[0]["recording"]) and self.v.backups.counts[0]["made"]:
            self.note_both(step, td_error, alpha)

    def note_both(self, step: Step, td_error: float, alpha: float) -> None:
        """S and S′ may share weights, or be one state, so each record gives its value after both halves."""
        first: Any = self.v.backups.latest[0]
        first["after"] = self.v.model.value_for(step.state.code, V)
        if step.next_state.observation != step.state.observation:
            before, after = first["next_value"], self.v.model.value_for(step.next_state.code, V)
            target = Target(before - td_error, before - td_error, 0.0, 0.0, True)
            self.v.note(step.next_state, V, target, before, alpha, Traced(1.0, 0.0), after)


def successor_of(v: Estimate) -> Successor:
    model, v = v.model, v._replace(source=SUCCESSOR)
    if isinstance(model, Linear) and model.normalised:
        return Successor(v, FeatureLengths(model.encoded, model.weights.shape[1]))
    return Successor(v, EqualLengths())
