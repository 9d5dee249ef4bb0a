"""Loads machine code from the cache, or builds it and stores it there."""

import ctypes
import functools
import pkgutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from agents.jit import cache, machine_code
from agents.jit.arguments import TupleKind, dtypes_in
from agents.jit.garbage import no_collecting

_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_char_p, ctypes.POINTER(ctypes.c_double))
_one_at_a_time = threading.Lock()


def load_kernel(function: Callable[..., Any], kinds: TupleKind, name: str, path: Path | None) -> Callable[..., int]:
    """The entry that `write_kernel` describes. Calling it releases the GIL."""
    with _one_at_a_time:
        if np.dtype(np.float32) in dtypes_in(kinds):  # The kernel may call the matrix routines, so they must be there.
            load_matrix_routines()
        _load(path, "building:write_kernel", function, kinds, name)
        return _Entry(machine_code.address_of(name))


@functools.cache
def load_matrix_routines() -> None:
    """They are compiled once for all networks."""
    _load(cache.file_for("matrices"), "matrix_calls:write_shared")


def _load(path: Path | None, writer: str, *arguments: Any) -> None:
    code = cache.read(path) if path else None
    if code is None:
        with no_collecting():  # The compiler makes millions of objects.
            code = machine_code.assemble(pkgutil.resolve_name(f"agents.jit.compiler.{writer}")(*arguments))
        if path:
            cache.write(path, code)
    machine_code.load(code)
