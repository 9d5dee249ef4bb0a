"""Gives a function as a kernel, which is machine code for arguments of certain kinds."""

import ctypes
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents.jit import cache, fingerprints
from agents.jit.arguments import TupleKind, classes_in, kind_of, packed
from agents.jit.decorators import Function
from agents.jit.plain import as_python

MOST_INTERPRETED = 100_000  # Turns of a small loop: about a tenth of a second.


class _Code:
    """The machine code of one function for one kind of arguments, which is loaded at most once."""

    def __init__(self, function: Callable[..., Any], kinds: TupleKind) -> None:
        self.function, self.kinds = function, kinds
        self.loaded, self._loading = threading.Event(), threading.Lock()

    def file(self) -> Path | None:
        """Its name covers the kinds and all the source. It is None if some of that source cannot be found."""
        modules = {each.__module__ for each in (self.function, *classes_in(self.kinds)) if each is not tuple}
        name = f"{self.function.__qualname__}{self.kinds}"
        if "<locals>" in name or "<lambda>" in name or (source := fingerprints.fingerprint(modules)) is None:
            return None
        return cache.file_for(f"{self.function.__name__}_{cache.digest(name, source)}")

    def entry(self) -> Callable[..., int]:
        with self._loading:
            if not self.loaded.is_set():
                self._entry = self._load()
                self.loaded.set()
        return self._entry

    def _load(self) -> Callable[..., int]:
        from agents.jit.compiler.libraries import load_kernel
        from agents.jit.processes import call_elsewhere

        file, in_background = self.file(), threading.current_thread() is not threading.main_thread()
        if file and in_background and not cache.read(file) and cache.can_write():
            # Whatever goes wrong there will go wrong again below, where it can be reported.
            call_elsewhere(_fill_cache, self.function, self.kinds)
        return load_kernel(self.function, self.kinds, file.stem if file else f"unsaved_{id(self)}", file)


_codes: dict[tuple[Any, Any], _Code] = {}
_turns: Counter[Any] = Counter()


def _code_for(function: Callable[..., Any], arguments: tuple[Any, ...]) -> _Code:
    kinds = TupleKind(tuple, tuple(map(kind_of, arguments)))
    return _codes.setdefault((function, kinds), _Code(function, kinds))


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


def kernel_if_worthwhile(turns: int, function: Function, *arguments: Any) -> Function:
    """Plain Python, until the `turns` of its inner loop add up to more than starting the compiler would cost."""
    _turns[function] += turns
    return kernel(function, *arguments) if _turns[function] > MOST_INTERPRETED else as_python(function)


def when_loaded(function: Callable[..., Any], *arguments: Any) -> threading.Event:
    """An event that is set when `kernel` has this machine code in memory."""
    return _code_for(function, arguments).loaded


def uncompiled_file(function: Callable[..., Any], *arguments: Any) -> Path | None:
    """Where the cache would keep this kernel. None if it is there already, or cannot be kept."""
    file = _code_for(function, arguments).file()
    return file if file and not file.exists() else None


def _fill_cache(function: Callable[..., Any], kinds: TupleKind) -> None:
    _Code(function, kinds).entry()
