"""Fingerprints the source behind a piece of compiled code, so that an edit is never answered with stale code."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

_IMPORT = re.compile(r"^(?:from (\S+) import (\([^)]*\)|.*)|import (\S+))", re.MULTILINE)
_sources: dict[str, str | None] = {}


def note(module: str) -> None:
    """Reads a module as it is being imported, in case its file is edited while the program runs."""
    _sources[module] = _read(module)


def _read(module: str) -> str | None:
    try:
        return Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")
    except (AttributeError, KeyError, OSError, UnicodeError):  # Code from a prompt or a notebook has no file.
        return None


def fingerprint(modules: Iterable[str]) -> str | None:
    """Covers these modules and all the compiled code that they import. None if some of it has no file."""
    found: dict[str, str] = {}
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        if (source := _sources[module] if module in _sources else _read(module)) is None:
            return None
        found[module] = source + _numbers(module)
        waiting |= {name for name in _imports(source) if name in _sources and name not in found}
    return hashlib.sha256(repr(sorted(found.items())).encode()).hexdigest()


def _numbers(module: str) -> str:
    """Numba builds a module's numbers into the code, and some may come from a file that has no compiled code."""
    return repr([(name, value) for name, value in vars(sys.modules[module]).items() if isinstance(value, int | float)])


def _imports(source: str) -> Iterator[str]:
    for package, names, module in _IMPORT.findall(source):
        yield from (module, package, *(f"{package}.{name}" for name in re.findall(r"\w+", names)))
