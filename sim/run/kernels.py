"""A run's machine code: its loop, and the reading of its values. Each is plain Python until its code is loaded."""

from typing import Any

import numpy as np

from agents.jit.decorators import inline
from agents.values.model import SPARE, Array
from agents.values.states import StateSpace
from sim.first_use import UNLIMITED, Costs, Routine
from sim.run.loop import Budget, interact

LOOP_COSTS = Costs(compiling=1.2, plain_item=20e-6)
READING_COSTS = Costs(compiling=0.4, plain_item=3e-6)


@inline
def read_values(reader: Any, space: StateSpace, states: Array, values: Array) -> None:
    """Fills a row of `values` for each packed state. Changes nothing that is learned."""
    for row in range(len(states)):
        outputs = reader.at(reader.see(space.unpack(states[row]), SPARE))
        for column in range(len(outputs)):
            values[row, column] = outputs[column]


class Kernels:
    """Code and arguments stay together, since the code checks no types. Another algorithm needs new `Kernels`."""

    def __init__(
        self, loop_arguments: tuple[Any, ...], readers: dict[str, Any], space: StateSpace, effort: float = 1.0
    ) -> None:
        """A step is sure to take `effort` times as long as the simplest does."""
        rows, costs = np.zeros((0, 0)), LOOP_COSTS._replace(plain_item=effort * LOOP_COSTS.plain_item)
        self.loop_arguments, self._readers, self._space = loop_arguments, readers, space
        self.loop = Routine(costs, interact, *loop_arguments, Budget(0, 0, 0))
        self._reading = {
            name: Routine(READING_COSTS, read_values, each, space, rows, rows) for name, each in readers.items()
        }

    @property
    def ready(self) -> bool:
        return self.loop.ready and all(each.ready for each in self._reading.values())

    def prepare(self) -> None:
        """Compiles the kernels, or loads them from the cache. This is safe in another thread."""
        for each in (*self._reading.values(), self.loop):
            each.prepare()

    def interact(self, budget: Budget) -> None:
        self.loop(*self.loop_arguments, budget)

    def read(self, name: str, states: Array, values: Array, may_wait: bool) -> None:
        reading = self._reading[name]
        while len(states):
            rows = min(len(states), reading.next_slice(len(states)) if may_wait else UNLIMITED)
            reading(self._readers[name], self._space, states[:rows], values[:rows])
            reading.work.items += rows
            states, values = states[rows:], values[rows:]
