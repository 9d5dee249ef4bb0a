"""Copies a submission and its neighbours, so that it can read its own files and can overwrite none of them."""

import itertools
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# A script may lie in a home folder, with a whole disk's worth of files below it.
MAX_NEIGHBOURS = 1000
MAX_BYTES = 50_000_000


def copy_with_neighbours(file: Path, scratch: Path) -> Path:
    """Returns the copy of `file`. The neighbours nearest to it are copied first, until a limit is reached."""
    scratch.mkdir()
    room = MAX_BYTES
    for path in itertools.islice(_neighbours(file), MAX_NEIGHBOURS):
        copy = scratch / path.relative_to(file.parent)
        with suppress(OSError):  # A file that cannot be read matters only if the script asks for it.
            if path.is_dir():
                copy.mkdir()
            elif path.is_file() and (size := path.stat().st_size) <= room:
                room -= size
                shutil.copyfile(path, copy)
    return shutil.copyfile(file, scratch / file.name)


def _neighbours(file: Path) -> Iterator[Path]:
    folders = deque([file.parent])
    while folders:
        with suppress(OSError):
            for path in sorted(folders.popleft().iterdir()):
                if not path.name.startswith(".") and path.name != "__pycache__":
                    yield path
                    if path.is_dir():
                        folders.append(path)
