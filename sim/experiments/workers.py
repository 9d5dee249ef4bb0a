"""A pool of processes that end with their parent, whatever the code that they run is doing."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from sim.interrupts import handling_interrupts


class WorkerProcesses(ProcessPoolExecutor):
    """Each process starts by calling `prepare(*arguments)`."""

    def __init__(self, count: int, prepare: Callable[..., None], *arguments: Any) -> None:
        with _hang_ups_blocked():
            super().__init__(count, multiprocessing.get_context("spawn"), partial(_start, prepare, *arguments))
        # The new processes inherit the ignoring of Ctrl+C, which is the parent's to handle.
        with handling_interrupts(signal.SIG_IGN, [signal.SIGINT]):
            for _ in range(count):
                self.submit(int)

    def kill(self) -> None:
        """The processes are killed, since a user's agent in an endless loop would ignore a request to end."""
        for process in list(self._processes.values()):  # The pool has no public way to do this before Python 3.14.
            process.kill()


@contextmanager
def _hang_ups_blocked() -> Iterator[None]:
    """Python starts a process to track the pool's locks. It inherits this, or it would die noisily of SIGHUP."""
    with ExitStack() as stack:
        if hasattr(signal, "SIGHUP"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _start(prepare: Callable[..., None], *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare(*arguments)


def _end_with_parent() -> None:
    """A parent that is killed outright has no chance to end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
