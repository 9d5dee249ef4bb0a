"""The names of the agents, feature sets and rules, and where each one lives.

Entries are import paths, so that listing the names (as `--help` does) loads no compiler.
"""

AGENTS = {
    "tabular": "agents.table:build_tabular",
    "binned": "agents.table:build_binned",
    "linear": "agents.linear:build",
    "neural": "agents.network:build",
}

FEATURES = {
    "fourier": "agents.features.fourier:build",
    "quadratic": "agents.features.quadratic:build",
    "tiles": "agents.features.tiles:build",
    "raw": "agents.features.raw:build",
}

RULES = {
    "q-learning": "agents.rules:q_learning",
    "sarsa": "agents.rules:sarsa",
    "expected-sarsa": "agents.rules:expected_sarsa",
    "prediction": "agents.rules:prediction",
}
