"""The names of the algorithms, value models and feature sets, and where each one lives.

Entries are import paths, so that listing the names (as `--help` does) loads no compiler.
"""

import functools
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from agents.description import Description

RULES = {
    "q-learning": "agents.q_learning",
    "sarsa": "agents.sarsa",
    "expected-sarsa": "agents.expected_sarsa",
    "double-q": "agents.double_q_learning",
    "monte-carlo": "agents.monte_carlo_control",
    "prediction": "agents.td_prediction",
    "monte-carlo-prediction": "agents.monte_carlo_prediction",
    "batch-td": "agents.batch_td",
    "batch-monte-carlo": "agents.batch_monte_carlo",
    "lambda-return": "agents.lambda_return",
    "residual-gradient": "agents.residual_gradient",
    "dyna-q": "agents.dyna_q",
    "dyna-q-plus": "agents.dyna_q_plus",
    "prioritized-sweeping": "agents.prioritized_sweeping",
    "actor-critic": "agents.actor_critic",
    "reinforce": "agents.reinforce",
}


class Variant(NamedTuple):
    """An algorithm that takes a rule's place under certain settings."""

    module: str
    rule: str
    applies: Callable[[Mapping[str, Any]], bool]


VARIANTS = {
    "lookahead": Variant("agents.lookahead", "prediction", lambda settings: settings.get("policy") == "lookahead"),
    "off-policy-td": Variant(
        "agents.off_policy_td", "prediction", lambda settings: settings.get("policy") == "off-policy"
    ),
    "n-step-td": Variant("agents.n_step_td", "prediction", lambda settings: settings.get("n_step", 1) > 1),
    "n-step-sarsa": Variant("agents.n_step_sarsa", "sarsa", lambda settings: settings.get("n_step", 1) > 1),
}

VARIANT_POLICIES = ("lookahead", "off-policy")  # Each makes TD prediction another algorithm. No other rule takes them.

AGENTS = {
    "tabular": "agents.values.table:build_tabular",
    "binned": "agents.values.table:build_binned",
    "linear": "agents.values.linear:build",
    "neural": "agents.values.network.network:build",
}

FEATURES = {
    "fourier": "agents.values.features.fourier:build",
    "quadratic": "agents.values.features.quadratic:build",
    "tiles": "agents.values.features.tiles:build",
    "raw": "agents.values.features.raw:build",
    "own": "agents.values.features.own:build",
}


def algorithm_name(settings: Mapping[str, Any]) -> str:
    """The name of the rule that some settings choose, or of its variant."""
    rule = settings.get("rule", next(iter(RULES)))
    return next((name for name, each in VARIANTS.items() if each.rule == rule and each.applies(settings)), rule)


@functools.cache
def description(name: str) -> Description:
    return pkgutil.resolve_name(f"{RULES.get(name) or VARIANTS[name].module}:DESCRIPTION")


def describe(settings: Mapping[str, Any]) -> Description:
    return description(algorithm_name(settings))
