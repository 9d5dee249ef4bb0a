"""A state in its three forms: as the world gives it, as a model takes it, and as a row of floats to store."""

from typing import Any, NamedTuple

from agents.jit.decorators import compiled
from agents.jit.intrinsics import items_of, masked, row_of, unsigned
from agents.values.model import SPARE, Array, Observation, Values


@compiled
class State(NamedTuple):
    observation: Any  # The world's own: a number in a finite world, and otherwise a tuple of variables.
    code: int  # The model's code for the state, which is good until its slot is used again.

    def encoded_by(self, estimate: Any) -> "State":
        return self


@compiled
class Recalled(NamedTuple):
    """An earlier state. It has no code to go out of date, since an estimate encodes it afresh for each use."""

    observation: Any

    def encoded_by(self, estimate: Any) -> State:
        return estimate.see(self.observation, SPARE)


@compiled
class Numbers(NamedTuple):
    """A finite world's states, which a model takes by their numbers."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def model_input(self, observation: Any) -> Observation:
        return observation

    def pack(self, observation: Any, row: Array) -> None:
        row[0] = observation

    def unpack(self, row: Array) -> Any:
        return int(row[0])


@compiled
class Places(NamedTuple):
    """A finite world's states, which a model takes by their coordinates, so that it can treat neighbours alike."""

    coordinates: Array
    axes: tuple[int, ...]

    def model_input(self, observation: Any) -> Observation:
        return row_of(self.coordinates, observation, self.axes)

    def pack(self, observation: Any, row: Array) -> None:
        row[0] = observation

    def unpack(self, row: Array) -> Any:
        return int(row[0])


@compiled
class Vectors(NamedTuple):
    """States that are tuples of variables."""

    variables: tuple[int, ...]

    def model_input(self, observation: Any) -> Observation:
        return observation

    def pack(self, observation: Any, row: Array) -> None:
        for variable in range(len(self.variables)):
            row[variable] = observation[variable]

    def unpack(self, row: Array) -> Any:
        return items_of(row, self.variables)


@compiled
class AllLegal(NamedTuple):
    """For a world in which every state has every action."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def restrict(self, observation: Any, values: Values) -> Values:
        return values


@compiled
class LegalActions(NamedTuple):
    """For a world in which some states lack some actions. Those are worth −∞, so nothing chooses or counts them."""

    legal: Array

    def restrict(self, observation: Any, values: Values) -> Values:
        return masked(values, self.legal[unsigned(observation)])


StateSpace = Numbers | Places | Vectors


def plain_space(finite: bool, variables: int) -> Numbers | Vectors:
    return Numbers() if finite else Vectors(tuple(range(variables)))
