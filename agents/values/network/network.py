"""The neural model: deep Q-learning, with a small network in place of the table (Mnih et al., 2015)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import row_of
from agents.jit.matrices import copy_row
from agents.values.model import SLOTS, Array, Blueprint, Observation, Values, check_limit, value_of
from agents.values.network.adam import Adam, fresh_adam
from agents.values.network.layers import (
    Perceptron,
    Scratch,
    backward,
    count_weights,
    empty_scratch,
    forward,
    zero_perceptron,
)
from agents.values.network.target_cache import TargetCache, empty_target_cache

MAX_WEIGHTS = 100_000
BATCH = 64  # The most steps that pass through together. More would outgrow the processor's nearest caches.
# A state's code is its row. After the usual slots come a batch's states, and then the states that followed them.
STATES, NEXT_STATES, ROWS = SLOTS, SLOTS + BATCH, SLOTS + 2 * BATCH


@compiled
class Network(NamedTuple):
    middle: Array
    scale: Array  # Takes each variable's range to between −1 and 1.
    online: Perceptron  # Acts and learns.
    target: Perceptron  # An older copy, so that the targets hold still while the online network chases them.
    gradient: Perceptron  # The gradient of δ²/2, summed over the updates since the last step.
    adam: Adam
    inputs: Array  # [row, variable], scaled.
    scratch: Scratch
    target_cache: TargetCache
    batch_targets: Array  # [step, action]: the target network's values of a batch's next states.
    unknown: Array  # Scratch: the steps of a batch for which the cache has none,
    unknown_inputs: Array  # and their inputs.
    columns: tuple[int, ...]

    def encode(self, observation: Observation, slot: int) -> int:
        for i in range(len(observation)):
            self.inputs[slot, i] = (observation[i] - self.middle[i]) * self.scale[i]
        return slot

    def values(self, code: int) -> Values:
        if not STATES <= code < NEXT_STATES:  # The values of a batch's states have been worked out already.
            forward(self.online, self.scratch, self.inputs[code : code + 1], code)
        return row_of(self.scratch.outputs, code, self.columns)

    def target_values(self, code: int) -> Values:
        if code >= NEXT_STATES:
            return row_of(self.batch_targets, code - NEXT_STATES, self.columns)
        forward(self.target, self.scratch, self.inputs[code : code + 1], code)
        return row_of(self.scratch.outputs, code, self.columns)

    def value_for(self, code: int, action: int) -> float:
        return value_of(self.values(code), action)

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        """Gathers the gradient of δ²/2 with the target held constant, which is −δ ∂Q(s, a)/∂w."""
        if alpha > 0:
            for output in range(len(self.columns)):  # Only the chosen action's output has a target.
                self.scratch.output_blame[code, output] = -td_error if output == action else 0.0
            self.gradient.output.biases[action] += np.float32(-td_error)
            if code < STATES:
                backward(self.online, self.scratch, self.inputs[code : code + 1], code, self.gradient)

    def begin_batch(self, places: Array) -> None:
        """Values all the steps of a batch, once their states are encoded. `places` are theirs in the replay memory."""
        scratch, cache, count = self.scratch, self.target_cache, 0
        cache.check_weights(self.target.flat)
        for step in range(len(places)):
            known = cache.fetch_outputs(places[step], self.inputs[NEXT_STATES + step], self.batch_targets[step])
            self.unknown[count] = step
            for variable in range(len(cache.variables)):
                self.unknown_inputs[count, variable] = self.inputs[NEXT_STATES + step, variable]
            count += not known  # An `if` would be slower, since a processor cannot guess which way it goes.
            for action in range(len(self.columns)):
                scratch.output_blame[STATES + step, action] = 0.0
        forward(self.target, scratch, self.unknown_inputs[:count], STATES)
        for i in range(count):
            step = self.unknown[i]
            for action in range(len(self.columns)):
                self.batch_targets[step, action] = scratch.outputs[STATES + i, action]
            cache.store_outputs(places[step], self.unknown_inputs[i], self.batch_targets[step])
        forward(self.online, scratch, self.inputs[STATES : STATES + len(places)], STATES)

    def end_batch(self, steps: int) -> None:
        """Gathers the gradient of all that `learn` was told about the batch."""
        backward(self.online, self.scratch, self.inputs[STATES : STATES + steps], STATES, self.gradient)

    def finish_step(self, alpha: float, target_period: int) -> None:
        if alpha > 0:
            self.adam.descend(self.online.flat, self.gradient.flat, alpha)
        else:
            for i in range(len(self.gradient.flat)):
                self.gradient.flat[i] = 0.0
        # Having no target network is the same as having one that is never behind.
        if target_period == 0 or self.adam.taken[0] % target_period == 0:
            copy_row(self.target.flat, self.online.flat)

    def copied(self) -> "Network":
        twin = _zero_network(self.sizes, self.middle, self.scale)._replace(inputs=self.inputs)
        for array, original in zip(twin.memory().values(), self.memory().values(), strict=True):
            array[:] = original
        return twin

    @property
    def sizes(self) -> list[int]:
        """The size of each layer, from the input to the outputs."""
        return [*(len(weights) for weights in self.layer_weights()), len(self.columns)]

    def parameters(self) -> Array:
        return self.online.flat

    def memory(self) -> dict[str, Array]:
        weights = {"weights": self.online.flat, "target": self.target.flat, "gradient": self.gradient.flat}
        return weights | self.adam.memory()

    def layer_weights(self) -> list[Array]:
        """Each layer's weights as inputs × outputs, from the first layer to the last."""
        return [*(layer.weights for layer in self.online.hidden), self.online.output.weights.T]

    def activations(self, observation: Observation) -> list[Array]:
        """The scaled input, each hidden layer and the outputs, for drawing. Touches nothing that the loop uses."""
        layers = [(np.asarray(observation, float) - self.middle) * self.scale]
        for weights, biases in self.online.hidden:
            layers.append(np.maximum(layers[-1] @ weights + biases, 0.0))
        return [*layers, self.online.output.weights @ layers[-1] + self.online.output.biases]


def _zero_network(sizes: Sequence[int], middle: Array, scale: Array) -> Network:
    variables, weights, actions = sizes[0], count_weights(sizes), sizes[-1]
    return Network(
        middle=middle,
        scale=scale,
        online=zero_perceptron(sizes),
        target=zero_perceptron(sizes),
        gradient=zero_perceptron(sizes),
        adam=fresh_adam(weights),
        inputs=np.zeros((ROWS, variables), np.float32),
        scratch=empty_scratch(sizes, ROWS),
        target_cache=empty_target_cache(weights, variables, actions),
        batch_targets=np.zeros((BATCH, actions)),
        unknown=np.zeros(BATCH, np.int64),
        unknown_inputs=np.zeros((BATCH, variables), np.float32),
        columns=tuple(range(actions)),
    )


def build(plan: Blueprint) -> Network:
    sizes = (len(plan.low), *plan.hidden, plan.outputs)
    check_limit("those hidden layers make", count_weights(sizes), "weights", MAX_WEIGHTS)
    network = _zero_network(sizes, (plan.low + plan.high) / 2, 2 / (plan.high - plan.low))
    online = network.online
    # Random hidden units differ from each other. Output weights of zero start every value at `initial_q`.
    for weights, biases in online.hidden:
        weights[:] = plan.rng.normal(0, math.sqrt(2 / len(weights)), weights.shape)
        biases[:] = plan.rng.uniform(-0.5, 0.5, biases.shape)
    online.output.biases[:] = plan.initial_q
    network.target.flat[:] = online.flat
    return network
