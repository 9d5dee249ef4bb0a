"""The target network's values of remembered states, which stay the same until that network changes.

An entry is used only for the very inputs and weights that it was made from. So the cache changes no number, and
stepping back or loading a run need not know of it.
"""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.matrices import copy_row, same_bits
from agents.jit.vectors import aligned_zeros
from agents.values.model import Array

ENTRIES = 4096  # In a much larger replay memory, few steps are drawn twice before the target network changes.


@compiled
class TargetCache(NamedTuple):
    weights: Array  # The target network's weights when the entries were made.
    filled: Array  # Whether each entry is in use.
    inputs: Array
    outputs: Array
    variables: tuple[int, ...]
    columns: tuple[int, ...]

    def check_weights(self, weights: Array) -> None:
        """Forgets everything if the weights have changed."""
        if not same_bits(weights, self.weights):
            copy_row(self.weights, weights)
            for entry in range(ENTRIES):
                self.filled[entry] = False

    def fetch_outputs(self, place: int, inputs: Array, outputs: Array) -> bool:
        """Whether it knows the outputs for the step at that place in the replay memory. If so, it fills them in."""
        entry = place % ENTRIES
        for action in range(len(self.columns)):
            outputs[action] = self.outputs[entry, action]
        known = self.filled[entry]
        for variable in range(len(self.variables)):
            known &= inputs[variable] == self.inputs[entry, variable]
        return known

    def store_outputs(self, place: int, inputs: Array, outputs: Array) -> None:
        entry = place % ENTRIES
        self.filled[entry] = True
        for variable in range(len(self.variables)):
            self.inputs[entry, variable] = inputs[variable]
        for action in range(len(self.columns)):
            self.outputs[entry, action] = outputs[action]


def empty_target_cache(weights: int, variables: int, actions: int) -> TargetCache:
    return TargetCache(
        weights=aligned_zeros(weights, dtype=np.float32),
        filled=np.zeros(ENTRIES, bool),
        inputs=np.zeros((ENTRIES, variables), np.float32),
        outputs=np.zeros((ENTRIES, actions)),
        variables=tuple(range(variables)),
        columns=tuple(range(actions)),
    )
