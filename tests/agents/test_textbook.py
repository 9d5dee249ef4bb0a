"""What the agents learn, against published values and exact answers."""

import numpy as np
import pytest
from uncompiled import uncompiled

from sim.run.run import Run
from sim.worlds.catalog import open_world


def tabular(world, **choices):
    run = Run(open_world(world) if isinstance(world, str) else world, {"agent": "tabular"} | choices)
    run.charted = False
    return run


def backup(run, values):
    outcomes = run.table.outcomes
    future = np.where(outcomes["terminated"], 0, run.settings.gamma * values[outcomes["next_state"]])
    return (outcomes["chance"] * (outcomes["reward"] + future)).sum(axis=2) * run.table.live[:, None]


def exact_q(run, summarise):
    """Sweeps the Bellman equation, with `summarise` turning each state's Q into its V."""
    q = np.zeros(run.table.outcomes.shape[:2])
    for _ in range(500):
        q = backup(run, summarise(q, axis=1))
    return q


def test_without_slip_the_values_are_powers_of_gamma_and_the_error_vanishes():
    run = tabular("classic", slip=0, alpha=0.5, epsilon=0.5)
    run.advance(500_000)
    powers = [0.81, 0.9, 1, 0.729, 0.9, 0.6561, 0.729, 0.81, 0.729]
    assert run.q.max(axis=1)[run.table.live] == pytest.approx(powers, abs=1e-12)
    assert max(abs(run.step().td_error) for _ in range(200)) < 1e-12


def test_with_slip_the_error_at_the_exact_answer_is_zero_only_on_average():
    run = tabular("classic", alpha=0, epsilon=1)
    run.model.q[:] = exact_q(run, np.max)
    errors = np.array([run.step().td_error for _ in range(5000)])
    assert np.abs(errors).mean() > 0.03
    assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(len(errors))


@pytest.mark.parametrize("extra", [{}, {"lambda": 0.9}, {"replay": True}])
def test_alpha_0_changes_nothing(extra):
    run = tabular("classic", alpha=0, initial_q=0.3, **extra)
    run.advance(5000)
    assert (run.model.q == 0.3).all()


@pytest.mark.parametrize("extra", [{}, {"lambda": 0.9}])
@pytest.mark.parametrize(("world", "agent"), [("classic", "tabular"), ("cartpole", "binned"), ("cartpole", "linear")])
@uncompiled()
def test_alpha_1_sets_the_value_to_the_target(world, agent, extra):
    run = Run(open_world(world), {"agent": agent, "alpha": 1} | extra)
    for step in (run.step() for _ in range(200)):
        assert step.q_after == pytest.approx(step.target, abs=1e-9)


@pytest.mark.parametrize(("alpha", "published"), [(0.05, 0.036), (0.1, 0.056), (0.15, 0.071)])
def test_the_random_walk_errors_of_example_6_2(alpha, published):
    world, errors = open_world("walk"), []
    for seed in range(500):
        run = tabular(world, alpha=alpha, seed=seed, replay_size=1)
        run.advance(episodes=100)
        errors.append(np.sqrt(np.mean((run.model.q[1:6, 0] - np.arange(1, 6) / 6) ** 2)))
    assert np.mean(errors) == pytest.approx(published, abs=0.004)


@pytest.mark.parametrize(("rule", "published"), [("q-learning", -50), ("sarsa", -27)])
def test_the_cliff_returns_of_example_6_6(rule, published):
    world, returns = open_world("cliff"), []
    for seed in range(100):
        run = tabular(world, rule=rule, alpha=0.5, epsilon=0.1, initial_q=0, seed=seed)
        run.advance(episodes=500)
        returns.append(run.recent_episodes(400)["return"].mean())
    assert np.mean(returns) == pytest.approx(published, abs=2)


def test_q_learning_finds_the_path_along_the_cliff():
    run = tabular("cliff", rule="q-learning", alpha=0.5, epsilon=0.1, initial_q=0)
    run.advance(episodes=2000)
    greedy = run.greedy()
    greedy.advance(episodes=1)
    assert greedy.recent_episodes(1)["return"] == -13


@pytest.mark.parametrize("lambda_", [0, 0.7])
@pytest.mark.parametrize(("policy", "summarise"), [("random", np.mean), ("optimal", np.max)])
def test_prediction_reaches_the_policys_exact_values(policy, summarise, lambda_):
    decay = {"alpha": 0.5, "alpha_decay": True, "alpha_half_life": 10, "surprise": 0, "lambda": lambda_}
    run = tabular("classic", rule="prediction", policy=policy, **decay)
    run.advance(2_000_000)
    often = run.visits().visits[:, 0] > 10_000
    assert often.sum() >= 7
    assert run.q[often, 0] == pytest.approx(summarise(exact_q(run, summarise), axis=1)[often], abs=0.02)


def test_lookahead_takes_the_best_one_step_backup_and_leaves_the_world_as_it_was():
    run = tabular("classic", rule="prediction", policy="lookahead", epsilon=0, alpha=0)
    run.model.q[:, 0] = values = np.random.default_rng(0).random(12)
    worth = backup(run, values)
    for _ in range(200):
        state, step = run.state, run.step()
        assert step.state == state
        assert worth[state, step.action] == pytest.approx(worth[state].max())


def test_lookahead_learns_the_optimal_start_value_from_v_alone():
    decay = {"alpha": 0.5, "alpha_decay": True, "alpha_half_life": 10, "surprise": 0}
    run = tabular("classic", rule="prediction", policy="lookahead", epsilon=0, initial_q=1, **decay)
    start = run.state
    run.advance(1_000_000)
    assert run.q[start, 0] == pytest.approx(exact_q(run, np.max)[start].max(), abs=0.01)
