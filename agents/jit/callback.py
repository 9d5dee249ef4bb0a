"""Lets the compiled loop call plain Python, so that Gymnasium's worlds and users' agents need no second loop."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from agents.jit.arguments import PythonFunction
from agents.jit.decorators import compiled
from agents.values.model import Array


@compiled
class Callback(NamedTuple):
    """An exception cannot cross compiled code. It leaves `failed` set, and later calls do nothing."""

    function: Any
    failed: Array

    def ask(self, request: int, number: int) -> bool:
        """Whether the handler has answered. Anything more than a number travels in arrays that both sides hold."""
        if not self.failed[0]:
            self.failed[0] = True
            self.function(request, number)
        return not self.failed[0]


class CallbackHandler(ABC):
    """The Python side of a callback."""

    def __init__(self) -> None:
        self._error: BaseException | None = None
        self._failed = np.zeros(1, bool)
        self.callback = Callback(PythonFunction(self._serve), self._failed)
        self.callback.function.handler = self

    @abstractmethod
    def answer(self, request: int, number: int) -> None: ...

    @abstractmethod
    def explain(self, error: BaseException) -> Exception:
        """The error to show the user."""

    def _serve(self, request: int, number: int) -> None:
        try:
            self.answer(request, number)
            self._failed[0] = False
        except BaseException as error:
            self._error = error

    @property
    def failed(self) -> bool:
        return bool(self._failed[0])

    def check(self) -> None:
        """Raises what went wrong, and goes on doing so until `clear_error` is called: a step was left half done."""
        if not self.failed:
            return
        if self._error is None or isinstance(self._error, KeyboardInterrupt):  # Ctrl+C can land outside the `try`.
            self.clear_error()
            raise KeyboardInterrupt
        raise self.explain(self._error) from self._error

    def clear_error(self) -> None:
        self._error, self._failed[0] = None, False

    def capture(self) -> Any:
        """Whatever a snapshot needs beyond the run's arrays."""
        return None

    def reinstate(self, captured: Any) -> None:
        """Called when the run has been put back to a snapshot."""
        self.clear_error()


def handler_of(part: Any) -> Any:
    """The handler behind a simulator or a model, or None if it is wholly compiled."""
    return part.callback.function.handler if hasattr(part, "callback") else None
