"""A′: the action that SARSA has learned from, and so must take."""

from typing import NamedTuple

import numpy as np

from agents.exploration import UNDECIDED
from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely
from agents.values.model import Array


@compiled
class NextAction(NamedTuple):
    chosen: Array  # It holds one number, which is the action or UNDECIDED.

    def commit(self, action: int) -> None:
        self.chosen[0] = action

    def cancel(self) -> None:
        self.chosen[0] = UNDECIDED

    def is_chosen(self) -> bool:
        return not rarely(self.chosen[0] == UNDECIDED)

    def take(self) -> int:
        return self.chosen[0]

    def memory(self) -> dict[str, Array]:
        return self._asdict()


def undecided() -> NextAction:
    return NextAction(np.full(1, UNDECIDED, np.int64))
