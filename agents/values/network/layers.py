"""A multilayer perceptron's weights, and its forward and backward passes.

The hidden layers learn features of the state. The output layer is the linear model over those features.
A pass takes a batch of states at once, one to a row, so each layer is a product of matrices of 32-bit floats.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import inline
from agents.jit.matrices import gated_product, inner_products, product, rectified_product, transpose, whole_vectors
from agents.jit.vectors import aligned_zeros
from agents.values.model import Array


class Layer(NamedTuple):
    weights: Array
    biases: Array


class Perceptron(NamedTuple):
    """One number for each weight. The layers are views of `flat`, each laid out with its long side in rows."""

    flat: Array
    hidden: tuple[Layer, ...]  # weights[input, unit]
    output: Layer  # weights[action, input]


class Scratch(NamedTuple):
    """What the passes work in. Each row belongs to one state."""

    units: Array  # [layer, row, unit]: each hidden layer.
    outputs: Array  # [row, action]
    blame: Array  # The loss's slope at each of `units`,
    output_blame: Array  # and at each output.
    transposed: Array  # One layer's weights.
    ones: Array


@inline
def forward(net: Perceptron, scratch: Scratch, inputs: Array, first: int) -> None:
    """Fills in the hidden layers and the outputs for these inputs, from that row on."""
    below, end = inputs, first + len(inputs)
    for depth in range(len(net.hidden)):  # H = max(0, X W + b)
        above = scratch.units[depth, first:end]
        rectified_product(above, below, net.hidden[depth].weights, net.hidden[depth].biases)
        below = above
    inner_products(scratch.outputs[first:end], below, net.output.weights, net.output.biases)


@inline
def backward(net: Perceptron, scratch: Scratch, inputs: Array, first: int, gradient: Perceptron) -> None:
    """The chain rule, from `output_blame` down: adds these rows' share to each weight's gradient.

    A weight's gradient is its input times the blame of the unit that it feeds. A unit is to blame for those it feeds,
    in proportion to its weights, unless it was silent. The units are as `forward` left them. The caller adds
    the gradient of the outputs' biases.
    """
    top, end = len(net.hidden) - 1, first + len(inputs)
    blame, units = scratch.output_blame[first:end], scratch.units[top, first:end]
    product(gradient.output.weights, blame.T, units, gradient.output.weights)
    gated_product(scratch.blame[top, first:end], blame, net.output.weights, units)

    for depth in range(top, -1, -1):
        blame = scratch.blame[depth, first:end]
        weights, biases = gradient.hidden[depth].weights, gradient.hidden[depth].biases
        units = scratch.units[depth - 1, first:end] if depth > 0 else inputs
        product(weights, units.T, blame, weights)
        product(biases, scratch.ones, blame, biases)
        if depth > 0:
            transpose(scratch.transposed, net.hidden[depth].weights)
            transposed = scratch.transposed[: len(biases), : len(weights)]
            gated_product(scratch.blame[depth - 1, first:end], blame, transposed, units)


def empty_scratch(sizes: Sequence[int], rows: int) -> Scratch:
    _, *layers, actions = sizes
    width = whole_vectors(max(layers))
    units, blame = (aligned_zeros(len(layers), rows, width, dtype=np.float32) for _ in range(2))
    return Scratch(
        units=units,
        outputs=np.zeros((rows, actions)),
        blame=blame,
        output_blame=np.zeros((rows, actions), np.float32),
        transposed=aligned_zeros(width, width, dtype=np.float32),
        ones=np.ones(rows, np.float32),
    )


def count_weights(sizes: Sequence[int]) -> int:
    """Biases included, for layers of these sizes from the input to the output."""
    return sum((inputs + 1) * width for inputs, width in itertools.pairwise(sizes))


def zero_perceptron(sizes: Sequence[int]) -> Perceptron:
    rest = flat = aligned_zeros(count_weights(sizes), dtype=np.float32)

    def take(*shape: int) -> Array:
        nonlocal rest
        taken, rest = np.split(rest, [math.prod(shape)])
        return taken.reshape(shape)

    hidden = tuple(Layer(take(inputs, width), take(width)) for inputs, width in itertools.pairwise(sizes[:-1]))
    return Perceptron(flat, hidden, Layer(take(sizes[-1], sizes[-2]), take(sizes[-1])))
