"""Gives a function as a kernel, which is machine code for arguments of certain kinds."""

import ctypes
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from agents.jit import cache, fingerprints
from agents.jit.arguments import TupleKind, classes_in, kind_of, packed
from agents.jit.decorators import Function


class _Code:
    """The machine code of one function for one kind of arguments, which is loaded at most once."""

    def __init__(self, function: Callable[..., Any], kinds: TupleKind) -> None:
        self.function, self.kinds = function, kinds
        self.loaded, self._loading = threading.Event(), threading.Lock()

    @cached_property
    def _name(self) -> str | None:
        modules = {each.__module__ for each in (self.function, *classes_in(self.kinds)) if each is not tuple}
        name = f"{self.function.__qualname__}{self.kinds}"
        if "<locals>" in name or "<lambda>" in name or (source := fingerprints.fingerprint(modules)) is None:
            return None
        return f"{self.function.__name__}_{cache.digest(name, source)}"

    @property
    def file(self) -> Path | None:
        """Its name covers the kinds and all the source. It is None if some of that source cannot be found."""
        return cache.file_for(self._name) if self._name else None

    def entry(self) -> Callable[..., int]:
        with self._loading:
            if not self.loaded.is_set():
                self._entry = self._load()
                self.loaded.set()
        return self._entry

    def _load(self) -> Callable[..., int]:
        from agents.jit.libraries import load_kernel
        from agents.jit.processes import call_elsewhere

        file, in_background = self.file, threading.current_thread() is not threading.main_thread()
        if file and in_background and not cache.read(file) and cache.can_write():
            # Whatever goes wrong there will go wrong again below, where it can be reported.
            call_elsewhere(_fill_cache, self.function, self.kinds)
        return load_kernel(self.function, self.kinds, file.stem if file else f"unsaved_{id(self)}", file)


_codes: dict[tuple[Any, Any], _Code] = {}


def _code_for(function: Callable[..., Any], arguments: tuple[Any, ...]) -> _Code:
    kinds = TupleKind(tuple, tuple(map(kind_of, arguments)))
    return _codes.get((function, kinds)) or _codes.setdefault((function, kinds), _Code(function, kinds))


def kernel(function: Function, *arguments: Any) -> Function:
    """Machine code for `function`, from the cache if it is there. It releases the GIL, and returns a float.

    The result checks no types: call it only with arguments of the same kinds as these. It is quickest with these same
    ones, which it has packed already.
    """
    entry, known = _code_for(function, arguments).entry(), [(each, packed(each)) for each in arguments]

    def call(*given: Any) -> float:
        result = ctypes.c_double()
        words = [words if new is old else packed(new) for new, (old, words) in zip(given, known, strict=True)]
        if entry(b"".join(words), result):
            raise RuntimeError(f"{function.__name__} raised an exception. Run it as plain Python to see which.")
        return result.value

    return call  # type: ignore[return-value]


def when_loaded(function: Callable[..., Any], *arguments: Any) -> threading.Event:
    """An event that is set when `kernel` has this machine code in memory."""
    return _code_for(function, arguments).loaded


def is_cached(function: Callable[..., Any], *arguments: Any) -> bool:
    file = _code_for(function, arguments).file
    return bool(file and cache.read(file))


def _fill_cache(function: Callable[..., Any], kinds: TupleKind) -> None:
    _Code(function, kinds).entry()
