"""Settings that learn well in a maze, for each agent."""

from typing import Any

from sim.settings import Choices


def maze_defaults(shape: tuple[int, ...], best_exit: float, choices: Choices) -> Choices:
    rows, columns = shape
    side = max(shape)
    defaults: dict[str, Any] = {
        # Starting at the best reward makes every untried move look worth a try.
        "initial_q": 0.0 if choices.get("rule") == "prediction" else max(best_exit, 0.0),
        "step_limit": max(200, 20 * rows * columns),
        "alpha": 0.5,
        "alpha_half_life": 10 if rows * columns <= 16 else 100,
        "epsilon": 0.3,
        "bins": ((rows + 1) // 2, (columns + 1) // 2),
        "order": min(max(side - 1, 1), 11),
        "tiles": min(max(side // 2, 3), 60),
        "batch": 8,
    }
    if choices.get("agent") == "linear":
        defaults |= {"alpha": 0.05 if choices.get("features") == "raw" else 0.5, "alpha_half_life": 100}
    if choices.get("agent") == "neural":
        defaults |= {"alpha": 0.05, "alpha_half_life": 1000, "replay": True, "batch": 16}
    return defaults
