"""ε-greedy choice, with ties broken at random."""

from agents.compiling import inline
from agents.dice import Random
from agents.hints import either, rarely
from agents.model import Values

UNDECIDED = -1


@inline
def best_value(values: Values) -> float:
    best = values[0]
    for action in range(1, len(values)):
        best = max(best, values[action])
    return best


@inline
def greedy_action(values: Values, rng: Random) -> int:
    """The action with the highest value. Always taking the first of equals would bias a fresh agent."""
    chosen, best = 0, values[0]
    for action in range(1, len(values)):
        chosen, best = either(values[action] > best, action, chosen), max(best, values[action])
    ties = 0
    for action in range(len(values)):
        ties += values[action] >= best
    if rarely(ties > 1):
        skip = int(rng.random() * ties)
        for action in range(len(values)):
            chosen = either(skip >= 0, action, chosen)
            skip -= values[action] >= best
    return chosen


@inline
def epsilon_greedy(values: Values, epsilon: float, rng: Random) -> int:
    """Any action with chance ε, and otherwise the greedy one."""
    if epsilon > 0 and rarely(rng.random() < epsilon):
        return int(rng.random() * len(values))
    return greedy_action(values, rng)
