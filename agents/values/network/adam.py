"""Adam: gradient descent that smooths each weight's gradient and scales it by its own recent size.

From Kingma and Ba (2015), in the form at the end of their section 2.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.vectors import aligned_zeros
from agents.values.model import Array

MEAN_DECAY = np.float32(0.9)
SQUARE_DECAY = np.float32(0.999)
# The paper's ε, far above its usual 1e-8, so that small gradients give small steps. Otherwise an agent with nothing
# left to learn would go on moving every weight by α, and forget what it knew.
SOFTENING = np.float32(10)
# A silent unit's averages fade for ever. Stopping at zero spares the processor the very slow numbers just above it.
NEGLIGIBLE = np.float32(1e-20)
ZERO, ONE = np.float32(0), np.float32(1)  # A plain number would turn the arithmetic into 64 bits.


@compiled
class Adam(NamedTuple):
    mean: Array  # A running average of each weight's gradient,
    square: Array  # and of its square.
    taken: Array  # It holds one number, which counts the steps so far.

    def descend(self, weights: Array, gradient: Array, alpha: float) -> None:
        """w ← w − α mean / (√square + ε). The gradient is used up, and left at zero."""
        self.taken[0] += 1
        # Both averages start at zero, so at first they fall short by 1 − decayⁿ.
        mean_share = -math.expm1(self.taken[0] * math.log(np.float64(MEAN_DECAY)))
        square_share = -math.expm1(self.taken[0] * math.log(np.float64(SQUARE_DECAY)))
        step = np.float32(alpha * math.sqrt(square_share) / mean_share)
        for i in range(len(weights)):
            mean = MEAN_DECAY * self.mean[i] + (ONE - MEAN_DECAY) * gradient[i]
            square = SQUARE_DECAY * self.square[i] + (ONE - SQUARE_DECAY) * gradient[i] * gradient[i]
            weights[i] -= step * mean / (math.sqrt(square) + SOFTENING)
            self.mean[i] = mean if abs(mean) > NEGLIGIBLE else ZERO
            self.square[i] = square if square > NEGLIGIBLE else ZERO
            gradient[i] = ZERO

    def memory(self) -> dict[str, Array]:
        return {f"adam_{name}": array for name, array in self._asdict().items()}


def fresh_adam(size: int) -> Adam:
    return Adam(aligned_zeros(size, dtype=np.float32), aligned_zeros(size, dtype=np.float32), np.zeros(1, np.int64))
