"""ε-greedy choice and its random numbers, as Python and compiled."""

import functools
from collections import Counter

import numpy as np
import pytest
from uncompiled import uncompiled

from agents.exploration import EpsilonGreedy
from agents.jit.kernels import kernel
from agents.jit.rng import inline_random
from agents.rates import Rates
from sim.run.run import Run
from sim.worlds.catalog import open_world

NEXT = (1.0, 4.0, -2.0, 3.0)


def choose(policy, values, rates, rng):
    return policy.pick(values, rates, rng)


def generator(seed=0):
    return np.random.Generator(np.random.SFC64(seed))


@pytest.fixture(scope="module", params=["python", "compiled"])
def pick(request):
    rng = generator() if request.param == "python" else inline_random(generator())
    code = functools.cache(lambda *call: choose if request.param == "python" else kernel(choose, *call, rng))

    def pick(values, epsilon):
        call = EpsilonGreedy(), values, Rates(0.0, 0.0, float(epsilon))
        return int(code(*call)(*call, rng))

    return pick


@pytest.mark.parametrize(
    ("values", "epsilon", "chances"),
    [
        (NEXT, 0.0, [0, 1, 0, 0]),
        (NEXT, 0.4, [0.1, 0.7, 0.1, 0.1]),
        ((0.0, 0.0, 0.0, 0.0), 0.0, [0.25] * 4),
        ((5.0, 1.0, 5.0, 1.0), 0.0, [0.5, 0, 0.5, 0]),
        ((1.0, 5.0, 1.0, 5.0), 0.0, [0, 0.5, 0, 0.5]),
        ((1.0, 1.0, 1.0, 2.0), 0.0, [0, 0, 0, 1]),
    ],
)
def test_epsilon_greedy_explores_evenly_and_shares_ties(pick, values, epsilon, chances):
    counts = Counter(pick(values, epsilon) for _ in range(3000))
    assert set(counts) == set(np.flatnonzero(chances))
    assert [counts[action] / 3000 for action in range(4)] == pytest.approx(chances, abs=0.03)


def test_dice_continue_their_generators_own_stream():
    rng = generator(7)
    dice = inline_random(rng)
    roll = kernel(type(dice).random, dice)
    mixed = [roll(dice) if turn % 3 else rng.random() for turn in range(1000)]
    assert mixed == generator(7).random(1000).tolist()


def test_dice_refuse_another_kind_of_generator():
    with pytest.raises(TypeError, match="PCG64"):
        inline_random(np.random.default_rng(0))


@uncompiled()
@pytest.mark.parametrize("rule", ["actor-critic", "reinforce"])
def test_a_learned_policy_explores_when_it_takes_other_than_its_likeliest_move(rule):
    run, seen = Run(open_world("classic"), {"rule": rule, "step_limit": 10, "living_reward": -0.1}), set()
    for _ in range(150):
        chances = run.values([run.state], "π")[0]
        step = run.step()
        assert step.explored == (chances[step.action] < chances.max())
        seen.add(step.explored)
    assert seen == {False, True}
