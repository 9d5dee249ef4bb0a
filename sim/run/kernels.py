"""A run's machine code: its loop, and the reading of its values."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from agents.jit.kernels import kernel, uncompiled_file, when_loaded
from agents.jit.plain import as_python
from agents.values.model import SPARE, Array
from agents.values.states import StateSpace
from sim.run.loop import Budget, interact

LOOP = "loop"
FEW_STATES = 3000  # Plain Python reads this many sooner than the compiler starts.


def read_values(reader: Any, space: StateSpace, states: Array, values: Array) -> None:
    """Fills a row of `values` for each packed state. Changes nothing that is learned."""
    for row in range(len(states)):
        outputs = reader.at(reader.see(space.unpack(states[row]), SPARE))
        for column in range(len(outputs)):
            values[row, column] = outputs[column]


class Kernels:
    """Code and arguments stay together, since the code checks no types. Another algorithm needs new `Kernels`.

    With `wait` false, the functions run as plain Python until their machine code is there. The numbers are the same.
    """

    def __init__(self, loop_arguments: tuple[Any, ...], readers: dict[str, Any], space: StateSpace) -> None:
        rows = np.zeros((0, 0))
        self.loop_arguments, self._readers, self._space = loop_arguments, readers, space
        self._calls = {name: (read_values, reader, space, rows, rows) for name, reader in readers.items()}
        self._calls[LOOP] = interact, *loop_arguments, Budget(0, 0, 0)  # type: ignore[assignment]
        self._code: dict[str, Callable[..., None]] = {}
        self._plain: dict[str, Callable[..., None]] = {}
        self._loaded: dict[str, threading.Event] = {}
        self._states_read = 0

    @property
    def ready(self) -> bool:
        """Whether their machine code is there."""
        return all(map(self._has_code, self._calls))

    @property
    def uncompiled_file(self) -> Path | None:
        """Names the loop, if it has never been compiled on this machine."""
        return None if self._has_code(LOOP) else uncompiled_file(*self._calls[LOOP])

    def prepare(self) -> None:
        """Compiles the kernels, or loads them from the cache. This is safe in another thread."""
        for name in self._calls:
            self._code_for(name)

    def _has_code(self, name: str) -> bool:
        if name not in self._code and name not in self._loaded:
            self._loaded[name] = when_loaded(*self._calls[name])
        return name in self._code or (self._loaded[name].is_set() and bool(self._code_for(name)))

    def _code_for(self, name: str, wait: bool = True) -> Callable[..., None]:
        if not (wait or self._has_code(name)):
            if name not in self._plain:
                self._plain[name] = as_python(*self._calls[name])
            return self._plain[name]
        if name not in self._code:
            self._code[name] = kernel(*self._calls[name])
        return self._code[name]

    def interact(self, budget: Budget, wait: bool) -> None:
        self._code_for(LOOP, wait)(*self.loop_arguments, budget)

    def read(self, name: str, states: Array, values: Array, wait: bool) -> None:
        self._states_read += len(states)
        wait = wait and (LOOP in self._code or self._states_read > FEW_STATES)
        self._code_for(name, wait)(self._readers[name], self._space, states, values)
