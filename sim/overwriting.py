"""Decides whether a file may be replaced. Every file that the window, a command or Python writes is judged here."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sim.errors import KeptElsewhereWarning

NEVER_REPLACED = (".py", ".npy", ".pkl", ".pickle")  # Code, and tables that were trained elsewhere.
IN_USE = "this command already uses that file"

Objection = Callable[[Path], str | None]  # Says why the file at a path is worth more than the one being written.


@dataclass
class _Task:
    """The files that the command under way reads and may replace."""

    inputs: set[str]
    outputs: set[str] | None  # None in Python, where each call names its own file.
    tell: Callable[[str], None]


_task = _Task(set(), None, lambda text: warnings.warn(text, KeptElsewhereWarning, stacklevel=6))


@contextmanager
def naming_files(inputs: Iterable[Path], outputs: Iterable[Path], tell: Callable[[str], None]) -> Iterator[None]:
    """While a command runs, only the outputs that the user named may be replaced."""
    global _task
    before, _task = _task, _Task(set(map(os.path.realpath, inputs)), set(map(os.path.realpath, outputs)), tell)
    try:
        yield
    finally:
        _task = before


def note_input(path: Path) -> None:
    """Protects an input that is on no command line, such as the maze that a lesson names."""
    _task.inputs.add(os.path.realpath(path))


def reason_to_keep(path: Path, objection: Objection | None = None) -> str | None:
    """Why the file at `path` must stay as it is, or None if it may be replaced."""
    if not path.is_file():
        return None
    if any(same_file(path, each) for each in list(_task.inputs)):
        return IN_USE if _task.outputs is not None else "it was read as an input"
    if path.suffix.lower() in NEVER_REPLACED:
        return f"it already exists, and a {path.suffix.lower()} file is never replaced"
    if path.stat().st_size == 0:
        return None
    if _task.outputs is not None and not any(same_file(path, each) for each in _task.outputs):
        return "you did not name it"
    return objection(path) if objection else None


def tell_of_keeping(path: Path, reason: str, other: Path) -> None:
    _task.tell(f"{path} is left as it was, since {reason}; the new file is {other}")


def same_file(one: Path | str, other: Path | str) -> bool:
    """Two names may lead to one file through a link or, on Windows and macOS, by differing only in case."""
    with suppress(OSError):
        return Path(one).samefile(other)
    return False
