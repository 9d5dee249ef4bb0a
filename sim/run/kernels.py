"""A run's machine code: its loop, and the reading of its values. Each is plain Python until its code is loaded."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from agents.jit.kernels import kernel, uncompiled_file, when_loaded
from agents.jit.plain import as_python
from agents.values.model import SPARE, Array
from agents.values.states import StateSpace
from sim.run.first_use import PlainWork, waiting_for_compiler
from sim.run.loop import Budget, interact

UNLIMITED = 1 << 62
# These are the seconds that each function takes to compile, and the least that a step or a state takes without that.
LOOP_COSTS, READING_COSTS = (2.0, 25e-6), (0.7, 3e-6)

_plain_work: dict[threading.Event, PlainWork] = {}


def read_values(reader: Any, space: StateSpace, states: Array, values: Array) -> None:
    """Fills a row of `values` for each packed state. Changes nothing that is learned."""
    for row in range(len(states)):
        outputs = reader.at(reader.see(space.unpack(states[row]), SPARE))
        for column in range(len(outputs)):
            values[row, column] = outputs[column]


class Callee:
    """One function for one run. The numbers are the same before and after its machine code is loaded."""

    def __init__(self, costs: tuple[float, float], function: Callable[..., None], *arguments: Any) -> None:
        self._costs, self._call = costs, (function, *arguments)
        self._code: Callable[..., None] | None = None

    @cached_property
    def _loaded(self) -> threading.Event:
        return when_loaded(*self._call)

    @cached_property
    def _plain(self) -> Callable[..., None]:
        return as_python(*self._call)

    @cached_property
    def _is_cached(self) -> bool:
        return uncompiled_file(*self._call) is None

    @cached_property
    def _work(self) -> PlainWork:
        return _plain_work.setdefault(self._loaded, PlainWork(*self._costs))

    @property
    def ready(self) -> bool:
        """Whether its machine code is there, perhaps because another run or thread has loaded it."""
        if self._code is None and self._loaded.is_set():
            self._code = kernel(*self._call)
        return self._code is not None

    def prepare(self) -> None:
        if not self.ready:
            with waiting_for_compiler(*self._call):
                self._code = kernel(*self._call)

    def next_slice(self, items_ahead: float) -> int:
        """How many steps or states to take before asking again. It waits for machine code once that is worthwhile."""
        if not self.ready and self._work.should_end(items_ahead, lambda: self._is_cached):
            self.prepare()
        return UNLIMITED if self.ready else self._work.next_slice

    def call(self, *arguments: Any) -> None:
        if self._code or self.ready:
            self._code(*arguments)  # type: ignore[misc]
            return
        began = time.thread_time()
        self._plain(*arguments)
        self._work.seconds += time.thread_time() - began

    def count(self, items: int) -> None:
        """Notes how many steps or states the last call dealt with."""
        self._work.items += items


class Kernels:
    """Code and arguments stay together, since the code checks no types. Another algorithm needs new `Kernels`."""

    def __init__(self, loop_arguments: tuple[Any, ...], readers: dict[str, Any], space: StateSpace) -> None:
        rows = np.zeros((0, 0))
        self.loop_arguments, self._readers, self._space = loop_arguments, readers, space
        self.loop = Callee(LOOP_COSTS, interact, *loop_arguments, Budget(0, 0, 0))
        self._reading = {
            name: Callee(READING_COSTS, read_values, each, space, rows, rows) for name, each in readers.items()
        }

    @property
    def ready(self) -> bool:
        return self.loop.ready and all(each.ready for each in self._reading.values())

    def prepare(self) -> None:
        """Compiles the kernels, or loads them from the cache. This is safe in another thread."""
        for each in (*self._reading.values(), self.loop):
            each.prepare()

    def interact(self, budget: Budget) -> None:
        self.loop.call(*self.loop_arguments, budget)

    def read(self, name: str, states: Array, values: Array, may_wait: bool) -> None:
        reading = self._reading[name]
        while len(states):
            rows = min(len(states), reading.next_slice(len(states)) if may_wait else UNLIMITED)
            reading.call(self._readers[name], self._space, states[:rows], values[:rows])
            reading.count(rows)
            states, values = states[rows:], values[rows:]
