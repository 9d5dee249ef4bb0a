"""Does work that calls a user's agent on a thread of its own, so that the window need not wait for the agent.

The two take turns. While the window is not in `wait`, the thread may finish the call of the user's code that it is in,
and then it pauses. So none of the program's own state changes while it is being drawn.
"""

import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from sim.threads import start_thread
from sim.user_code.time_limit import TICK, TimeLimit, overdue

# Drawing gives up Python's lock hundreds of times a frame, and by default a busy agent keeps it for 5 ms each time.
SWITCH_SECONDS = 0.00005
POLL_SECONDS = 0.0005

Result = TypeVar("Result")


class _Current(threading.local):
    thread: "AgentThread | None" = None


_current = _Current()


def guarded(
    limit: TimeLimit, function: Callable[[Any], Result], explain: Callable[[BaseException, Any], Exception]
) -> Callable[[Any], Result]:
    """Wraps a function that calls a user's code. `explain` turns its error and its argument into the error to show.

    Each call keeps to the limit. On an `AgentThread`, the window may carry on meanwhile.
    """

    def call(argument: Any) -> Result:
        try:
            if _current.thread is None:
                return limit.call(function, argument)
            return beside_the_window(limit.call, function, argument)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise explain(error, argument) from error

    return call


def on_agent_thread() -> bool:
    return _current.thread is not None


def beside_the_window(function: Callable[..., Result], *arguments: Any) -> Result:
    """Makes a call that changes nothing that is drawn, so that the window need not wait for its end."""
    thread = _current.thread
    if thread is None:
        return function(*arguments)
    thread._harmless = True
    try:
        return function(*arguments)
    finally:
        thread._await_turn()


class AgentThread:
    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._running: tuple[threading.Thread, Future[Any]] | None = None
        self._turn = threading.Event()
        self._harmless = False  # Whether the thread is paused or in the user's code.

    @property
    def busy(self) -> bool:
        return self._running is not None or bool(self._waiting)

    def add(self, work: Callable[[], Result]) -> Future[Result]:
        """Work is done in the order given, during calls of `wait`."""
        self._waiting.append((work, Future()))
        return self._waiting[-1][1]

    def wait(self, seconds: float = math.inf) -> None:
        """Lets the work go on until it is done or the time is up. Raises what it raises, and then drops the rest."""
        deadline = time.perf_counter() + seconds
        self._turn.set()
        try:
            while self.busy and (left := deadline - time.perf_counter()) > 0:
                thread, future = self._running = self._running or self._start(*self._waiting.popleft())
                if wait([future], min(left, TICK)).done:
                    self._running = None
                    future.result()
                elif error := overdue(thread.ident or 0):
                    raise error
        except Exception:
            while self._waiting:
                self._waiting.pop()[1].cancel()
            raise
        finally:
            self._turn.clear()
            while self._running and not self._harmless and not self._running[1].done():
                time.sleep(POLL_SECONDS)

    def _start(self, work: Callable[[], Any], future: Future[Any]) -> tuple[threading.Thread, Future[Any]]:
        def on_its_thread() -> Any:
            _current.thread = self
            return work()

        sys.setswitchinterval(SWITCH_SECONDS)
        return start_thread(on_its_thread, future), future

    def _await_turn(self) -> None:
        self._harmless = False  # Before looking at the turn, or `wait` could return just as this goes on.
        while not self._turn.is_set():
            self._harmless = True
            self._turn.wait()
            self._harmless = False
