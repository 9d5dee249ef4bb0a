"""Settings that learn well on mountain car, for each agent."""

from typing import Any

from agents.catalog import describe
from sim.settings import Choices

# Every reward is a cost, so values that start at 0 are optimistic, and explore enough without ε.
_SHARED: dict[str, Any] = {
    "rule": "sarsa",
    "agent": "linear",
    "features": "tiles",
    "gamma": 1.0,
    "epsilon": 0.0,
    # The limit only stops a car that never arrives. A learner needs a few thousand steps at most.
    "step_limit": 100_000,
    "tilings": 8,
    "tiles": 8,
    "bins": (16,),
    "order": 5,
    "batch": 8,
}

_BY_MODEL: dict[str, dict[str, Any]] = {
    "tiles": {"alpha": 0.5, "alpha_half_life": 300},
    "binned": {"alpha": 0.5, "alpha_half_life": 500},
    "fourier": {"alpha": 0.3},
    # Quadratic and raw features are too simple to learn this world.
    "quadratic": {"alpha": 0.02},
    "raw": {"alpha": 0.01},
    "neural": {"alpha": 0.01, "replay": True, "batch": 16},
}

# A step seldom leaves its bin, so without traces value spreads slowly.
_BINNED_TRACES = {"lambda": 0.9, "alpha": 0.2, "alpha_half_life": 300}

# Monte Carlo learns nothing within an episode, so it needs many short ones, and random moves to find the goal at all.
_MONTE_CARLO = {"step_limit": 250, "epsilon": 0.4, "epsilon_decay": True, "epsilon_half_life": 1000}
_MONTE_CARLO_ALPHA, _MONTE_CARLO_HALF_LIFE = 0.02, 2000


def mountain_car_defaults(choices: Choices) -> Choices:
    given = {**_SHARED, **choices}
    model = given["features"] if given["agent"] == "linear" else given["agent"]
    defaults = _SHARED | _BY_MODEL.get(model, {})
    if describe(given).by_action and describe(given).waits_for_the_end:
        alpha = min(defaults.get("alpha", 1.0), _MONTE_CARLO_ALPHA)
        return defaults | _MONTE_CARLO | {"alpha": alpha, "alpha_half_life": _MONTE_CARLO_HALF_LIFE}
    can_trace = "lambda" in describe(given).settings and given.get("n_step", 1) == 1 and not given.get("replay")
    return defaults | _BINNED_TRACES if model == "binned" and can_trace else defaults
