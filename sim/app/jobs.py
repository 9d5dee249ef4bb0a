"""Slow work, such as compiling and solving, kept off the frame."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from sim.errors import InputError
from sim.first_use import working_clock
from sim.threads import start_thread

Result = TypeVar("Result")


class Jobs:
    """Starts each job on a thread.

    On a simulated clock it does them at once, so that the same keys give the same frames.
    """

    def __init__(self, simulated: bool) -> None:
        self.simulated = simulated
        self._waited = 0.0  # Seconds spent on jobs done at once.
        self._open: list[Future[Any]] = []
        self.unfinished = False  # Work that goes on only while frames are drawn sets this, to keep them coming.

    def start(self, work: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        if self.simulated:
            began = working_clock()
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            self._waited += working_clock() - began
        else:
            self._open.append(future)
            start_thread(work, future)
        return future

    def clock(self) -> float:
        """Seconds that leave out the work which a real window would do in the background."""
        return working_clock() - self._waited

    @property
    def running(self) -> bool:
        return not all(future.done() for future in self._open)

    def busy(self) -> bool:
        """Whether any job is running, or has finished since this was last asked."""
        was_busy, self.unfinished = bool(self._open) or self.unfinished, False
        self._open = [future for future in self._open if not future.done()]
        return was_busy


class Latest(Generic[Result]):
    """The answer to a question that keeps changing. One job runs at a time; questions in between are skipped."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._asked: Any = None
        self._future: Future[Result] | None = None
        self._answered: Any = None
        self.value: Result | None = None  # The last answer, perhaps to an earlier question.
        self.problem: str | None = None

    def ask(self, question: Any, work: Callable[[], Result]) -> Result | None:
        """The answer to this very question, or None until it is known."""
        self._collect()
        if self._future is None and question != self._answered:
            self._asked, self._future, self.problem = question, self._jobs.start(work), None
            self._collect()
        return self.value if question == self._answered else None

    def _collect(self) -> None:
        if self._future is not None and self._future.done():
            future, self._future, self._answered = self._future, None, self._asked
            try:
                self.value = future.result()
            except InputError as error:
                self.value, self.problem = None, str(error)
