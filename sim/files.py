"""Reading and writing users' files without losing any."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty file beside `path`, which takes its place only if the block succeeds.

    A path that cannot be written is reported on entry, before any work is spent on it.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".tdlab-{os.urandom(6).hex()}{path.suffix}")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"cannot write {path}: it is a folder, a device or read-only")
        draft.touch(exist_ok=False)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def read_text(path: Path, limit: int) -> str:
    """A UTF-8 text file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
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
    names = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{suffix}").absolute() for n in itertools.count(1))
    return next(path for path in names if not path.exists())
