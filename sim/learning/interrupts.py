"""Lets Ctrl+C stop learning between steps, never in the middle of one."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def handling_interrupts(handler: Any) -> Iterator[None]:
    """Only the main thread receives Ctrl+C, and a program that was started deaf to it stays so."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or previous in (signal.SIG_IGN, None):
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def deferring_interrupts() -> Iterator[threading.Event]:
    """Ctrl+C sets the event, and is raised when the block ends. A second one is raised at once."""
    asked = threading.Event()

    def note(*_: Any) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    with handling_interrupts(note):
        yield asked
    if asked.is_set():
        raise KeyboardInterrupt
