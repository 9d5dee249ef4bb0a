"""The linear model: Q(s, a) is a weighted sum of the state's features."""

import pkgutil
from typing import NamedTuple, Protocol

import numpy as np

from agents.catalog import FEATURES
from agents.jit.decorators import compiled
from agents.jit.intrinsics import either, rarely, replaced, unsigned
from agents.jit.vectors import add_to_row, aligned_zeros, dot
from agents.values.gradients import AllWeights
from agents.values.model import SLOTS, Array, Blueprint, Model, Observation, Values, check_limit

MAX_FEATURES = 20_000
STALE = -1


class Features(Protocol):
    def feature_count(self) -> int:
        """How many features there are."""

    def write(self, observation: Observation, features: Array) -> None:
        """Fills in the state's features. The first is always 1, so its weight is the bias b."""


@compiled
class Linear(NamedTuple):
    features: Features
    weights: Array  # A row per action: its bias, then its column of W.
    normalised: bool  # Divide each step by |x|², so that α is the share of δ removed, as in a table.
    encoded: Array  # The features of the state in each slot.
    latest: Array  # The values that were last worked out, which the update that follows needs again.
    latest_code: Array  # The slot that those values belong to, or STALE.
    blank: Values  # A zero for each action.
    remembers: bool = True  # False in a copy, which shares the scratch arrays and must not write `latest`.

    def encode(self, observation: Observation, slot: int) -> int:
        self.latest_code[0] = either(self.latest_code[0] == slot, STALE, self.latest_code[0])
        self.features.write(observation, self.encoded[unsigned(slot)])
        return slot

    def values(self, code: int) -> Values:
        values = self.target_values(code)
        if self.remembers:
            for action in range(len(values)):
                self.latest[action] = values[action]
            self.latest_code[0] = code
        return values

    def target_values(self, code: int) -> Values:
        values, x = self.blank, self.encoded[unsigned(code)]
        for action in range(len(values)):
            values = replaced(values, action, dot(x, self.weights[action], self.features.feature_count()))
        return values

    def value_for(self, code: int, action: int) -> float:
        if rarely(self.latest_code[0] != code or not self.remembers):
            return dot(self.encoded[unsigned(code)], self.weights[unsigned(action)], self.features.feature_count())
        return self.latest[unsigned(action)]

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        """W[:, a] += α δ x: a gradient step on δ²/2, with the target held constant."""
        x, size = self.encoded[unsigned(code)], self.features.feature_count()
        step = alpha / dot(x, x, size) if self.normalised else alpha
        add_to_row(self.weights, action, step, td_error, x, (len(self.blank), size))
        self.latest_code[0] = STALE

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def gradient_of(self, code: int, action: int) -> AllWeights:
        self.latest_code[0] = STALE  # Traces are about to change the weights.
        size = self.features.feature_count()
        return AllWeights(action * size, size, self.encoded[unsigned(code)], self.normalised)

    def copied(self) -> "Linear":
        weights = aligned_zeros(*self.weights.shape)
        weights[:] = self.weights
        return self._replace(weights=weights, remembers=False)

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
    return check_limit(f"{what} makes", count, "features", MAX_FEATURES)


def linear_model(features: Features, plan: Blueprint, normalised: bool = True) -> Linear:
    """A model that starts at `initial_q` everywhere."""
    weights = aligned_zeros(plan.outputs, features.feature_count())
    weights[:, 0] = plan.initial_q
    scratch = aligned_zeros(SLOTS, features.feature_count()), np.zeros(plan.outputs), np.full(1, STALE)
    return Linear(features, weights, normalised, *scratch, (0.0,) * plan.outputs)


def build(plan: Blueprint) -> Model:
    return pkgutil.resolve_name(FEATURES[plan.features])(plan)
