"""Runs work on another thread. Python does not wait for it on quitting, as it would for an executor's threads."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def start_thread(work: Callable[[], Result], future: Future[Result]) -> threading.Thread:
    """The future receives what `work` returns or raises."""

    def finish() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=finish, daemon=True)
    thread.start()
    return thread
