"""Reads and writes users' files without losing any."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sim.errors import InputError, KeptElsewhereError
from sim.overwriting import Objection, note_input, reason_to_keep, tell_of_keeping

Result = TypeVar("Result")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty file beside `path`, which takes its place only if the block succeeds.

    A path that cannot be written, or whose file must be kept, is reported on entry. A finished file that cannot
    take that place, as when a spreadsheet holds it open, is kept under another name, which the error gives.
    """
    try:
        target, draft = _start_draft(path)
        try:
            yield draft
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(cannot_write(path, error)) from None
    try:
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft = draft.rename(beside(target))
        if draft.exists():
            raise KeptElsewhereError(f"{cannot_write(path, error)}; it is kept as {draft}") from None
        raise InputError(cannot_write(path, error)) from None


def _start_draft(path: Path) -> tuple[Path, Path]:
    """The file that `path` leads to, through any links, and a new empty file beside it."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise InputError(f"cannot write {path}: it is a folder, a device or read-only")
    if reason := reason_to_keep(path):
        raise InputError(f"cannot write {path}: {reason}")
    draft = target.with_name(f".tdlab-{os.urandom(6).hex()}{path.suffix}")
    draft.touch(exist_ok=False)
    return target, draft


def check_writable(path: Path) -> None:
    """Raises the error that `replacing` would, so that it is known before any work is spent."""
    try:
        _start_draft(path)[1].unlink()
    except OSError as error:
        raise InputError(cannot_write(path, error)) from None


def write_sparing(path: Path, suffix: str, write: Callable[[Path], object], objection: Objection | None = None) -> Path:
    """Writes at `path`, or beside it with this suffix if the file there must be kept. Returns the path written."""
    try:
        reason = reason_to_keep(path, objection)
    except OSError as error:
        raise InputError(cannot_write(path, error)) from None
    target = beside(path.with_suffix(suffix)) if reason else path
    write(target)
    if reason:
        tell_of_keeping(path, reason, target)
    return target


def cannot_write(path: Path, error: OSError) -> str:
    return f"cannot write {path}: {error.strerror or error}"


def beside(path: Path) -> Path:
    """A name next to `path` that no file has: run-2.tdlab for run.tdlab, or else run-3.tdlab, and so on."""
    names = (path.with_name(f"{path.stem}-{n}{path.suffix}") for n in itertools.count(2))
    return next(name for name in names if not os.path.lexists(name))


def write_or_keep(path: Path, write: Callable[[Path], Result]) -> Result:
    """Calls `write(path)`. If that fails, the result goes beside `path`, or else into the working folder."""
    try:
        return write(path)
    except KeptElsewhereError:
        raise
    except InputError as error:
        for choose_name in (lambda: beside(path), lambda: fresh_path(path.suffix)):
            try:
                write(other := choose_name())
            except InputError:
                continue
            raise KeptElsewhereError(f"{error}; it is kept as {other}") from None
        raise


def write_all(*writers: Callable[[], object]) -> None:
    """Calls every writer, so that one failed output does not cost the others. One error then lists the failures."""
    failures = []
    for write in writers:
        try:
            write()
        except (InputError, OSError) as error:
            failures.append(str(error))
    if failures:
        raise InputError("; ".join(failures))


def read_text(path: Path, limit: int) -> str:
    """A UTF-8 text file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        note_input(path)
        if len(data) > limit:
            raise InputError(f"{path}: the file is larger than the limit of {limit / 1e6:g} MB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def fresh_path(suffix: str) -> Path:
    """A name in the working folder, by date and time, that no file has yet."""
    stem = time.strftime("tdlab-%Y%m%d-%H%M%S")
    try:
        folder = Path.cwd()
    except FileNotFoundError:
        raise InputError("cannot save: the folder that TD Lab was started in has been removed") from None
    path = folder / f"{stem}{suffix}"
    return beside(path) if os.path.lexists(path) else path
