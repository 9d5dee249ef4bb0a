"""Loads machine code from the cache, or builds it and stores it there."""

import ctypes
import functools
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from agents.jit import cache
from agents.jit.arguments import TupleKind, dtypes_in

_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_char_p, ctypes.POINTER(ctypes.c_double))


class _OptimisedOnce(JITCodeLibrary):
    """Numba would first make a pass for its reference counts, which are off."""

    def _optimize_final_module(self) -> None:
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


@global_compiler_lock
def load_kernel(function: Callable[..., Any], kinds: TupleKind, name: str, path: Path | None) -> Callable[..., int]:
    """The function that `building.write_kernel` describes. Calling it releases the GIL."""

    def write(library: Any) -> None:
        from agents.jit.compiler.building import write_kernel  # Code that is in the cache needs none of this.

        write_kernel(function, kinds, library)

    if np.dtype(np.float32) in dtypes_in(kinds):  # The kernel may call the matrix routines, so they must be there.
        load_matrix_routines()
    library = _library(name, path, write)
    entry = _Entry(library.get_pointer_to_function(name))
    entry.library = library  # type: ignore[attr-defined]  # The code lasts as long as its library.
    return entry


@functools.cache
def load_matrix_routines() -> Any:
    """They are compiled once for all networks."""
    from agents.jit.compiler.matrix_calls import compile_shared

    return _library("matrices", cache.file_for("matrices"), compile_shared)


def _library(name: str, path: Path | None, write: Callable[[Any], None]) -> Any:
    codegen = cpu_target.target_context.codegen()
    if path and (stored := cache.read(path)):
        return codegen.unserialize_library(pickle.loads(stored))
    library = _OptimisedOnce(codegen, name)
    library.enable_object_caching()
    write(library)
    library.finalize()
    if path:
        cache.write(path, pickle.dumps(library.serialize_using_object_code()))
    return library
