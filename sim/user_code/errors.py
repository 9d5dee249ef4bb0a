"""Finds the line of a user's code that an error came from."""

import inspect
import traceback
from collections.abc import Callable, Collection, Iterable
from types import FrameType
from typing import Any

from sim.errors import InputError
from sim.tracebacks import summary
from sim.user_code.old_gym import hint
from sim.user_code.private_modules import is_private


class AgentError(InputError):
    """A user's agent failed. The message names the file and the line."""


def source_of(method: Callable[..., Any]) -> tuple[str, int]:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (repr(method), 1)


def deepest_line(stack: Iterable[tuple[FrameType, int]], files: Collection[str]) -> str | None:
    """The last place on the stack that lies in a user's module, or in one of these files."""
    own = [(frame, line) for frame, line in stack if _is_users(frame, files)]
    return f"{own[-1][0].f_code.co_filename}, line {own[-1][1]}" if own else None


def located(error: BaseException, files: Collection[str], otherwise: str) -> AgentError:
    """The error at the deepest line of the user's own, or else at the place `otherwise`."""
    if isinstance(error, AgentError):
        return type(error)(str(error))
    place = deepest_line(traceback.walk_tb(error.__traceback__), files) or otherwise
    if isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):
        place = f"{error.filename}, line {error.lineno}"
    message = f"{place}: {summary(error)}"
    change = hint(error, lambda frame: _is_users(frame, files))
    return AgentError(f"{message.rstrip('.')}. {change}" if change else message)


def _is_users(frame: FrameType, files: Collection[str]) -> bool:
    return is_private(frame.f_globals) or frame.f_code.co_filename in files
