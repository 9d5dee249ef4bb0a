"""Finds the lesson that a name means."""

import difflib
import os
import tomllib
from pathlib import Path

from assets import ASSETS
from sim.errors import InputError

SUFFIX = ".toml"


def bundled_lessons() -> dict[str, Path]:
    """By name, in teaching order: 03-alpha.toml is the third, and is called alpha."""
    return {path.stem.partition("-")[2]: path for path in sorted((ASSETS / "lessons").glob(f"*{SUFFIX}"))}


def lesson_menu() -> list[tuple[str, str]]:
    return [
        (f"{number}. {tomllib.loads(path.read_text(encoding='utf-8'))['title']}", str(path))
        for number, path in enumerate(bundled_lessons().values(), 1)
    ]


def find_lesson(name: str) -> Path:
    """A bundled lesson's name or number, or a file's path."""
    named = bundled_lessons()
    known = named | {str(number): path for number, path in enumerate(named.values(), 1)}
    if name in known:
        return known[name]
    if os.path.isfile(name):  # noqa: PTH113  Unlike Path.is_file, it accepts a name that is too long.
        return Path(name)
    close = difflib.get_close_matches(name.lower(), named, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose {', '.join(named)} or a {SUFFIX} file"
    raise InputError(f"there is no lesson or file called {name[:300]!r}; {hint}")
