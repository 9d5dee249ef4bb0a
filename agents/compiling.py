"""Lets ordinary functions and `NamedTuple` classes run both as Python and as one compiled loop.

Compiled code here allocates nothing, so Numba's reference counting is switched off: it would
otherwise cost more than the learning. Scratch arrays live in the tuples that use them, and
functions return numbers or tuples, never arrays.
"""

import functools
import gc
import hashlib
import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload_method, register_jitable

from agents.hints import items_of, unsigned

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)


class _Unbuilt(JITCodeLibrary):
    """Code that is only ever inlined. Numba would also optimise and build it alone, for nothing."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Keeps the copy that callers inline.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _InlineOnly(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unbuilt(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {
    **_OPTIONS,
    "forceinline": True,
    "fastmath": False,
    "no_cpython_wrapper": True,
    "pipeline_class": _InlineOnly,
}
_methods: dict[str, dict[type, Callable[..., Any]]] = {}
_kernels: dict[str, Callable[..., Any]] = {}
_compiling = threading.Lock()


def inline(function: Function) -> Function:
    """Makes a function callable from compiled code. Called from Python, it stays Python."""
    return register_jitable(**_INLINED)(function)


def fused(function: Function) -> Function:
    """Like `inline`, and `a * b + c` may become one instruction, which rounds once instead of twice."""
    return register_jitable(**{**_INLINED, "fastmath": {"contract"}})(function)


def vectorised(function: Function) -> Function:
    """Like `inline`, and its sums may be reordered so that they use the processor's vector units."""
    return register_jitable(**{**_INLINED, "fastmath": {"reassoc", "nsz"}})(function)


def compiled(cls: Class) -> Class:
    """Makes a `NamedTuple`'s methods callable from compiled code.

    Across all such classes: class names are unique, methods of one name take the same arguments, and no
    field shares its name with a method.
    """
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            if name not in _methods:
                _register_method(name, method)
            _methods[name][cls] = method
    return cls


def _register_method(name: str, first: Callable[..., Any]) -> None:
    owners = _methods[name] = {}

    @overload_method(numba.types.BaseNamedTuple, name, jit_options=_INLINED, strict=False)
    @functools.wraps(first)
    def pick(self: Any, *arguments: Any) -> Callable[..., Any] | None:
        return owners.get(self.instance_class)


@inline
def row_of(matrix: Any, row: int, columns: tuple[int, ...]) -> tuple[float, ...]:
    return items_of(matrix[unsigned(row)], columns)


def by_index(functions: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """One compiled function `f(index, *arguments)` that calls `functions[index]`."""
    first = functions[0]
    rest = by_index(functions[1:]) if len(functions) > 1 else None

    def last(index: int, arguments: tuple[Any, ...]) -> Any:
        return first(*arguments)

    def either(index: int, arguments: tuple[Any, ...]) -> Any:
        return first(*arguments) if index == 0 else rest(index - 1, arguments)  # type: ignore[misc]

    return inline(last if rest is None else either)


@functools.cache
def _source_digest() -> str:
    """Numba's cache notices edits to one file only; this covers every file with compiled code."""
    root = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for path in sorted([*root.glob("agents/**/*.py"), *root.glob("sim/**/*.py")]):
        source = path.read_bytes()
        if path.is_relative_to(root / "agents") or b"agents.compiling" in source:
            digest.update(source)
    return digest.hexdigest()[:12]


_source_digest()  # Taken as the sources are imported, in case one is edited while the program runs.


def kernel(function: Function, *arguments: Any) -> Function:
    """Machine code for `function`, from the disk cache if it is there. It releases the GIL.

    The result skips type checks: call it only with arguments of the same types as these.
    """
    signature = tuple(numba.typeof(argument) for argument in arguments)
    types = hashlib.sha256(_describe(signature).encode()).hexdigest()[:12]
    name = f"{function.__name__}_{_source_digest()}_{types}"
    if name not in _kernels:
        with _compiling, _no_collecting():
            if name not in _kernels:
                _kernels[name] = _compile(function, name, signature)
    return _kernels[name]  # type: ignore[return-value]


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


def _describe(kind: Any) -> str:
    """A type's name, the same in every process."""
    if isinstance(kind, tuple | numba.types.BaseTuple):
        name = getattr(kind, "instance_class", tuple).__name__
        return f"{name}({','.join(_describe(part) for part in kind)})"
    return str(kind.sig if isinstance(kind, numba.types.ExternalFunctionPointer) else kind)


def _compile(function: Any, name: str, signature: tuple[Any, ...]) -> Callable[..., Any]:
    # A name of its own gives each version its own cache file, which two processes cannot mix up.
    renamed = FunctionType(function.__code__, function.__globals__, name)
    renamed.__qualname__, family = name, f".{function.__name__}_"
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(renamed)
    with suppress(RuntimeError):  # No folder is writable: compile on each start.
        dispatcher.enable_caching()
    for _ in range(2):
        try:
            code = dispatcher.compile(signature)
        except numba.core.errors.NumbaError:
            raise
        except Exception:  # A damaged cache file, or no room to write one.
            _remove_cached(dispatcher, lambda file: name in file)
        else:
            if dispatcher.stats.cache_misses:
                _remove_cached(dispatcher, lambda file: family in file and _source_digest() not in file)
            return code
    return numba.njit(nogil=True, **_OPTIONS)(renamed).compile(signature)


def _remove_cached(dispatcher: Any, unwanted: Callable[[str], bool]) -> None:
    if dispatcher.stats.cache_path:
        with suppress(OSError):
            for path in Path(dispatcher.stats.cache_path).glob("*.nb[ic]"):
                if unwanted(path.name):
                    path.unlink()
