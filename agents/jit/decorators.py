"""Lets ordinary functions and `NamedTuple` classes run both as Python and as one compiled loop.

Compiled code here allocates nothing, so Numba's reference counting is switched off: it would otherwise cost more than
the learning. Scratch arrays live in the tuples that use them, and functions return numbers or tuples, never arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from agents.jit import fingerprints

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

inlined_functions: list[Callable[..., Any]] = []
compiled_classes: set[type] = set()


def inline(function: Function) -> Function:
    """Makes a function callable from compiled code. Called from Python, it stays Python and gives the same numbers."""
    fingerprints.note(function.__module__)
    inlined_functions.append(function)
    return function


def compiled(cls: Class) -> Class:
    """Makes a `NamedTuple`'s methods callable from compiled code."""
    fingerprints.note(cls.__module__)
    compiled_classes.add(cls)
    return cls
