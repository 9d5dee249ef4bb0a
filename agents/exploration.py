"""ε-greedy choice, with ties broken at random."""

from numpy.random import Generator

from agents.compiling import inline
from agents.model import Values

UNDECIDED = -1


@inline
def best_value(values: Values) -> float:
    best = values[0]
    for action in range(1, len(values)):
        best = max(best, values[action])
    return best


@inline
def greedy_action(values: Values, rng: Generator) -> int:
    """The action with the highest value. Always taking the first of equals would bias a fresh agent."""
    best = best_value(values)
    chosen = ties = 0
    for action in range(len(values)):
        ties += values[action] == best
        chosen = action if values[action] == best else chosen
    if ties > 1:
        skip = int(rng.random() * ties)
        for action in range(len(values)):
            if values[action] == best:
                if skip == 0:
                    return action
                skip -= 1
    return chosen


@inline
def epsilon_greedy(values: Values, epsilon: float, rng: Generator) -> int:
    """Any action with chance ε, and otherwise the greedy one."""
    if epsilon > 0 and rng.random() < epsilon:
        return int(rng.random() * len(values))
    return greedy_action(values, rng)
