"""Settings that learn well in a maze, for each agent."""

from typing import Any

from agents.catalog import describe
from agents.defaults import scaled_to
from sim.settings import DEFAULT_GAMMA, MAX_REWARD, Choices

TINY = 16  # A maze of no more cells than this is explored by chance alone.

# ε is small because, among pits, more random moves end most episodes before they get far. It does not decay, since
# Q-learning's answer does not depend on it, and a move that looked bad by chance must be tried again.
_ONE_STEP = {"alpha": 0.2, "alpha_half_life": 20, "epsilon": 0.1}
_TINY_ONE_STEP = {"alpha": 0.5, "alpha_half_life": 5, "epsilon": 0.3}
_TRACES = {"alpha": 0.2, "alpha_half_life": 300}

_BY_MODEL: dict[str, dict[str, Any]] = {
    "fourier": {"alpha_half_life": 20, "epsilon": 0.2},
    "tiles": {"alpha_half_life": 20, "epsilon": 0.2},
    # These two share every weight between all cells, so an α for each cell would bend the fit.
    "quadratic": {"alpha": 0.03, "alpha_decay": False, "epsilon": 0.1},
    "raw": {"alpha": 0.03, "alpha_decay": False, "epsilon": 0.1},
    # A network learns slowly where neighbouring cells need very different values, as in the labyrinth.
    "neural": {"alpha": 0.05, "alpha_half_life": 1000, "replay": True, "batch": 16},
}


def maze_defaults(shape: tuple[int, ...], best_exit: float, best_teleport: float, choices: Choices) -> Choices:
    """The settings that build an agent must not depend on a setting that can change while it learns."""
    rows, columns = shape
    side = max(shape)
    model = choices.get("features", "fourier") if choices.get("agent") == "linear" else choices.get("agent", "tabular")
    policy = choices.get("policy", "random") if describe(choices).predicts else None
    gamma = choices.get("gamma", DEFAULT_GAMMA)
    # This is how many rewards count towards a value: those of a walk across the maze, or fewer if γ is small.
    steps = min(rows + columns, 1 / (1 - gamma)) if gamma < 1 else rows + columns
    best = max(best_exit, best_teleport * steps if policy is None else 0.0, 0.0)
    value_range = max(best, abs(best_exit), abs(choices.get("living_reward", 0.0)) * steps) or 1.0
    defaults: dict[str, Any] = {
        # Starting at the best reward makes every untried move look worth a try, so a large maze is searched in order.
        # The file of the classic maze sets 0 instead, so that value is seen to spread from the goal.
        "initial_q": min(best, MAX_REWARD) if policy is None else 0.0,
        "step_limit": max(200, 20 * rows * columns),
        **scaled_to(value_range, gamma),
        "bins": ((rows + 1) // 2, (columns + 1) // 2),
        "order": min(max(side - 1, 1), 20),
        "tiles": min(max(side // 2, 3), 60),
        "batch": 8,
    }
    defaults |= _TINY_ONE_STEP if rows * columns <= TINY else _ONE_STEP
    defaults |= _BY_MODEL.get(model, {})
    if choices.get("lambda") and model not in ("quadratic", "raw"):
        defaults |= _TRACES
    if policy == "random" and choices.get("gamma") == 1 and choices.get("living_reward"):
        defaults["alpha_half_life"] = 10_000  # The values add up a whole aimless walk, and take as long to grow.
    return defaults
