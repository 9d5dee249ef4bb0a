"""A sweep restarts one run for seed after seed. Each must be the very run that `api.make` gives."""

import numpy as np
import pytest
from uncompiled import uncharted, uncompiled

from agents.catalog import RULES
from sim import api

SEEDS = 3


def position(state):
    return [1, state / 12]


@pytest.fixture(autouse=True)
def in_one_batch(monkeypatch):
    """So few seeds would otherwise get a batch each, and no run would be restarted."""
    monkeypatch.setattr("sim.experiments.sweep.LEAST_BATCHES", 1)


@pytest.mark.parametrize(
    ("world", "settings", "restarts"),
    [
        *(("classic", {"rule": rule}, True) for rule in RULES),
        ("classic", {"rule": "sarsa", "n_step": 4, "epsilon": 0.5, "epsilon_decay": True}, True),
        ("classic", {"lambda_": 0.8, "explore": "softmax"}, True),
        ("classic", {"replay": True, "batch": 2, "replay_size": 20}, True),
        ("classic", {"features": position}, True),
        ("max-bias", {"rule": "double-q"}, True),
        ("walk", {"lambda_": 0.9, "traces": "true-online"}, True),
        ("gym:FrozenLake-v1", {"initial_q": 1}, True),
        ("cartpole", {"agent": "binned"}, True),
        ("cartpole", {"features": "tiles", "rule": "sarsa", "tilings": 2, "tiles": 2}, True),
        ("cartpole", {"agent": "neural", "hidden": 2, "replay": False}, False),
        ("gym:Blackjack-v1", {}, False),
        ("blocking", {"planning": 0, "step_limit": 40}, False),
    ],
)
@uncompiled()
@uncharted()
def test_each_seed_is_a_fresh_run(world, settings, restarts):
    steps = 1100 if world == "blocking" else 90  # Its wall moves at step 1,000.
    results = api.sweep(world, seeds=SEEDS, seed=5, steps=steps, jobs=1, **settings)
    assert results.sweep.combinations[0].restarts == restarts
    assert [row["seed"] for row in results.runs()] == [5, 6, 7]
    for row in results.runs():
        alone = api.make(world, seed=row["seed"], **settings).train(steps=steps)
        assert (row["steps"], row["episodes"]) == (steps, len(alone.returns))
        if row["episodes"]:
            expected = alone.returns.mean(), alone.lengths.mean()
            assert (row["mean_return"], row["mean_steps"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("world", "settings"),
    [
        ("classic", {"rule": "q-learning"}),
        ("classic", {"rule": "double-q"}),
        ("classic", {"rule": "dyna-q", "planning": 2}),
        ("classic", {"rule": "actor-critic"}),
        ("max-bias", {"rule": "sarsa", "lambda_": 0.5}),
        ("walk", {"n_step": 3}),
    ],
)
@uncompiled()
@uncharted()
def test_the_error_is_the_distance_from_the_solution_after_each_episode(world, settings):
    solution, errors = api.solve(world), []
    for seed in range(SEEDS):
        learner = api.make(world, seed=seed, **settings)
        exact = solution.q if learner.q.shape[1] > 1 else solution.values[:, None]
        counted = learner.run.table.live[:, None] & np.isfinite(exact)
        misses = [learner.train(episodes=1).q[counted] - exact[counted] for _ in range(5)]
        errors.append(np.sqrt(np.square(misses).mean(axis=1)))
    results = api.sweep(world, seeds=SEEDS, episodes=5, metric="rms", **settings)
    assert results.curves()[0] == pytest.approx(np.mean(errors, axis=0))
    assert [row["mean_rms_error"] for row in results.runs()] == pytest.approx(np.mean(errors, axis=1))
