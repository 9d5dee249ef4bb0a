"""Checksums for cached machine code, which would crash the process if it were loaded damaged.

A checksum goes at the end of its file. The files are pickles, and `pickle` reads no further than its own end.
"""

import hashlib
import os
from pathlib import Path

SIZE = hashlib.sha256().digest_size


def is_intact(data: bytes) -> bool:
    return hashlib.sha256(data[:-SIZE]).digest() == data[-SIZE:]


def write_with_checksum(path: Path, data: bytes) -> None:
    """Another process sees the whole file or none of it."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(data + hashlib.sha256(data).digest())
    draft.replace(path)
