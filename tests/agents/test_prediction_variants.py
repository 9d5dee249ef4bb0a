"""The residual gradient, the batch methods and the λ-return, against the book and against slow, obvious versions."""

from collections import defaultdict

import numpy as np
import pytest
from uncompiled import uncharted, uncompiled
from user import User

from sim import api
from sim.analysis.causes import SMALLER_ERRORS
from sim.analysis.convergence import judge
from sim.analysis.evidence import gather
from sim.errors import InputError
from sim.run.exact_values import find_exact
from sim.run.run import Run
from sim.worlds.catalog import open_world

TASK = {"gamma": 0.9, "living_reward": -0.1, "initial_q": 0.3, "step_limit": 15}


@pytest.fixture(autouse=True)
def as_python():
    with uncompiled(), uncharted():
        yield


def episodes_of(run, count):
    """Yields each episode's steps, once the run has learned from them."""
    for _ in range(count):
        steps = [run.step()]
        while not steps[-1].ended:
            steps.append(run.step())
        yield steps


def values(run):
    return run.values(np.arange(12))[:, 0]


@pytest.mark.parametrize(
    ("rule", "learned", "cause"),
    [("prediction", (0.5, 1, 0), None), ("residual-gradient", (0.5, 0.75, 0.25), SMALLER_ERRORS)],
)
def test_the_a_split_has_the_books_values_and_the_verdict_says_why(rule, learned, cause):
    run = Run(open_world("a-split"), {"rule": rule})
    run.advance(episodes=2500)
    assert run.q[:3, 0] == pytest.approx(learned, abs=0.04)
    verdict = judge(gather(run, run.q, run.q), find_exact(run.table, 1, False, run.given_preferences))
    assert (verdict.cause if verdict else None) == cause


@pytest.mark.parametrize("model", ["tabular", "binned", "fourier", "tiles", "raw"])
def test_the_residual_gradient_descends_the_squared_td_error(model):
    agent = {"agent": model} if model in ("tabular", "binned") else {"agent": "linear", "features": model, "order": 1}
    run = Run(open_world("classic"), TASK | agent | {"rule": "residual-gradient", "alpha": 0.2, "tilings": 2})
    w = run.model.parameters()
    first, columns = w.copy(), []
    for alone in np.eye(len(w)):  # A linear model's features are its values under each weight alone.
        w[:] = alone
        columns.append(values(run))
    x, expected, w[:] = np.transpose(columns), first.copy(), first
    for _ in range(60):
        step = run.step()
        gradient = x[step.state] - (0 if step.terminated else 0.9 * x[step.next_state])
        before, alpha = x @ expected, 0.2 if model == "raw" else 0.2 / (x[step.state] @ x[step.state])
        expected += alpha * (step.reward - gradient @ expected) * gradient
        assert w == pytest.approx(expected)
        moved = {step.state} if step.terminated else {step.state, step.next_state}
        assert {each.state for each in step.backups} == moved
        for each in step.backups:
            assert (each.before, each.after) == pytest.approx((before[each.state], x[each.state] @ expected))


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("agent", ["tabular", "binned"])
def test_batch_td_is_where_td_ends_up_if_shown_the_batch_over_and_over(agent, gamma):
    run = Run(open_world("classic"), TASK | {"rule": "batch-td", "agent": agent, "gamma": gamma, "seed": 1})
    rows = np.array([run.agent.main.see(state, 4).code for state in range(12)])
    batch, checked = [], 0
    for steps in episodes_of(run, 8):
        batch += [(rows[each.state], rows[each.next_state], each.reward, not each.terminated) for each in steps]
        here, there, reward, goes_on = map(np.array, zip(*batch, strict=True))
        v, visits = np.full(12, 0.3), np.maximum(np.bincount(here, minlength=12), 1)
        for _ in range(4000):
            v += (change := 0.9 * np.bincount(here, reward + gamma * goes_on * v[there] - v[here], 12) / visits)
        if np.abs(change).max() < 1e-9:  # At γ 1 there is no limit while some steps have only gone round in a circle.
            assert values(run) == pytest.approx(v[rows], abs=1e-6)
            checked += 1
    assert checked >= 3
    assert run.visits().visits.sum() == len(batch)


def test_batch_td_stays_finite_where_the_batch_has_no_ending_at_gamma_1():
    run = Run(open_world("cliff"), {"rule": "batch-td", "gamma": 1, "step_limit": 30})
    run.advance(episodes=3)
    assert not run.diverged and np.isfinite(run.q).all() and run.q.min() < 0


def test_batch_monte_carlo_is_the_mean_of_every_visits_return():
    run, returns = Run(open_world("classic"), TASK | {"rule": "batch-monte-carlo"}), defaultdict(list)
    v = values(run)
    for steps in episodes_of(run, 12):
        rewards = [each.reward for each in steps] + [0 if steps[-1].terminated else v[steps[-1].next_state]]
        for t, step in enumerate(steps):
            returns[step.state].append(sum(0.9**k * reward for k, reward in enumerate(rewards[t:])))
        v = [np.mean(returns.get(state, 0.3)) for state in range(12)]
        assert values(run) == pytest.approx(v)


@pytest.mark.parametrize("rule", ["batch-td", "batch-monte-carlo"])
def test_a_batch_is_dropped_when_the_task_changes_and_alpha_plays_no_part(rule):
    learner = api.make("walk", rule=rule).train(episodes=20).set(living_reward=-1, gamma=0).train(episodes=1)
    assert learner.q[3, 0] == -1
    with pytest.warns(api.NoEffectWarning, match="has no α"):
        api.make("walk", rule=rule, alpha=0.1)


def test_batch_td_refuses_more_states_than_it_can_solve_for():
    with pytest.raises(InputError, match="at most 1,500 states or bins, and this has 10,000"):
        Run(open_world("cartpole"), {"rule": "batch-td", "agent": "binned", "bins": 10})


@pytest.mark.parametrize("lambda_", [0, 0.6, 1])
def test_the_lambda_return_is_the_weighted_sum_of_all_n_step_returns(lambda_):
    run = Run(open_world("classic"), TASK | {"rule": "lambda-return", "lambda": lambda_, "alpha": 0.4})
    v, endings = values(run), set()
    for steps in episodes_of(run, 12):
        old = v.copy()
        endings.add(steps[-1].terminated)
        for t, step in enumerate(steps):
            total, n_step = 0.0, []
            for k, later in enumerate(steps[t:]):
                total += 0.9**k * later.reward
                n_step.append(total + (0 if later.terminated else 0.9 ** (k + 1) * old[later.next_state]))
            target = (1 - lambda_) * sum(lambda_**k * each for k, each in enumerate(n_step[:-1]))
            v[step.state] += 0.4 * (target + lambda_ ** (len(n_step) - 1) * n_step[-1] - v[step.state])
        assert values(run) == pytest.approx(v)
    assert endings == {True, False}


def test_the_window_shows_that_the_successor_moved():
    user = User("walk", rule="residual-gradient", alpha=0.5, gamma=0.8).press("right")
    assert "V(S′) 0.50 → 0.54" in user.reads()  # δ = 0.8 × 0.5 − 0.5, and −α γ δ = 0.04.


def test_the_menu_gives_the_lambda_return_a_lambda_and_no_traces():
    user = User("walk").press("u").click("Off-line λ-return")
    assert (user.run.settings.lambda_, user.run.settings.has_traces) == (0.8, False)
    assert user.press("u").app.menu[user.app.highlighted].label == "Off-line λ-return"
