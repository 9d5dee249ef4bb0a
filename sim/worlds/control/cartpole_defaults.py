"""Settings that learn well on cart-pole, for each agent."""

from typing import Any

from agents.catalog import describe
from sim.settings import Choices, Settings

_SHARED: dict[str, Any] = {
    "agent": "linear",
    "gamma": 0.99,
    "step_limit": 500,
    "epsilon": 0.3,
    "epsilon_decay": True,
    "epsilon_half_life": 23,
    "bins": (1, 3, 4, 6),
    # Outside the network, replay from a longer memory learns more slowly and fails on more seeds.
    "batch": 4,
    "replay_size": 500,
}

# Balancing for ever is worth 1 / (1 − γ) = 100. A model that starts near there has only the falls to learn.
# That optimism also explores, which lets bins and tiles do without ε.
_BY_MODEL: dict[str, dict[str, Any]] = {
    "binned": {"alpha": 0.5, "epsilon": 0.0, "initial_q": 85},
    "fourier": {"alpha": 0.8},
    "quadratic": {"alpha": 0.5, "alpha_half_life": 300, "initial_q": 400},
    "tiles": {"alpha": 0.8, "alpha_half_life": 300, "epsilon": 0.0, "initial_q": 80, "tiles": 4, "tilings": 16},
    "raw": {"alpha": 0.01},
    "neural": {"alpha": 0.01, "initial_q": 100, "replay": True, "batch": 16, "replay_size": 2000},
}

# Replay learns from each step several times, so it has an α of its own.
_REPLAY_ALPHA = {"binned": 0.2, "fourier": 0.2, "quadratic": 0.2, "tiles": 0.5}
_GIVEN_POLICY = {"alpha_half_life": 100, "initial_q": 0}  # Nothing is explored, so optimism has no use.
_GIVEN_POLICY_ALPHA = 0.2

# These are the ranges of the cart's speed, in m/s, and of the pole's spin, in rad/s. A balanced pole moves slowly,
# so narrow ranges put the bins and tiles where they are needed.
_SPEED_RANGES = {"binned": (0.8, 1.0), "tiles": (3.0, 1.0), "quadratic": (3.0, 1.5), "neural": (2.0, 1.5)}


def cartpole_defaults(choices: Choices) -> Choices:
    """The settings that build an agent must not depend on a setting that can change while it learns."""
    model = _model_name(choices.get("agent", "linear"), choices.get("features", "fourier"))
    defaults = _SHARED | _BY_MODEL.get(model, {})
    if model in _REPLAY_ALPHA and choices.get("replay"):
        defaults["alpha"] = _REPLAY_ALPHA[model]
    if describe(choices).predicts:
        defaults |= _GIVEN_POLICY | {"alpha": min(defaults.get("alpha", 1.0), _GIVEN_POLICY_ALPHA)}
    return defaults


def speed_ranges(settings: Settings) -> tuple[float, float]:
    """The cart's speed and the pole's spin have no limits, so each model covers the range it needs."""
    return _SPEED_RANGES.get(_model_name(settings.agent, settings.features), (3.0, 3.5))


def _model_name(agent: str, features: str) -> str:
    return features if agent == "linear" else agent
