"""Settings that learn well on cart-pole, for each agent."""

from typing import Any

from sim.settings import Choices, Settings

_SHARED = {
    "agent": "linear",
    "gamma": 0.99,
    "step_limit": 500,
    "epsilon": 0.3,
    "epsilon_decay": True,
    "epsilon_half_life": 23,
    "bins": (1, 3, 4, 6),
    "batch": 8,
}

_BY_MODEL: dict[str, dict[str, Any]] = {
    "binned": {"alpha": 0.5, "epsilon": 0.0, "initial_q": 85},
    "fourier": {"alpha": 0.8},
    "quadratic": {"alpha": 0.5, "alpha_half_life": 300, "initial_q": 400},
    "tiles": {"alpha": 0.8, "alpha_half_life": 300, "epsilon": 0.0, "initial_q": 80, "tiles": 4, "tilings": 16},
    "raw": {"alpha": 0.01},
    "neural": {"alpha": 0.01, "initial_q": 100, "replay": True, "batch": 16, "replay_size": 2000},
}

_SPEED_RANGES = {"binned": (0.8, 1.0), "tiles": (3.0, 1.0), "quadratic": (3.0, 1.5), "neural": (2.0, 1.5)}


def _model_name(agent: str, features: str) -> str:
    return features if agent == "linear" else agent


def cartpole_defaults(choices: Choices) -> Choices:
    model = _model_name(choices.get("agent", "linear"), choices.get("features", "fourier"))
    return _SHARED | _BY_MODEL.get(model, {})


def speed_ranges(settings: Settings) -> tuple[float, float]:
    """The cart's speed and the pole's spin have no limits, so each model covers the range it needs."""
    return _SPEED_RANGES.get(_model_name(settings.agent, settings.features), (3.0, 3.5))
