"""How an agent chooses among its values: ε-greedily or by softmax. An action that a state lacks is worth −∞."""

import math
from typing import NamedTuple

from agents.jit.decorators import compiled, inline
from agents.jit.intrinsics import either, rarely, replaced
from agents.jit.rng import Random
from agents.rates import Rates
from agents.values.model import Values

UNDECIDED = -1  # Stands for an action that has not been chosen.


@inline
def best_value(values: Values) -> float:
    """max over a of Q(S, a)"""
    best = values[0]
    for action in range(1, len(values)):
        best = max(best, values[action])
    return best


@inline
def greedy_action(values: Values, rng: Random) -> int:
    """The action with the highest value. Always taking the first of equals would bias a fresh agent."""
    chosen, best, runner_up = 0, values[0], -math.inf
    for action in range(1, len(values)):
        chosen = either(values[action] > best, action, chosen)
        best, runner_up = max(best, values[action]), max(runner_up, min(best, values[action]))
    return any_of_best(values, best, rng) if rarely(runner_up >= best) else chosen


@inline
def any_of_best(values: Values, best: float, rng: Random) -> int:
    """A random one of the actions that tie for the best value."""
    ties = chosen = 0
    for action in range(len(values)):
        ties += values[action] == best
    skip = int(rng.random() * ties)
    for action in range(len(values)):
        chosen = either(skip >= 0, action, chosen)
        skip -= values[action] == best
    return chosen


@inline
def any_action(values: Values, rng: Random) -> int:
    """A random one of the actions that the state has."""
    if not rarely(min(values) == -math.inf):
        return int(rng.random() * len(values))
    legal = chosen = 0
    for action in range(len(values)):
        legal += values[action] != -math.inf
    skip = int(rng.random() * legal)
    for action in range(len(values)):
        chosen = either(skip >= 0, action, chosen)
        skip -= values[action] != -math.inf
    return chosen


@inline
def softmax(values: Values, temperature: float) -> Values:
    """The chance of each action. Subtracting the best value first keeps the exponentials from overflowing."""
    best, total = best_value(values), 0.0
    for action in range(len(values)):
        values = replaced(values, action, math.exp((values[action] - best) / temperature))
        total += values[action]
    for action in range(len(values)):
        values = replaced(values, action, values[action] / total)
    return values


@inline
def sample(chances: Values, rng: Random) -> int:
    """An action drawn by these chances. If rounding leaves them short of 1, the last possible one gets the rest."""
    roll, chosen = rng.random(), 0
    for action in range(len(chances)):
        chosen = either((roll >= 0) & (chances[action] > 0), action, chosen)
        roll -= chances[action]
    return chosen


@compiled
class EpsilonGreedy(NamedTuple):
    """Any action with chance ε, and otherwise a greedy one (section 2.2)."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def pick(self, values: Values, rates: Rates, rng: Random) -> int:
        if rates.epsilon > 0 and rarely(rng.random() < rates.epsilon):
            return any_action(values, rng)
        return greedy_action(values, rng)

    def expectation(self, values: Values, rates: Rates) -> float:
        """Σ π(a) Q(a)"""
        total, greedy_part = 0.0, (1 - rates.epsilon) * best_value(values)
        for value in values:
            total += value
        if rarely(not total > -math.inf):  # The state lacks some actions.
            total, count = 0.0, 0
            for value in values:
                total, count = total + either(value > -math.inf, value, 0.0), count + (value > -math.inf)
            return greedy_part + rates.epsilon * total / count
        return greedy_part + rates.epsilon * total / len(values)


@compiled
class Softmax(NamedTuple):
    """Each action with a chance in proportion to exp(Q / temperature), so a bad one is seldom tried (section 2.8)."""

    temperature: float  # At 0 it is greedy.

    def pick(self, values: Values, rates: Rates, rng: Random) -> int:
        return sample(softmax(values, self.temperature), rng) if self.temperature else greedy_action(values, rng)

    def expectation(self, values: Values, rates: Rates) -> float:
        if not self.temperature:
            return best_value(values)
        chances, total = softmax(values, self.temperature), 0.0
        for action in range(len(values)):
            total += chances[action] * values[action] if chances[action] else 0.0
        return total


Exploration = EpsilonGreedy | Softmax
