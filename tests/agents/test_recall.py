"""Recalling one state never changes another that an algorithm is holding."""

import pytest
from uncompiled import uncompiled

from agents.algorithm import Rates, td_target
from agents.values.model import REMEMBERED, REMEMBERED_NEXT
from sim import api

LEFT, RIGHT = (0.0, 0.0, 0.0, 0.0), (1.0, -0.5, 0.1, -0.3)


@pytest.fixture(params=[{"agent": "linear"}, {"features": "tiles", "agent": "linear"}, {"agent": "neural"}], ids=str)
def learner(request):
    with uncompiled():
        yield api.make("cartpole", replay=False, **request.param).train(steps=60)


def test_two_recalled_states_are_each_read_as_themselves(learner):
    q, (left, right) = learner.run.agent.main, map(tuple, learner.values([LEFT, RIGHT]))
    first, second = q.recall(LEFT), q.recall(RIGHT)
    assert left != right
    assert (q.at(first), q.at(second), q.at(first)) == (left, right, left)


def test_an_update_of_the_first_of_two_recalled_states_starts_from_its_own_value(learner):
    q, before = learner.run.agent.main, learner.values([LEFT])[0, 1]
    first, _ = q.recall(LEFT), q.recall(RIGHT)
    td_error = q.move_towards(first, 1, td_target(7.0, 1.0, 0.0, True), Rates(0.1, 1.0, 0.0))
    assert td_error == pytest.approx(7 - before, abs=1e-12)


@pytest.mark.parametrize("slot", [0, 1, REMEMBERED, REMEMBERED_NEXT])
def test_a_recall_leaves_the_states_of_a_live_or_replayed_step_alone(learner, slot):
    q, left = learner.run.agent.main, tuple(learner.values([LEFT])[0])
    held = q.see(LEFT, slot)
    q.at(q.recall(RIGHT))
    assert q.at(held) == left
