"""What every value model offers, and what it is built from."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from agents.jit.decorators import inline
from agents.jit.intrinsics import either, replaced

Array = NDArray[Any]
Values = tuple[float, ...]  # One for each action.
Observation = Any  # A state's number, or a sequence of its variables.

# A model holds a few encoded states at once, each in a slot. The loop's S and S′ take turns in slots 0 and 1.
REMEMBERED, REMEMBERED_NEXT = 2, 3  # The S and S′ of a step that is replayed or planned.
SPARE = 4  # For a state that is used at once. Any later use of this slot overwrites it.
SLOTS = 5
MAX_VALUES = 8_000_000  # States, bins or tiles, times actions. Each takes up to 60 bytes with its visits and trace.


class TooLargeError(ValueError):
    """A model would pass its size limit. Raised before any memory is taken."""


def check_limit(cause: str, count: int, unit: str, limit: int) -> int:
    if count > limit:
        raise TooLargeError(f"{cause} {count:,} {unit}; the limit is {limit:,}")
    return count


def check_values(rows: int, unit: str, actions: int) -> None:
    """Rows and actions that are each within their limit can still be too many together."""
    check_limit(f"{rows:,} {unit} and {actions} actions make", rows * actions, "values", MAX_VALUES)


@dataclass(frozen=True)
class Blueprint:
    """Everything that decides a new model's shape and first values."""

    low: Array
    high: Array
    outputs: int  # One per action for Q; one in all for V.
    states: int | None  # How many there are, if they are numbered.
    initial_q: float
    bins: tuple[int, ...]
    features: str
    order: int
    tilings: int
    tiles: int
    hidden: tuple[int, ...]
    rng: np.random.Generator
    own_features: tuple[Array, Array] | None = None  # A world's own: a row for each state, and the first weights.

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(range(self.outputs))


class Model(Protocol):
    """Estimates Q(s, ·). A state is encoded once; the `code` then stands for it."""

    def encode(self, observation: Observation, slot: int) -> int:
        """The state's code, good until the same slot is used again."""

    def values(self, code: int) -> Values:
        """Q(s, a) for each action."""

    def target_values(self, code: int) -> Values:
        """The values to bootstrap from. Only a network keeps a separate set."""

    def value_for(self, code: int, action: int) -> float:
        """Q(s, a)"""

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        """Moves Q(s, a) towards its target. Follows a call of `value_for`."""

    def finish_step(self, alpha: float, target_period: int) -> None:
        """Applies whatever `learn` has gathered, in a model that learns in batches."""

    def gradient_of(self, code: int, action: int) -> Any:
        """∇Q(s, a), as one of the kinds in `gradients.py`. Only a model that can have traces offers it."""

    def copied(self) -> "Model":
        """A model with the same values, which learns apart. A state that either encodes is encoded for both."""

    def parameters(self) -> Array:
        """The weights as one flat array, numbered as a gradient numbers them."""

    def memory(self) -> dict[str, Array]:
        """Every array that learning changes: what a saved run or a step back must restore."""


@inline
def value_of(values: Values, action: int) -> float:
    """`values[action]`, without the jump that a processor would have to guess."""
    value = values[0]
    for other in range(1, len(values)):
        value = either(other == action, values[other], value)
    return value


@inline
def mean_of(values: Values, others: Values) -> Values:
    for action in range(len(values)):
        values = replaced(values, action, (values[action] + others[action]) / 2)
    return values


@inline
def fraction(value: float, low: float, high: float) -> float:
    """How far `value` lies from `low` to `high`, held within 0 and 1. NaN gives 0."""
    return min(1.0, max(0.0, (value - low) / (high - low)))
