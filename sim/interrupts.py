"""Lets an interrupt stop learning between steps, never in the middle of one.

An interrupt is any polite request to end: Ctrl+C, `kill`, a terminal that closes, or Ctrl+Break on Windows.
"""

import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
REPEAT_SECONDS = 2.0  # A closing terminal, or `timeout`, sends one request as several signals within this time.
PATIENCE_SECONDS = 3.0  # Longer than that, so that a signal sent after it counts as a second interrupt.
CONSOLE_CLOSING = (2, 5, 6)  # Windows' events for a closed console, logging off and shutting down.


@contextmanager
def handling_interrupts(handler: Any, interrupts: Iterable[int] = INTERRUPTS) -> Iterator[None]:
    """Sends interrupts to `handler`, if this is the main thread. One that is ignored, as under `nohup`, stays so."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in interrupts:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def hearing_the_console_close() -> Iterator[None]:
    """Windows ends a process as soon as its console's handler returns, so this handler waits for the block to end."""
    if sys.platform != "win32":
        yield
        return
    ended = threading.Event()

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
    def handler(event: int) -> bool:
        if event in CONSOLE_CLOSING:
            signal.raise_signal(signal.SIGTERM)
            ended.wait()  # Windows allows about five seconds.
        return event in CONSOLE_CLOSING

    ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        ended.set()
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)


def within_the_compiler(frame: FrameType | None) -> bool:
    """Whether the code of this frame is Numba's or LLVM's, or was called by them."""
    modules = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
    return any(str(name).startswith(("numba.", "llvmlite.")) for name in modules)


@contextmanager
def deferring_interrupts() -> Iterator[threading.Event]:
    """An interrupt sets the event, and has its usual effect when the block ends. A second one ends it at once."""
    asked = threading.Event()
    received: list[tuple[int, float]] = []

    def note(number: int, _: Any) -> None:
        received.append((number, time.monotonic()))
        if len(received) == 1:
            asked.set()
        elif number == signal.SIGINT or received[-1][1] - received[0][1] > REPEAT_SECONDS:
            raise KeyboardInterrupt

    try:
        with handling_interrupts(note):
            yield asked
    finally:
        if received:
            signal.raise_signal(received[0][0])


@contextmanager
def cutting_short(asked: threading.Event) -> Iterator[None]:
    """Leaves the block if it outstays an interrupt, as when a user's agent loops. What follows the block still runs.

    `asked` is the event of the `deferring_interrupts` around it. The compiler is always left to finish, since an
    exception could leave it broken, and the results may still need it.
    """
    ended, overdue, main_thread = threading.Event(), threading.Event(), threading.main_thread().ident or 0

    def watch() -> None:
        while not asked.is_set() and not ended.wait(0.1):
            pass
        while not (overdue.is_set() or ended.wait(PATIENCE_SECONDS)):
            if not within_the_compiler(sys._current_frames().get(main_thread)):
                overdue.set()
                if hasattr(signal, "pthread_kill"):  # This also wakes the main thread from a sleep.
                    signal.pthread_kill(main_thread, signal.SIGTERM)
                else:
                    signal.raise_signal(signal.SIGTERM)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            ended.set()
            watcher.join()
    except KeyboardInterrupt:
        if not overdue.is_set():
            raise
