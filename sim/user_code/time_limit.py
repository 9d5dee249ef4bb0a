"""Stops a call of a user's code that does not return.

A watchdog thread raises an exception in the caller's thread. Python delivers it between two instructions, so a call
that is blocked outside Python, as in a long `sleep`, is stopped only when it wakes. `overdue` tells of it before then.
"""

import ctypes
import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from itertools import takewhile
from types import FrameType
from typing import Any, NoReturn, TypeVar

from sim.errors import InputError
from sim.user_code.errors import AgentError, deepest_line, located
from sim.user_code.private_modules import is_private

VARIABLE = "TDLAB_AGENT_SECONDS"
DEFAULT_SECONDS = 5.0
TICK = 0.05  # Time is counted in the watchdog's ticks, so a computer that was asleep is not held against the call.
STUCK_SECONDS = 0.25  # Ctrl+C in a call as old as this is told where it was.

Argument = TypeVar("Argument")
Result = TypeVar("Result")

_calls: dict[int, "TimeLimit"] = {}  # By thread.
_lock = threading.Lock()


class TooSlowError(AgentError):
    """A call was stopped. It may have been endless, or only slow."""


class TimeLimit:
    """Makes calls, one at a time. `files` are the user's own, besides private modules."""

    def __init__(self, files: Collection[str] = ()) -> None:
        self._files, self._seconds = files, _allowed_seconds()
        self._spent = 0.0
        self._error: AgentError | None = None
        _start_watchdog()

    def call(self, function: Callable[[Argument], Result], argument: Argument) -> Result:
        """An agent is called three times a step, so a call that the watchdog has not seen takes no lock."""
        thread = threading.get_ident()
        try:
            try:
                _calls[thread] = self
                result = function(argument)
            finally:
                _calls.pop(thread, None)
                if self._spent:
                    _wait_for_watchdog()
        except BaseException as error:
            self._end_call(error)
            raise
        if self._spent:
            self._end_call(None)
        return result

    def _end_call(self, error: BaseException | None) -> None:
        """Starts the count again, and raises the error of a call that was stopped, by the watchdog or by Ctrl+C."""
        with _lock:
            spent, too_slow, self._spent, self._error = self._spent, self._error, 0.0, None
        if too_slow is not None:
            if sys.gettrace() is _raise_again:
                sys.settrace(None)
            raise too_slow
        if isinstance(error, KeyboardInterrupt) and spent >= STUCK_SECONDS:
            raise located(error, self._files, "the agent") from error

    def _tick(self, thread: int, innermost: FrameType) -> None:
        stack = _inside_call(innermost)
        if any(_is_excused(frame, self._files) for frame, _ in stack):
            return
        self._spent += TICK
        # If the call is still listed after `_spent` has been set, it is sure to wait for the lock as it ends.
        if self._spent >= self._seconds and _calls.get(thread) is self:
            self._error = self._error or TooSlowError(
                f"{deepest_line(reversed(stack), self._files) or 'the agent'}: stopped, still running after "
                f"{self._seconds:g} s. Is it an endless loop? If not, set {VARIABLE} to allow longer"
            )
            raise_in_thread(thread, _Stop)


def _wait_for_watchdog() -> None:
    """Returns once any stop that the watchdog was about to send has arrived."""
    with _lock:
        pass


def raise_in_thread(thread: int, kind: type[BaseException]) -> None:
    """Raises it in another thread, once that is running Python.

    Until then Python 3.11 keeps a flag up for all threads, and traced code makes no progress. Taking an exception in
    this thread lowers the flag. The other thread puts it up again as it wakes.
    """
    _send(thread, kind)
    with suppress(InterruptedError):
        _send(threading.get_ident(), InterruptedError)


def _send(thread: int, kind: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(kind))


def overdue(thread: int) -> AgentError | None:
    """The error of a call in that thread which has been told to stop, and has not yet done so."""
    limit = _calls.get(thread)
    return limit._error if limit else None


def _allowed_seconds() -> float:
    text = os.environ.get(VARIABLE) or DEFAULT_SECONDS
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise InputError(f"{VARIABLE} cannot be {text}: it is a number of seconds above 0, or inf")
    return seconds


def _is_excused(frame: FrameType, files: Collection[str]) -> bool:
    """Importing a large library and waiting in a debugger both take as long as they take."""
    if frame.f_code.co_name == "<module>" and "__file__" in frame.f_globals:
        return not is_private(frame.f_globals) and frame.f_code.co_filename not in files
    return str(frame.f_globals.get("__name__")).startswith(("bdb", "pydevd", "_pydevd"))


class _Stop(BaseException):
    """Ends a slow call. `except Exception` misses it. A bare `except` catches it, so it is raised again in there."""

    def __init__(self) -> None:
        if sys.gettrace() in (None, _raise_again):  # A debugger keeps its own tracing.
            for frame, _ in _inside_call(sys._getframe(1)):
                frame.f_trace = _raise_again if is_private(frame.f_globals) else None
            sys.settrace(_raise_again)


def _raise_again(frame: FrameType, event: str, argument: Any) -> None:
    if event == "line":
        raise _Stop


def _inside_call(innermost: FrameType) -> list[tuple[FrameType, int]]:
    """The frames and lines from this one out to `TimeLimit.call`."""
    return list(takewhile(lambda each: each[0].f_code is not TimeLimit.call.__code__, traceback.walk_stack(innermost)))


@cache
def _start_watchdog() -> None:
    threading.Thread(target=_watch, name="time limit", daemon=True).start()


def _watch() -> NoReturn:
    while True:
        time.sleep(TICK)
        with _lock:
            for thread, limit in list(_calls.items()):
                if frame := sys._current_frames().get(thread):
                    limit._tick(thread, frame)
