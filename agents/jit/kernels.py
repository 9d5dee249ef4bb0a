"""Turns a function into machine code for given types, and keeps that code in the user's cache folder."""

import functools
import gc
import hashlib
import inspect
import os
import pickle
import platform
import subprocess
import sys
import textwrap
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding
import numba
import numpy as np
import platformdirs
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from agents.jit import fingerprints, matrix_code
from agents.jit.checksums import is_intact, write_with_checksum
from agents.jit.cores import cores
from agents.jit.decorators import OPTIONS, Function

ROOT = Path(__file__).parents[2]
MOST_KEPT = 1000  # Kernels on disk, at about 100 kB each. The oldest go first.
MOST_INTERPRETED = 100_000  # Turns of a small loop: about a tenth of a second.
Signature = tuple[Any, ...]

_kernels: dict[tuple[Any, Signature], Callable[..., Any]] = {}
_locks: dict[tuple[Any, Signature], threading.Lock] = {}
_loaded: dict[tuple[Any, Signature], threading.Event] = {}
_array_types: dict[tuple[Any, ...], Any] = {}
_turns: Counter[Any] = Counter()
_compiling = threading.Lock()
_spare_cores = threading.Semaphore(max(cores() - 1, 1))  # One core is left for the window.


def kernel(function: Function, *arguments: Any) -> Function:
    """Machine code for `function`, from the disk cache if it is there. It releases the GIL.

    The result skips type checks: call it only with arguments of the same types as these.
    """
    return _kernel_for(function, tuple(map(_type_of, arguments)))  # type: ignore[return-value]


def as_python(function: Function) -> Function:
    """The function uncompiled, and like machine code silent when a number overflows, as the generator's words do."""
    return np.errstate(all="ignore")(function)


def kernel_if_worthwhile(turns: int, function: Function, *arguments: Any) -> Function:
    """Plain Python, until the `turns` of its inner loop add up to more than starting the compiler would cost."""
    _turns[function] += turns
    return kernel(function, *arguments) if _turns[function] > MOST_INTERPRETED else as_python(function)


def when_loaded(function: Callable[..., Any], *arguments: Any) -> threading.Event:
    """An event that is set when `kernel` has this machine code in memory."""
    return _loaded.setdefault((function, tuple(map(_type_of, arguments))), threading.Event())


def uncompiled_file(function: Callable[..., Any], *arguments: Any) -> Path | None:
    """Where the cache would keep this kernel. None if it is there already, or cannot be kept."""
    path = _cache_file(function, tuple(map(_type_of, arguments)))
    return path if path and not _cached_files(path.parent / "__pycache__", path.stem) else None


def _type_of(value: Any) -> Any:
    """As `numba.typeof`, which would spend milliseconds of each new run on the same kinds of record."""
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    kind = value.dtype, value.ndim, value.flags.num
    if kind not in _array_types:
        _array_types[kind] = numba.typeof(value)
    return _array_types[kind]


def _kernel_for(function: Callable[..., Any], signature: Signature) -> Callable[..., Any]:
    key = function, signature
    with _locks.setdefault(key, threading.Lock()):
        if key not in _kernels:
            try:
                _kernels[key] = _compile(function, signature)
            except numba.core.errors.TypingError as error:
                raise TypeError(f"This cannot be compiled. {_innermost_cause(error)}") from None
            _loaded.setdefault(key, threading.Event()).set()
    return _kernels[key]


def _innermost_cause(error: Exception) -> str:
    """Numba wraps a slip in one message for each call that leads to it. The last one has the line that is wrong."""
    return textwrap.dedent(str(error).rpartition("nopython frontend)\n")[2].partition("During:")[0]).strip()


def start_numba() -> None:
    """Numba loads most of itself on its first use. In the background, that would hold up a window's frames."""
    cpu_target.target_context.refresh()


@functools.cache
def cache_folder() -> Path:
    """There is a folder for each kind of processor, since a room of computers may share one home folder."""
    processor = (
        platform.machine(),
        llvmlite.binding.get_host_cpu_name(),
        llvmlite.binding.get_host_cpu_features().flatten(),
    )
    root = os.environ.get("TDLAB_CACHE_DIR") or platformdirs.user_cache_dir("tdlab", appauthor=False)
    return Path(root, _digest(processor, numba.__version__, sys.version_info[:2]))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _describe(kind: Any, modules: set[str]) -> str:
    """A type's name, the same in every process. Adds the modules that its classes come from."""
    if isinstance(kind, tuple | numba.types.BaseTuple):
        cls = getattr(kind, "instance_class", None)
        modules.update([cls.__module__] if cls else [])
        name = f"{cls.__module__}.{cls.__qualname__}" if cls else ""
        return f"{name}({','.join(_describe(part, modules) for part in kind)})"
    return str(kind.sig if isinstance(kind, numba.types.ExternalFunctionPointer) else kind)


def _cache_file(function: Any, signature: Signature) -> Path | None:
    """Its name covers the function's types and all its source. None if that source cannot be found."""
    modules = {function.__module__}
    types = _describe(signature, modules)
    if "<locals>" in types or (fingerprint := fingerprints.fingerprint(modules)) is None:
        return None
    return cache_folder() / f"{function.__name__}_{_digest(types, fingerprint)}.py"


def _in_cache_folder(function: Any, signature: Signature) -> Any:
    """The function, as if its file lay in the cache folder.

    Numba keeps compiled code beside a function's file, and notices edits to that one file only.
    """
    if (path := _cache_file(function, signature)) is None:
        return None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
            file.write(inspect.getsource(sys.modules[function.__module__]))  # For the compiler's messages.
    except OSError:  # Without a cache folder, the kernel is compiled on each start.
        return None
    return FunctionType(function.__code__.replace(co_filename=str(path)), function.__globals__)


def _compile(function: Any, signature: Signature) -> Callable[..., Any]:
    if "float32" in _describe(signature, set()):  # Cached code may call the matrix routines, so they must be there.
        load_matrix_routines()
    if cached := _in_cache_folder(function, signature):
        dispatcher, name = numba.njit(nogil=True, **OPTIONS)(cached), Path(cached.__code__.co_filename).stem
        with suppress(RuntimeError):  # No folder is writable.
            dispatcher.enable_caching()
        folder = dispatcher.stats.cache_path and Path(dispatcher.stats.cache_path)
        if folder and _remove_damaged(folder, name):
            if threading.current_thread() is not threading.main_thread() and not any(folder.glob(f"{name}*.nbc")):
                _fill_cache_elsewhere(function, signature)
            try:
                with _compiling, _no_collecting():
                    code = dispatcher.compile(signature)
            except numba.core.errors.NumbaError:
                raise
            except Exception:  # There is no room to write the cache, or another process has just removed a file of it.
                _remove(folder, name)
            else:
                if dispatcher.stats.cache_misses:
                    _add_checksums(folder, name)
                    _remove_oldest(folder)
                return code
    with _compiling, _no_collecting():
        return numba.njit(nogil=True, **OPTIONS)(function).compile(signature)


@global_compiler_lock
@functools.cache
def load_matrix_routines() -> Any:
    """The matrix routines are compiled once for all networks, and kept beside the kernels."""
    codegen = cpu_target.target_context.codegen()
    path = cache_folder() / f"matrices_{_digest(fingerprints.fingerprint([matrix_code.__name__]))}.pickle"
    with suppress(OSError):  # The file has not been written yet.
        if is_intact(data := path.read_bytes()):
            return codegen.unserialize_library(pickle.loads(data))
    library = codegen.create_library(matrix_code.__name__)
    library.enable_object_caching()
    matrix_code.compile_shared(library)
    library.finalize()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_with_checksum(path, pickle.dumps(library.serialize_using_object_code()))
    return library


def _fill_cache_elsewhere(function: Callable[..., Any], signature: Signature) -> None:
    """The compiler is mostly Python. In a thread, it and the window would each halve the other's speed."""
    with _spare_cores:
        subprocess.run(
            **python_process("import agents.jit.kernels as kernels; kernels.compile_on_request()"),
            input=pickle.dumps((function, signature)),
            check=False,  # Whatever went wrong will go wrong again here, where it can be reported.
        )


def python_process(code: str) -> dict[str, Any]:
    """The arguments for a silent process that runs this code, with this copy of the project."""
    paths = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
    return {
        "args": [sys.executable, "-P", "-c", code],
        "env": os.environ | {"PYTHONPATH": paths},
        "capture_output": True,
    }


def compile_on_request() -> None:
    _kernel_for(*pickle.load(sys.stdin.buffer))


@contextmanager
def _no_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and searching them for garbage would take a tenth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _cached_files(folder: Path, name: str) -> list[Path]:
    """Numba keeps a kernel as an index and a file of code."""
    return list(folder.glob(f"{name}*.nb[ic]"))


def _add_checksums(folder: Path, name: str) -> None:
    with suppress(OSError):
        for path in _cached_files(folder, name):
            write_with_checksum(path, path.read_bytes())


def _remove_damaged(folder: Path, name: str) -> bool:
    """Returns whether whatever is left of this kernel is safe to load."""
    with suppress(OSError):
        if all(is_intact(path.read_bytes()) for path in _cached_files(folder, name)):
            return True
    _remove(folder, name)
    return not _cached_files(folder, name)


def _remove(folder: Path, name: str) -> None:
    for path in _cached_files(folder, name):
        with suppress(OSError):
            path.unlink()


def _remove_oldest(folder: Path) -> None:
    with suppress(OSError):
        for path in sorted(cache_folder().glob("*.py"), key=lambda path: path.stat().st_mtime)[:-MOST_KEPT]:
            _remove(folder, path.stem)
            path.unlink()
