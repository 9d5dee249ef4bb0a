"""Lets a copy of a user's agent take steps without disturbing what it shares with the agent itself."""

import copy
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import isclass, isfunction, ismodule, isroutine
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.user_code.private_modules import is_private

Scope = tuple[dict[str, Any], Callable[[str, Any], None]]  # A file's or a class's variables, and how to set one.
CANNOT_COPY = "Your agent's file holds something that cannot be copied. The next step will be shown."


@contextmanager
def kept_apart(cls: type) -> Iterator[None]:
    """Meanwhile, copies stand in for the variables of the agent's files and classes.

    Afterwards those variables and the global random generators are put back.
    """
    scopes, generators = _scopes(cls), (random.getstate(), np.random.get_state())
    try:
        copies = copy.deepcopy([variables for variables, _ in scopes])
    except Exception:
        raise InputError(CANNOT_COPY) from None
    _assign([(variables, set_one) for variables, (_, set_one) in zip(copies, scopes, strict=True)])
    try:
        yield
    finally:
        _assign(scopes)
        random.setstate(generators[0])
        np.random.set_state(generators[1])


def _assign(scopes: list[Scope]) -> None:
    for variables, set_one in scopes:
        for name, value in variables.items():
            set_one(name, value)


def _scopes(cls: type) -> list[Scope]:
    """The agent's classes, and every file and class of the user's that can be reached from them."""
    scopes: dict[int, Scope] = {}

    def visit(owner: Any) -> None:
        if id(owner) in scopes:
            return
        names = vars(owner) if isclass(owner) else owner
        variables = {name: value for name, value in names.items() if name[0] != "_" or name[-1] != "_"}
        data = {name: value for name, value in variables.items() if _is_data(value)}
        scopes[id(owner)] = data, partial(type.__setattr__, owner) if isclass(owner) else owner.__setitem__
        for value in variables.values():
            if isclass(value) and is_private({"__name__": value.__module__}):
                visit(value)
            elif (ismodule(value) or isfunction(value)) and is_private(
                file := getattr(value, "__globals__", vars(value))
            ):
                visit(file)

    for each in cls.__mro__:
        if each is cls or is_private({"__name__": each.__module__}):
            visit(each)
    return list(scopes.values())


def _is_data(value: Any) -> bool:
    return not (ismodule(value) or isclass(value) or isroutine(value) or hasattr(type(value), "__get__"))
