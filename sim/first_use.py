"""Runs a function as plain Python until machine code is worth the wait. A short job is over before it could compile."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from agents.jit import cache
from agents.jit.kernels import is_cached, kernel, when_loaded
from agents.jit.plain import as_python
from sim.progress import waiting_for

UNLIMITED = 1 << 62
STARTING_SECONDS = 0.15  # A slow computer takes about so long to start LLVM and look in the cache.
LOADING_SECONDS = 0.01  # Each cached file then takes about so long.
SLICE_SECONDS = 0.02  # Plain Python stops this often to decide again.


class Costs(NamedTuple):
    """In seconds. An item is a step, a state, or whatever else a function's work is counted in."""

    compiling: float
    plain_item: float  # The least that an item takes as plain Python.


SMALL_LOOP = Costs(compiling=0.4, plain_item=1e-6)


@dataclass
class PlainWork:
    """What this process has done with one function as plain Python. Many short jobs add up to a long one."""

    seconds: float = 0.0
    items: int = 0


_plain_work: dict[threading.Event, PlainWork] = {}
_waited = 0.0


class Routine:
    """A function, for arguments of the same kinds as these. It gives the same numbers before and after compiling."""

    def __init__(self, costs: Costs, function: Callable[..., Any], *arguments: Any) -> None:
        self._costs, self._call = costs, (function, *arguments)
        self._code: Callable[..., Any] | None = None

    @cached_property
    def _loaded(self) -> threading.Event:
        return when_loaded(*self._call)

    @cached_property
    def _plain(self) -> Callable[..., Any]:
        return as_python(*self._call)

    @cached_property
    def _is_cached(self) -> bool:
        return is_cached(*self._call)

    @cached_property
    def work(self) -> PlainWork:
        return _plain_work.setdefault(self._loaded, PlainWork())

    @property
    def ready(self) -> bool:
        """Whether its machine code is there, perhaps because another run or thread has loaded it."""
        if self._code is None and self._loaded.is_set():
            self._code = kernel(*self._call)
        return self._code is not None

    def prepare(self) -> None:
        """Compiles it, or loads it from the cache."""
        if not self.ready:
            with _waiting_for_compiler(must_compile=not self._is_cached):
                self._code = kernel(*self._call)

    def next_slice(self, items_ahead: float) -> int:
        """How many items to deal with before asking again.

        It prepares the function if the work behind and ahead would take longer as plain Python than that does.
        """
        if self.ready:
            return UNLIMITED
        work, each = self.work, self._costs.plain_item
        if work.seconds > SLICE_SECONDS:  # The first items are slow, and say little about the rest.
            each = work.seconds / max(work.items, 1)
        total = work.seconds + each * items_ahead
        loading = LOADING_SECONDS + STARTING_SECONDS * ("llvmlite" not in sys.modules)
        if total > self._costs.compiling or (total > loading and self._is_cached):
            self.prepare()
            return UNLIMITED
        return max(1, min(work.items, int(SLICE_SECONDS / each)))

    def __call__(self, *arguments: Any) -> Any:
        """The caller adds what the call dealt with to `work.items`, since only it can count that."""
        if self._code or self.ready:
            return self._code(*arguments)  # type: ignore[misc]
        began, result = time.thread_time(), self._plain(*arguments)
        self.work.seconds += time.thread_time() - began
        return result


def routine_for(turns: int, function: Callable[..., Any], *arguments: Any) -> Routine:
    """A small function whose inner loop is about to go round so many times. It is compiled if that is worth it."""
    routine = Routine(SMALL_LOOP, function, *arguments)
    routine.next_slice(turns)
    routine.work.items += turns
    return routine


@contextmanager
def _waiting_for_compiler(must_compile: bool) -> Iterator[None]:
    """Says what the wait is for, unless it is short or is in the background."""
    global _waited
    in_front, began, reason = threading.current_thread() is threading.main_thread(), time.perf_counter(), None
    if in_front and must_compile:
        reason = "Compiling this job's code" + (", on its first use only" if cache.can_write() else "")
    try:
        with waiting_for(reason):
            yield
    finally:
        _waited += in_front * (time.perf_counter() - began)


def working_clock() -> float:
    """Seconds on a clock that stands still while the main thread waits for machine code."""
    return time.perf_counter() - _waited
