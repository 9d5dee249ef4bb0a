"""The linear model: Q(s, a) is a weighted sum of the state's features."""

import pkgutil
from typing import NamedTuple, Protocol

import numpy as np

from agents.catalog import FEATURES
from agents.compiling import compiled, row_of, vectorised
from agents.model import SLOTS, Array, Blueprint, Model, Observation, TooLargeError, Values
from agents.traces import Traces

MAX_FEATURES = 20_000


class Features(Protocol):
    def write(self, observation: Observation, features: Array) -> None:
        """Fills in the state's features. The first is always 1, so its weight is the bias b."""


@vectorised
def dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@vectorised
def add_scaled(total: Array, scale: float, addend: Array) -> None:
    for i in range(len(total)):
        total[i] += scale * addend[i]


@compiled
class Linear(NamedTuple):
    features: Features
    weights: Array  # A row per action: its bias, then its column of W.
    normalised: bool  # Divide each step by |x|², so that α is the share of δ removed, as in a table.
    encoded: Array
    outputs: Array
    columns: tuple[int, ...]

    def encode(self, observation: Observation, slot: int) -> int:
        self.features.write(observation, self.encoded[slot])
        return slot

    def values(self, code: int) -> Values:
        for action in range(len(self.columns)):
            self.outputs[code, action] = dot(self.weights[action], self.encoded[code])
        return row_of(self.outputs, code, self.columns)

    def target_values(self, code: int) -> Values:
        return self.values(code)

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        """W[:, a] += α δ x: a gradient step on δ²/2, with the target held constant."""
        x = self.encoded[code]
        step = alpha / dot(x, x) if self.normalised else alpha
        add_scaled(self.weights[action], step * td_error, x)

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def trace(self, code: int, action: int, traces: Traces) -> None:
        x = self.encoded[code]
        first, length = action * len(x), dot(x, x)
        full = 1.0 if self.normalised else length
        missing = (full - dot(traces.strength[first : first + len(x)], x)) / length
        for i in range(len(x)):
            traces.add(first + i, missing * x[i])

    def parameters(self) -> Array:
        return self.weights.reshape(-1)

    def memory(self) -> dict[str, Array]:
        return {"weights": self.weights}

    @property
    def W(self) -> Array:
        """The weights as textbooks lay them out: a row per feature and a column per action."""
        return self.weights[:, 1:].T

    @property
    def b(self) -> Array:
        return self.weights[:, 0]


def check_size(count: int, what: str) -> int:
    if count > MAX_FEATURES:
        raise TooLargeError(f"{what} makes {count:,} features; the limit is {MAX_FEATURES:,}")
    return count


def linear_model(features: Features, count: int, plan: Blueprint, normalised: bool = True) -> Linear:
    """A model over `count` features that starts at `initial_q` everywhere."""
    weights = np.zeros((plan.outputs, count))
    weights[:, 0] = plan.initial_q
    scratch = np.zeros((SLOTS, count)), np.zeros((SLOTS, plan.outputs))
    return Linear(features, weights, normalised, *scratch, plan.columns)


def build(plan: Blueprint) -> Model:
    return pkgutil.resolve_name(FEATURES[plan.features])(plan)
