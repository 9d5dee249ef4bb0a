"""Keeps machine code in the user's cache folder. A damaged file would crash the process, so each has a checksum."""

import functools
import hashlib
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

MOST_KEPT = 1000  # Files, at about 100 kB each. The oldest go first.
CHECKSUM_SIZE = hashlib.sha256().digest_size


@functools.cache
def cache_folder() -> Path:
    """There is a folder for each compiler and kind of processor, since a room of computers may share a home folder."""
    import importlib.metadata  # A short job never looks in the cache, and need not wait for these to load.

    import llvmlite
    import llvmlite.binding as llvm
    import platformdirs

    processor = platform.machine(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    options = sorted((name, value) for name, value in os.environ.items() if name.startswith("NUMBA_"))
    root = os.environ.get("TDLAB_CACHE_DIR") or platformdirs.user_cache_dir("tdlab", appauthor=False)
    versions = importlib.metadata.version("numba"), llvmlite.__version__, sys.version_info[:2]
    return Path(root, digest(processor, versions, options))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def file_for(name: str) -> Path:
    """An edit to any file of this package may change any machine code, so it changes the name of every file."""
    return cache_folder() / f"{name}_{_digest_of_this_package()}.code"


@functools.cache
def _digest_of_this_package() -> str:
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def can_write() -> bool:
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return os.access(cache_folder(), os.W_OK)


def read(path: Path) -> bytes | None:
    """What `write` stored, or None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    data, checksum = stored[:-CHECKSUM_SIZE], stored[-CHECKSUM_SIZE:]
    return data if hashlib.sha256(data).digest() == checksum else None


def write(path: Path, data: bytes) -> None:
    """Another process sees the whole file or none of it. If it cannot be written, each start compiles afresh."""
    draft = path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data + hashlib.sha256(data).digest())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        for old in sorted(path.parent.glob("*.code"), key=lambda each: each.stat().st_mtime)[:-MOST_KEPT]:
            old.unlink()
