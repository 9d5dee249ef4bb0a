"""How a kernel is handed its arguments: as one row of 64-bit words. `compiler/references.py` reads them back.

A number takes one word, and a tuple takes the words of its items. An array gives its address, shape and strides.
"""

import ctypes
import struct
from typing import Any, NamedTuple

import numpy as np

PythonFunction = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)


class ArrayKind(NamedTuple):
    dtype: np.dtype
    dimensions: int
    layout: str  # Its items lie side by side in the order of C or of Fortran, or in any order: "C", "F" or "A".
    writable: bool


class TupleKind(NamedTuple):
    cls: type
    items: tuple[Any, ...]


Kind = ArrayKind | TupleKind | str


def kind_of(value: Any) -> Kind:
    """All that compiled code takes for granted about a value. It is the same in every process."""
    if isinstance(value, tuple):
        return TupleKind(type(value), tuple(map(kind_of, value)))
    if isinstance(value, np.ndarray):
        flags = value.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return ArrayKind(value.dtype, value.ndim, layout, flags.writeable)
    for name, classes in _ONE_WORD.items():
        if isinstance(value, classes):
            return name
    raise TypeError(f"Compiled code takes numbers, arrays and tuples, and cannot take a {type(value).__name__}.")


_ONE_WORD: dict[str, Any] = {
    "boolean": (bool, np.bool_),
    "int64": (int, np.integer),
    "float64": float,
    "none": type(None),
    "function": PythonFunction,
}


def classes_in(kind: Kind) -> set[type]:
    return {kind.cls}.union(*map(classes_in, kind.items)) if isinstance(kind, TupleKind) else set()


def dtypes_in(kind: Kind) -> set[np.dtype]:
    if isinstance(kind, TupleKind):
        return set().union(*map(dtypes_in, kind.items))
    return {kind.dtype} if isinstance(kind, ArrayKind) else set()


def packed(value: Any) -> bytes:
    """The words hold the addresses of arrays, so they are good only for as long as the value is kept."""
    if isinstance(value, tuple):
        if set(map(type, value)) == {int}:  # The loop is given such a tuple afresh at each call.
            return struct.pack(f"{len(value)}q", *value)
        return b"".join(map(packed, value))
    if isinstance(value, np.ndarray):
        return struct.pack(f"{1 + 2 * value.ndim}q", value.ctypes.data, *value.shape, *value.strides)
    if isinstance(value, float):
        return struct.pack("d", value)
    if isinstance(value, PythonFunction):
        value = ctypes.cast(value, ctypes.c_void_p).value
    return struct.pack("q", int(value or 0))
