"""Runs the code of a kernel as plain Python, which needs no compiler and gives the same numbers."""

import ctypes
import functools
from typing import Any

import numpy as np

from agents.jit.decorators import Function
from agents.jit.rng import InlineRandom, generator_of


def as_python(function: Function, *arguments: Any) -> Function:
    """Like machine code, it is silent when a number overflows. It is twice as quick with these same `arguments`."""
    quicker = {id(each): (each, _quicker(each)) for each in arguments}

    @np.errstate(all="ignore")
    def call(*given: Any) -> Any:
        return function(*(quicker[id(each)][1] if id(each) in quicker else each for each in given))

    return call  # type: ignore[return-value]


def _quicker(value: Any) -> Any:
    """The same memory, in a form that Python reads and writes faster."""
    if isinstance(value, InlineRandom):
        return generator_of(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_quicker, value))
    return _Records(value) if isinstance(value, np.ndarray) and value.dtype.names else value


class _Records:
    """An array of records, whose fields are read and written by ctypes. NumPy takes ten times as long over each."""

    def __init__(self, array: Any) -> None:
        self._array, self.shape = array, array.shape
        self._items: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        try:
            return self._items[index]
        except (KeyError, TypeError):  # Before Python 3.12, a slice cannot be a key.
            if isinstance(index, slice):
                return self._array[index]
            part = self._array[(*index, ...) if isinstance(index, tuple) else (index, ...)]
            self._items[index] = _Records(part) if part.ndim else _structure(part.dtype).from_address(part.ctypes.data)
            return self._items[index]


@functools.cache
def _structure(dtype: np.dtype) -> Any:
    methods = {"__getitem__": ctypes.Structure.__getattribute__, "__setitem__": ctypes.Structure.__setattr__}
    return type("Record", (np.ctypeslib.as_ctypes_type(dtype),), methods)
