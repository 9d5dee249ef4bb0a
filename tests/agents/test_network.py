"""The neural model, against finite differences and against a slow NumPy version of deep Q-learning."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from uncompiled import uncompiled
from user import bytes_of

from agents.memory.replay import BatchReplay
from agents.values.model import REMEMBERED, REMEMBERED_NEXT, Blueprint
from agents.values.network import adam as adam_constants
from agents.values.network import network
from sim.errors import InputError
from sim.run.run import Run
from sim.worlds.control.cartpole import CartPole

LAYERS = st.lists(st.integers(1, 5), min_size=1, max_size=3).map(tuple)


def fresh(hidden=(5,), inputs=3, outputs=2, seed=0, initial_q=0.0):
    unused = {"states": None, "bins": (), "features": "", "order": 1, "tilings": 1, "tiles": 1}
    low, high, rng = np.full(inputs, -1.0), np.full(inputs, 3.0), np.random.default_rng(seed)
    return network.build(Blueprint(low, high, outputs, initial_q=initial_q, hidden=hidden, rng=rng, **unused))


def scrambled(**shape):
    model = fresh(**shape)
    model.parameters()[:] = np.random.default_rng(shape.get("seed", 0)).normal(size=len(model.parameters()))
    return model


def teach(model, observation, action, td_error, alpha=0.1):
    code = model.encode(observation, 0)
    model.values(code)
    model.learn(code, action, alpha, td_error)


def neural(**choices):
    return Run(CartPole(), {"agent": "neural", **choices})


def same_memory(one, other):
    return all(bytes_of(one[name]) == bytes_of(array) for name, array in other.items())


@settings(derandomize=True, deadline=None, max_examples=25)
@given(hidden=LAYERS, inputs=st.integers(1, 4), outputs=st.integers(1, 4), seed=st.integers(0, 999))
def test_gradients_match_finite_differences(hidden, inputs, outputs, seed):
    model = scrambled(hidden=hidden, inputs=inputs, outputs=outputs, seed=seed)
    observation, action, target = np.random.default_rng(seed + 1).normal(size=inputs), seed % outputs, 0.7

    weights, nudge, slopes = model.parameters().astype(float), 1e-6, []

    def td_error():
        """In 64 bits, since 32 are too few to show so small a nudge."""
        x, rest = (observation - 1) / 2, weights
        for width in hidden:
            matrix, biases, rest = np.split(rest, [len(x) * width, (len(x) + 1) * width])
            x = np.maximum(x @ matrix.reshape(-1, width) + biases, 0)
        return target - rest[:-outputs].reshape(outputs, -1)[action] @ x - rest[-outputs:][action]

    teach(model, observation, action, td_error())
    for i, weight in enumerate(weights.tolist()):
        weights[i] = weight + nudge
        above = td_error() ** 2 / 2
        weights[i] = weight - nudge
        slopes.append((above - td_error() ** 2 / 2) / (2 * nudge))
        weights[i] = weight
    assert np.any(slopes)
    assert model.gradient.flat == pytest.approx(slopes, rel=1e-4, abs=1e-4)


def test_only_the_chosen_output_carries_error():
    model, other = scrambled(outputs=3), scrambled(outputs=3)
    other.online.output.weights[[0, 2]] += 5
    for each in model, other:
        teach(each, (0.3, 2.0, -1.0), 1, td_error=2.0)
    assert model.gradient.output.biases.tolist() == [0, -2, 0]
    assert model.gradient.output.weights.any(axis=1).tolist() == [False, True, False]
    assert model.gradient.hidden[0].weights.any()
    assert np.array_equal(model.gradient.flat, other.gradient.flat)


def test_every_value_starts_at_initial_q():
    model = fresh(hidden=(4, 3), initial_q=7.5)
    code = model.encode((2.0, -1.0, 0.5), 0)
    assert model.values(code) == model.target_values(code) == (7.5, 7.5)


def test_what_is_drawn_is_what_is_computed():
    model, observation = scrambled(hidden=(5, 4)), (3.0, -1.0, 2.0)
    layers = model.activations(observation)
    assert [weights.shape for weights in model.layer_weights()] == [(3, 5), (5, 4), (4, 2)]
    assert [len(layer) for layer in layers] == [3, 5, 4, 2]
    assert layers[0].tolist() == [1, -1, 0.5]
    assert layers[-1] == pytest.approx(model.values(model.encode(observation, 0)))


def test_a_silent_weight_s_averages_reach_zero_without_turning_denormal():
    adam, weight = adam_constants.fresh_adam(1), np.zeros(1, np.float32)
    adam.mean[0], adam.square[0] = 1.0, 2 * adam_constants.NEGLIGIBLE
    for _ in range(2500):
        adam.descend(weight, np.zeros(1, np.float32), 0.01)
    assert (adam.mean[0], adam.square[0]) == (0, 0)


def test_a_huge_network_is_refused():
    with pytest.raises(InputError, match="weights; the limit is"):
        neural(hidden="512x512")


class SlowLearner:
    """Deep Q-learning with one hidden layer, in matrices, as a textbook would write it."""

    def __init__(self, model):
        first, last = model.layer_weights()
        self.middle, self.scale = model.middle, model.scale
        self.weights = [
            w.astype(float) for w in (first, model.online.hidden[0].biases, last, model.online.output.biases)
        ]
        self.target = copy.deepcopy(self.weights)
        self.gradients, self.means, self.squares = ([0 * part for part in self.weights] for _ in range(3))
        self.steps = 0

    def passes(self, weights, state):
        x = (np.array(state) - self.middle) * self.scale
        h = np.maximum(x @ weights[0] + weights[1], 0)
        return x, h, h @ weights[2] + weights[3]

    def gather(self, step):
        x, h, q = self.passes(self.weights, step.state)
        ahead = 0 if step.terminated else self.passes(self.target, step.next_state)[2].max()
        td_error = step.reward + step.gamma * ahead - q[step.action]
        top = -td_error * np.eye(len(q))[step.action]
        middle = (self.weights[2] @ top) * (h > 0)
        for total, part in zip(self.gradients, [np.outer(x, middle), middle, np.outer(h, top), top], strict=True):
            total += part
        return td_error

    def descend(self, alpha, period):
        self.steps += 1
        rate = alpha * np.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        for weights, gradient, mean, square in zip(self.weights, self.gradients, self.means, self.squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weights -= rate * mean / (np.sqrt(square) + adam_constants.SOFTENING)
            gradient[:] = 0
        if not period or self.steps % period == 0:
            self.target = copy.deepcopy(self.weights)


@pytest.mark.parametrize("target_network", [True, False])
@pytest.mark.parametrize("replay", [True, False])
def test_the_compiled_update_matches_a_slow_one(replay, target_network):
    """A replay memory of one step leaves no doubt about which step is replayed."""
    run = neural(replay=replay, batch=3, replay_size=1, target_network=target_network, target_period=7, initial_q=3)
    slow = SlowLearner(run.model)
    for _ in range(150):
        step = run.step()
        assert step.td_error == pytest.approx(slow.gather(step), abs=1e-4)
        slow.descend(step.alpha, 7 if target_network else 0)
        for _ in range(2 if replay else 0):
            slow.gather(step)
    assert run.episodes > 1
    for weights, expected in zip(run.model.layer_weights(), slow.weights[::2], strict=True):
        assert weights == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "choices",
    [
        {"hidden": "5x20x3", "batch": network.BATCH + 3},
        {"hidden": "6", "rule": "double-q", "batch": 4},
        {"hidden": "6", "rule": "sarsa", "batch": 4, "target_network": False},
    ],
)
@uncompiled()
def test_a_batch_gives_the_same_bits_as_its_steps_one_at_a_time(choices, monkeypatch):
    """The memory is overwritten and the target network changes, and the cache must notice both."""

    def one_at_a_time(self, rates, rng):
        for place in [self.past.random_place(rng) for _ in range(self.updates)]:
            state = self.again.see(self.space.unpack(self.past.states[place]), REMEMBERED)
            next_state = self.again.see(self.space.unpack(self.past.next_states[place]), REMEMBERED_NEXT)
            self.again.update(self.past.stored_step(place, state, next_state), rates, rng)

    choices = choices | {"replay_size": 2, "target_period": 4, "initial_q": 3}
    together, apart = neural(**choices), neural(**choices)
    steps = 5 if choices["batch"] > network.BATCH else 12
    together.advance(steps)
    monkeypatch.setattr(BatchReplay, "plan", one_at_a_time)
    apart.advance(steps)
    assert same_memory(together.memory(), apart.memory())
    assert together.last.backups_made == choices["batch"]


def test_alpha_zero_changes_nothing():
    run = neural(alpha=0)
    before = copy.deepcopy(run.model.memory())
    run.advance(300)
    assert same_memory(before, run.model.memory())

    run = neural()
    run.advance(300)
    run.retune({"agent": "neural", "alpha": 0})
    weights = run.model.parameters().copy()
    run.advance(300)
    assert np.array_equal(weights, run.model.parameters())


@uncompiled()
def test_replay_and_the_target_network_switch_live():
    run = neural(target_period=1000)
    model = run.model
    for replay, target_network in (True, True), (True, False), (False, True), (False, False), (True, True):
        run.retune({**run.choices, "replay": replay, "target_network": target_network})
        target = model.target.flat.copy()
        run.advance(50)
        assert model.gradient.flat.any() == replay  # Only replayed steps wait for the next one.
        assert np.array_equal(model.target.flat, target) == target_network
        assert np.array_equal(model.target.flat, model.online.flat) != target_network


@settings(derandomize=True, deadline=None, max_examples=15)
@given(cuts=st.lists(st.integers(1, 120), min_size=2, max_size=6), seed=st.integers(0, 99))
def test_cutting_reading_and_restoring_leave_the_numbers_alone(cuts, seed):
    straight, cut = neural(seed=seed), neural(seed=seed)
    straight.advance(sum(cuts))
    for steps in cuts:
        snapshot = cut.snapshot()
        cut.advance(101)
        cut.restore(snapshot)
        cut.advance(steps)
        cut.values(np.full((3, 4), 0.1))
        cut.greedy().advance(5)
    assert same_memory(straight.memory(), cut.memory())


def test_the_first_step_without_a_target_network_already_bootstraps_from_the_live_one():
    run = neural()
    run.advance(150)
    run.retune({**run.choices, "target_network": False})
    before = run.copy()
    last = run.step()
    assert last.next_value == before.values([last.next_state]).max()
