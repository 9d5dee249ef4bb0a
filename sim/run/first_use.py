"""Decides when a function has run for long enough as plain Python. A short job is over before it could be compiled."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from agents.jit.kernels import uncompiled_file
from sim.progress import waiting_for

LOADING_SECONDS = 0.3  # It takes about this long to start Numba, before any machine code can be loaded.
FIRST_SLICE, SLICE_SECONDS = 8, 0.02  # Plain Python takes so many items, and then stops this often to decide again.

_waited = 0.0


@dataclass
class PlainWork:
    """What a process has done as plain Python with one function. Many short jobs add up to a long one."""

    compiling_seconds: float  # About how long it takes to compile the function.
    least_seconds: float  # The time that an item, which is a step or a state, is sure to take.
    seconds: float = 0.0
    items: int = 0

    @property
    def seconds_each(self) -> float:
        """The first items are slow, and say little about the rest."""
        return self.seconds / max(self.items, 1) if self.seconds > SLICE_SECONDS else self.least_seconds

    def should_end(self, items_ahead: float, is_cached: Callable[[], bool]) -> bool:
        """Whether the work behind and ahead would take longer than getting the machine code."""
        total = self.seconds + self.seconds_each * items_ahead
        loading = 0.0 if "numba" in sys.modules else LOADING_SECONDS
        return total > self.compiling_seconds or (total > loading and is_cached())

    @property
    def next_slice(self) -> int:
        return max(1, min(self.items + FIRST_SLICE, int(SLICE_SECONDS / self.seconds_each)))


@contextmanager
def waiting_for_compiler(*call: Any) -> Iterator[None]:
    """Says what the wait is for, unless it is short or is in the background. The arguments are those of `kernel`."""
    global _waited
    in_front, began = threading.current_thread() is threading.main_thread(), time.perf_counter()
    is_long = in_front and uncompiled_file(*call)
    with waiting_for("Compiling this world and agent, on first use only" if is_long else None):
        yield
    _waited += in_front * (time.perf_counter() - began)


def working_clock() -> float:
    """Seconds on a clock that stands still while the main thread waits for machine code."""
    return time.perf_counter() - _waited
