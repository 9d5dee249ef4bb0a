"""The linear model over a user's own features, with nothing added: no bias, no scaling, and weights that start at 0.

Q(s, a) = w · f(s, a), and w ← w + α δ f(s, a). Features of the state alone have a row of weights for each action.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from agents.jit.callback import Callback
from agents.jit.decorators import compiled
from agents.jit.intrinsics import replaced
from agents.jit.vectors import add_scaled, dot
from agents.values.gradients import AllWeights
from agents.values.model import Array, Observation, Values
from agents.values.states import StateSpace


@compiled
class Tabulated(NamedTuple):
    """A finite world's features are all worked out beforehand."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def fetch_features(self, observation: Observation, slot: int) -> int:
        return observation

    def features_failed(self) -> bool:
        return False


@compiled
class AskedFor(NamedTuple):
    """In any other world, Python is asked for each state's features as it is met."""

    callback: Callback
    space: StateSpace
    asked: Array  # The state in question, packed.
    request: int  # Tells the handler which model is asking.

    def fetch_features(self, observation: Observation, slot: int) -> int:
        self.space.pack(observation, self.asked)
        self.callback.ask(self.request, slot)
        return slot

    def features_failed(self) -> bool:
        return self.callback.failed[0]


@compiled
class MaybeZero(NamedTuple):
    """With no bias, every feature may be 0. There is then no trace to top up."""

    gradient: AllWeights

    def top_up(self, traces: Any) -> None:
        if dot(self.gradient.x, self.gradient.x, self.gradient.size) > 0:
            self.gradient.top_up(traces)

    def accumulate(self, traces: Any, amount: float) -> None:
        self.gradient.accumulate(traces, amount)

    def along(self, row: Array) -> float:
        return self.gradient.along(row)

    def shift(self, weights: Array, amount: float) -> None:
        self.gradient.shift(weights, amount)


@compiled
class UsersLinear(NamedTuple):
    supplier: Tabulated | AskedFor
    f: Array  # [code, action, feature]. With features of the state alone, all actions share one row.
    weights: Array  # [action, feature]. With features of a state and an action, all actions share one row.
    blank: Values  # A zero for each action.

    def encode(self, observation: Observation, slot: int) -> int:
        return self.supplier.fetch_features(observation, slot)

    def gradient_of(self, code: int, action: int) -> MaybeZero:
        size, f = self.weights.shape[1], self.f[code, min(action, self.f.shape[1] - 1)]
        return MaybeZero(AllWeights(min(action, len(self.weights) - 1) * size, size, f, False))

    def weighted_sum(self, code: int, action: int) -> float:
        """w · f"""
        f, w = self.f[code, min(action, self.f.shape[1] - 1)], self.weights[min(action, len(self.weights) - 1)]
        return dot(f, w, len(w))

    def values(self, code: int) -> Values:
        values = self.blank
        for action in range(len(values)):
            values = replaced(values, action, self.weighted_sum(code, action))
        return values

    def target_values(self, code: int) -> Values:
        return self.values(code)

    def value_for(self, code: int, action: int) -> float:
        """If the user's function has failed, this stops the loop before anything wrong is learned."""
        return math.nan if self.supplier.features_failed() else self.weighted_sum(code, action)

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        """w ← w + α δ f"""
        f, w = self.f[code, min(action, self.f.shape[1] - 1)], self.weights[min(action, len(self.weights) - 1)]
        add_scaled(w, alpha * td_error, f, len(w))

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def copied(self) -> "UsersLinear":
        return self._replace(weights=self.weights.copy())

    def parameters(self) -> Array:
        return self.weights.reshape(-1)

    def memory(self) -> dict[str, Array]:
        return {"weights": self.weights}

    @property
    def callback(self) -> Callback:
        """Only a model that calls Python has this attribute."""
        return self.supplier.callback  # type: ignore[union-attr]


def users_linear(supplier: Tabulated | AskedFor, f: Array, outputs: int) -> UsersLinear:
    shared = f.shape[1] > 1
    return UsersLinear(supplier, f, np.zeros((1 if shared else outputs, f.shape[2])), (0.0,) * outputs)
