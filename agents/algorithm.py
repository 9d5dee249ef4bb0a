"""What the loop asks of an algorithm, and what it gives to one.

An algorithm is a named tuple with two methods, `act` and `update`. Its first field holds the values that it learns.
Section numbers in these files are those of Sutton and Barto, Reinforcement Learning: An Introduction, second edition.
"""

from typing import Any, NamedTuple, Protocol

from agents.exploration import best_value
from agents.jit.decorators import Class, compiled, inline
from agents.jit.rng import Random
from agents.rates import Rates
from agents.values.backups import Target
from agents.values.model import Values, value_of
from agents.values.states import State


@compiled
class Step(NamedTuple):
    """One step in the world: S, A, R and S′."""

    state: State
    action: int
    reward: float
    next_state: State
    terminated: bool  # S′ is terminal.
    ended: bool  # The episode is over, perhaps only by its time limit.


@inline
def td_target(reward: float, gamma: float, next_value: float, terminated: bool) -> Target:
    """What Q(S, A) should have been, now that R and S′ are known. Only a terminal S′ is worth nothing."""
    value = reward if terminated else reward + gamma * next_value
    return Target(value, reward, gamma, next_value, terminated)


class Algorithm(Protocol):
    """`@algorithm` supplies all but the first two of these, unless the class has its own."""

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        """Chooses A."""

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        """Learns from a step, by any number of backups."""

    def plan(self, rates: Rates, rng: Random) -> None:
        """Learns from memory, between one step and the next."""

    def end_episode(self) -> None:
        """Forgets what belongs to one episode."""

    def see(self, observation: Any, slot: int) -> State:
        """The world's state, as the value model takes it."""

    def at(self, state: State) -> Values:
        """The values that are drawn and reported: Q(S, ·), or V(S) alone."""

    def explores(self, state: State, action: int) -> bool:
        """Whether an action that has just been taken was not a greedy one."""


class _Basic:
    """The methods that an algorithm may leave out. `self[0]` is its first field, the values that it learns."""

    def plan(self: Any, rates: Rates, rng: Random) -> None:
        pass

    def end_episode(self: Any) -> None:
        self[0].end_episode()

    def see(self: Any, observation: Any, slot: int) -> State:
        return self[0].see(observation, slot)

    def at(self: Any, state: State) -> Values:
        return self[0].at(state)

    def explores(self: Any, state: State, action: int) -> bool:
        values = self.at(state)
        return value_of(values, action) < best_value(values)


class _PassingOn(_Basic):
    """The methods that a wrapper may leave out. `self[0]` is the algorithm that it wraps."""

    def act(self: Any, state: State, rates: Rates, rng: Random) -> int:
        return self[0].act(state, rates, rng)

    def plan(self: Any, rates: Rates, rng: Random) -> None:
        self[0].plan(rates, rng)

    def explores(self: Any, state: State, action: int) -> bool:
        return self[0].explores(state, action)


def algorithm(cls: Class) -> Class:
    """Completes a named tuple as an `Algorithm`, and lets it be compiled."""
    return _completed(cls, _Basic)


def wrapper(cls: Class) -> Class:
    """Completes an algorithm that adds to another. The other is its first field, and supplies any missing method."""
    return _completed(cls, _PassingOn)


def passes_on(algorithm: Any, method: str) -> bool:
    """Whether a wrapper leaves that method to the algorithm in its first field."""
    return getattr(type(algorithm), method) is getattr(_PassingOn, method)


def _completed(cls: Class, defaults: type) -> Class:
    for name in dir(defaults):
        if not name.startswith("_") and name not in vars(cls):
            setattr(cls, name, getattr(defaults, name))
    return compiled(cls)
