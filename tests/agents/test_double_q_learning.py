"""Double Q-learning, against a slow, obvious version, and as settings change around it."""

import copy

import numpy as np
import pytest
from uncompiled import uncompiled
from user import same_memory

from sim import api
from sim.run.run import Run
from sim.run.timeline import Timeline
from sim.worlds.catalog import open_world

DOUBLE = {"rule": "double-q", "alpha": 0.3, "gamma": 0.9, "epsilon": 0.5, "step_limit": 20, "living_reward": -0.1}


def after(steps, choices=DOUBLE):
    run = Run(open_world("classic"), choices)
    run.advance(steps)
    return run


def test_each_update_and_its_equation_match_the_obvious_version():
    run, choices = after(0), np.random.default_rng(0)
    tables = run.memory()["model.q"], run.memory()["second.q"]
    q = choices.normal(size=(2, 12, 4))  # No ties, so no draws to break them.
    tables[0][:], tables[1][:] = q
    steps = []
    for action in choices.integers(4, size=600):
        coin = copy.deepcopy(run.rng).random(2)[1]  # The first draw is the slip.
        steps.append(step := run.step(action))
        learner, judge = q if coin < 0.5 else q[::-1]
        before, next_value = learner[step.state, action], judge[step.next_state, learner[step.next_state].argmax()]
        target = step.reward + (0 if step.terminated else 0.9 * next_value)
        learner[step.state, action] += 0.3 * (target - before)

        assert np.array(tables) == pytest.approx(q, abs=1e-12)
        assert step.backup.formula.value == ("Q₁" if coin < 0.5 else "Q₂")
        shown = step.q_before, step.next_value, step.target, step.q_after
        assert shown == pytest.approx((before, next_value, target, learner[step.state, action]), abs=1e-12)
    assert any(step.terminated for step in steps) and any(step.truncated for step in steps)
    assert run.q[run.table.live] == pytest.approx(q.mean(axis=0)[run.table.live])


def test_it_acts_on_both_estimates():
    run = after(0, DOUBLE | {"epsilon": 0})
    run.memory()["model.q"][run.state], run.memory()["second.q"][run.state] = (5, 4, 0, 0), (0, 4, 5, 0)
    assert run.step().action == 1


def test_it_steps_back_exactly():
    past = Timeline(after(0))
    past.advance(300)
    for steps in range(299, 290, -1):
        past.back()
        straight = after(steps)
        assert same_memory(past.run, straight)
        assert past.run.last == straight.last
    assert not np.array_equal(past.run.memory()["model.q"], past.run.memory()["second.q"])


@pytest.mark.parametrize(
    "model", [{"agent": "tabular"}, {"agent": "binned"}, {"agent": "linear"}, {"agent": "linear", "features": "tiles"}]
)
@uncompiled()
def test_switching_to_it_and_from_it_keeps_the_values(model):
    run = after(100, DOUBLE | model | {"rule": "q-learning"})
    for rule in "double-q", "sarsa", "double-q", "q-learning":
        learned = run.q
        run.retune({**run.choices, "rule": rule})
        assert run.q == pytest.approx(learned, abs=1e-12)
        run.advance(100)
        assert run.q != pytest.approx(learned)


def test_its_parameters_are_the_mean_of_its_two_tables():
    learner = api.make("classic", **DOUBLE).train(steps=300)
    first, second = (learner.run.memory()[name] for name in ("model.q", "second.q"))
    assert not np.array_equal(first, second)
    assert learner.parameters == pytest.approx(np.mean([first, second], axis=0).ravel())
