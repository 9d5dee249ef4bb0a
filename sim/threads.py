"""Work on another thread, for which quitting does not wait as it would for the threads of a standard executor."""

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
