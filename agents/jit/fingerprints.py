"""Fingerprints the source behind a piece of compiled code, so that an edit is never answered with stale code."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

_sources: dict[str, str | None] = {}
_imports: dict[str, object] = {}


def note(module: str) -> None:
    """Reads a module as it is being imported, in case its file is edited while the program runs."""
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if spec is None or _imports.get(module) is not spec:  # Each import, or reload, has a spec of its own.
        _sources[module], _imports[module] = _read(module), spec


def _read(module: str) -> str | None:
    try:
        return Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")
    except (AttributeError, KeyError, OSError, UnicodeError):  # Code from a prompt or a notebook has no file.
        return None


def fingerprint(modules: Iterable[str]) -> str | None:
    """Covers these modules and all the compiled code that they use. None if some of it has no file."""
    found: dict[str, str] = {}
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        if (source := _sources[module] if module in _sources else _read(module)) is None:
            return None
        used = _globals_used(module)
        found[module] = source + _constants_among(used)
        homes = set(map(_home, (*used.values(), *_functions(module))))
        waiting |= (homes & _sources.keys()) - found.keys()
    return hashlib.sha256(repr(sorted(found.items())).encode()).hexdigest()


def constants(module: str) -> str:
    """The values that would now be built into the code of this module's functions."""
    return _constants_among(_globals_used(module)) if module in sys.modules else ""


def _constants_among(used: dict[str, Any]) -> str:
    return repr([(name, text) for name, value in used.items() if (text := _constant(value))])


def _home(value: Any) -> str:
    return str(getattr(value, "__name__" if inspect.ismodule(value) else "__module__", ""))


def _functions(module: str) -> Iterator[Any]:
    """The module's own functions, and the methods of its own classes, wherever those were written."""
    for value in list(vars(sys.modules[module]).values()):
        if (inspect.isfunction(value) or inspect.isclass(value)) and value.__module__ == module:
            yield from filter(inspect.isfunction, vars(value).values() if inspect.isclass(value) else [value])


def _globals_used(module: str) -> dict[str, Any]:
    """What its functions can name: its globals, and the attributes of any modules among them."""
    names = sorted({name for function in _functions(module) for name in function.__code__.co_names})
    everything = vars(sys.modules[module])
    used = {name: everything[name] for name in names if name in everything}
    for owner, other in list(used.items()):
        if inspect.ismodule(other):
            used |= {f"{owner}.{name}": vars(other)[name] for name in names if name in vars(other)}
    return used


def _constant(value: Any) -> str:
    """Numba builds numbers, and tuples and arrays of them, into the code. Some come from a file with no code at all."""
    if isinstance(value, tuple):
        return " ".join(map(_constant, value))
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    return repr(value) if isinstance(value, int | float | np.generic) else ""
