"""Each of the book's algorithms makes the same updates as a slow, obvious version, at terminals and time limits too."""

from collections import Counter

import numpy as np
import obvious_algorithms as obvious
import pytest
from every_algorithm import uneven_world
from obvious_agent import MODELS
from uncompiled import uncharted, uncompiled

from agents.memory.priority_queue import empty_queue
from agents.prioritized_sweeping import THETA
from agents.values.backups import PLANNED
from sim.run.run import Run
from sim.worlds.catalog import open_world

GAMMA, LAMBDA, EPSILON = 0.9, 0.7, 0.8
CASES = ["table", "uneven", "tiles", "quadratic", "raw"]
FINITE = CASES[:2]


@pytest.fixture(autouse=True)
def as_python():
    with uncompiled(), uncharted():
        yield


def start(case, **choices):
    """A run and its obvious values. In the uneven world, some states lack some actions."""
    model = "table" if case == "uneven" else case
    name, own = MODELS[model]
    usual = {"alpha": 0.2, "gamma": GAMMA, "epsilon": EPSILON, "step_limit": 14, "initial_q": 0.5}
    run = Run(uneven_world() if case == "uneven" else open_world(name), usual | own | choices)
    if model == "table":
        run.model.q[:] = np.random.default_rng(0).normal(size=run.model.q.shape)  # So that nothing ties.
    return run, obvious.Values(model, run)


def actions_of(run, state):
    legal = None if run.table is None else run.table.legal
    return [action for action in range(run.actions) if legal is None or legal[state, action]]


def episodes(run):
    """Each one's steps, and the columns that they teach, until both ways of ending have been seen twice."""
    endings = Counter()
    while min(endings[True], endings[False]) < 2:
        assert run.episodes < 100
        steps = [run.step()]
        while not steps[-1].ended:
            steps.append(run.step())
        assert all(step.action in actions_of(run, step.state) for step in steps)
        endings[steps[-1].terminated] += 1
        yield steps, [run.algorithm.column(step.action) for step in steps]


def assert_same(run, values, steps):
    for step in steps:
        columns = actions_of(run, step.state) if run.algorithm.by_action else [0]
        expected = [values(step.state, column) for column in columns]
        assert run.values([step.state])[0, columns] == pytest.approx(expected, abs=1e-6)


def mean_under_policy(run, q, state):
    values = np.array([q(state, action) for action in actions_of(run, state)])
    if run.settings.explore == "softmax":
        return obvious.softmax(values, run.settings.temperature) @ values
    return (1 - EPSILON) * values.max() + EPSILON * values.mean()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("rule", ["monte-carlo", "monte-carlo-prediction"])
def test_monte_carlo(case, rule):
    run, values = start(case, rule=rule)
    for steps, columns in episodes(run):
        cut = steps[-1].next_state
        rest = mean_under_policy(run, values, cut) if run.algorithm.by_action else values(cut)
        obvious.monte_carlo(values, steps, columns, GAMMA, rest)
        assert [step.backups_made for step in steps] == [0] * (len(steps) - 1) + [len(steps)]
        assert_same(run, values, steps)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("rule", ["sarsa", "prediction"])
@pytest.mark.parametrize(
    ("choices", "learn", "reach"),
    [
        ({"n_step": 3}, obvious.n_step, 3),
        ({"n_step": 50}, obvious.n_step, 50),
        ({"lambda": LAMBDA, "traces": "accumulating"}, obvious.accumulating, LAMBDA),
        ({"lambda": LAMBDA, "traces": "true-online"}, obvious.online_lambda_return, LAMBDA),
    ],
    ids=["3 steps", "50 steps", "accumulating", "true online"],
)
def test_n_steps_and_traces(case, rule, choices, learn, reach):
    run, values = start(case, rule=rule, **choices)
    for steps, columns in episodes(run):
        # At a time limit SARSA chooses an A′ that it never takes, so any one will do.
        results = []
        for last in actions_of(run, steps[-1].next_state) if rule == "sarsa" else [0]:
            learn(tried := values.copy(), steps, [*columns, last], GAMMA, reach)
            results.append(tried)
        learned = run.values([steps[-1].state])[0, columns[-1]]
        values = min(results, key=lambda each: abs(each(steps[-1].state, columns[-1]) - learned))
        assert_same(run, values, steps)


@pytest.mark.parametrize("case", FINITE)
@pytest.mark.parametrize("rule", ["dyna-q", "dyna-q-plus"])
def test_dyna(case, rule):
    run, q = start(case, rule=rule, planning=4, kappa=0.05)
    dyna = obvious.Dyna(q, GAMMA, lambda state: actions_of(run, state), 0.05 if rule == "dyna-q-plus" else None)
    for steps, _ in episodes(run):
        for step in steps:
            dyna.experience(step)
            planned = [(each.state, each.column) for each in step.backups if each.source == PLANNED]
            assert len(planned) == 4
            for pair in planned:
                dyna.back_up(pair)
        assert_same(run, q, steps)
    run.retune({**run.choices, "planning": 500})
    drawn = Counter()
    for _ in range(3):
        dyna.experience(step := run.step())
        drawn.update((each.state, each.column) for each in step.backups[1:])
    assert drawn.keys() == dyna.model.keys()
    assert max(drawn.values()) < 2 * drawn.total() / len(drawn)


@pytest.mark.parametrize("case", FINITE)
@pytest.mark.parametrize("planning", [1, 6])
def test_prioritized_sweeping(case, planning):
    run, q = start(case, rule="prioritized-sweeping", planning=planning, alpha=1, alpha_decay=True)
    dyna, longest = obvious.Sweeping(q, GAMMA, lambda state: actions_of(run, state), THETA), 0
    for steps, _ in episodes(run):
        for step in steps:
            dyna.experience(step)
            for each in step.backups[1:]:
                dyna.plan((each.state, each.column))
            assert len(step.backups) == 1 + planning or not dyna.queue
        assert_same(run, q, steps)
        assert {(cell, column): priority for cell, column, priority in run.queue(99)} == pytest.approx(dyna.queue)
        longest = max(longest, len(dyna.queue))
    assert longest > 2


def test_the_queue_keeps_each_items_highest_priority_and_gives_them_in_order():
    queue, plain, rng = empty_queue(40), {}, np.random.default_rng(0)
    for turn in range(3000):
        if plain and rng.random() < (0.1 if turn % 600 < 300 else 0.8):
            first = max(plain, key=plain.get)
            assert queue.take_first() == first
            del plain[first]
        else:
            queue.insert(item := int(rng.integers(40)), priority := rng.random())
            plain[item] = max(priority, plain.get(item, 0))
        assert queue.front(3) == sorted(plain.items(), key=lambda each: -each[1])[:3]
        assert queue.is_sound() and queue.is_empty() == (not plain)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("rule", ["actor-critic", "reinforce"])
def test_policy_gradient(case, rule):
    run, v = start(case, rule=rule, actor_alpha=0.002, alpha=0.05)
    h = obvious.Values(v.model, run, start=0.0)
    for steps, _ in episodes(run):
        if rule == "reinforce":
            rest = v(steps[-1].next_state)
        for t in reversed(range(len(steps))) if rule == "reinforce" else range(len(steps)):
            step = steps[t]
            ahead = (steps[t:], GAMMA, rest) if rule == "reinforce" else ([step], GAMMA, v(step.next_state))
            error = v.move(step.state, 0, obvious.discounted(*ahead))
            obvious.climb_log_chance(h, actions_of(run, step.state), step.state, step.action, 0.002 * error)
        assert_same(run, v, steps)
        for state in {step.state for step in steps}:
            actions, expected = actions_of(run, state), np.zeros(run.actions)
            expected[actions] = obvious.softmax([h(state, action) for action in actions])
            assert run.values([state], "π")[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("case", FINITE)
def test_off_policy_td(case):
    run, v = start(case, rule="prediction", policy="off-policy")
    best = Run(run.world, {"rule": "prediction", "policy": "optimal", "gamma": GAMMA}).given_preferences
    for steps, _ in episodes(run):
        for step in steps:
            target_chance = best[step.state, step.action] / best[step.state].sum()
            v.alpha = 0.2 * target_chance * len(actions_of(run, step.state))
            v.move(step.state, 0, obvious.discounted([step], GAMMA, v(step.next_state)))
        assert_same(run, v, steps)


@pytest.mark.parametrize("case", FINITE)
@pytest.mark.parametrize("explore", ["softmax", "epsilon-greedy"])
def test_expected_sarsa_averages_over_the_actions_that_a_state_has(case, explore):
    run, q = start(case, rule="expected-sarsa", explore=explore, temperature=2)
    for steps, _ in episodes(run):
        for step in steps:
            target = obvious.discounted([step], GAMMA, mean_under_policy(run, q, step.next_state))
            q.move(step.state, step.action, target)
        assert_same(run, q, steps)


@pytest.mark.parametrize("case", FINITE)
@pytest.mark.parametrize("rule", ["q-learning", "actor-critic"])
def test_softmax_takes_each_action_as_often_as_it_should(case, rule):
    run, _ = start(case, rule=rule, explore="softmax", temperature=2, alpha=0, actor_alpha=0, step_limit=1)
    state, actions, expected = run.state, actions_of(run, run.state), np.zeros(run.actions)
    preferences = run.memory()["policy.q" if rule == "actor-critic" else "model.q"]
    preferences[state] = np.arange(run.actions)
    expected[actions] = obvious.softmax(actions, 1 if rule == "actor-critic" else 2)
    taken = np.bincount([run.step().action for _ in range(1000)], minlength=run.actions)
    assert taken / 1000 == pytest.approx(expected, abs=0.045)
    assert not taken[expected == 0].any()
