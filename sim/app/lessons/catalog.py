"""The bundled lessons: their order as a course, which one a name means, and which the user has finished."""

import difflib
import os
import tomllib
from contextlib import suppress
from pathlib import Path

from assets import ASSETS
from sim.errors import InputError
from sim.files import read_text
from sim.views.controls import MenuItem

SUFFIX = ".toml"
MAX_BYTES = 1_000_000
CHAPTERS = {
    "Start with the tour": "tour",
    "Values and their update": "bellman policy-iteration update alpha convergence",
    "Prediction and control": "monte-carlo batch prediction windy cliff double-q change",
    "Looking further ahead": "n-step lambda-return traces",
    "Planning": "dyna dyna-plus sweeping",
    "Beyond tables": "bins features weights mountain-car baird",
    "Networks and policies": "neural deep-q policy-gradient",
}
FINISHED = "finished-lessons"  # A folder with an empty file for each, so that two windows cannot undo each other.


def bundled_lessons() -> dict[str, Path]:
    """Each bundled lesson's file by its name, in order of number. 03-alpha.toml is lesson 3, and is called alpha."""
    return {path.stem.partition("-")[2]: path for path in sorted((ASSETS / "lessons").glob(f"*{SUFFIX}"))}


def course() -> dict[str, str]:
    """Each bundled lesson's chapter, in the order in which to take them. A lesson that no chapter lists comes last."""
    bundled = bundled_lessons()
    listed = {name: chapter for chapter, names in CHAPTERS.items() for name in names.split() if name in bundled}
    return listed | {name: "More" for name in bundled if name not in listed}


def lesson_menu(state_folder: Path | None = None) -> list[MenuItem]:
    paths = bundled_lessons()
    return [
        MenuItem(title_of(paths[name]), ("open", str(paths[name])), chapter, done=is_finished(name, state_folder))
        for name, chapter in course().items()
    ]


def title_of(path: Path) -> str:
    """A lesson's title. One that cannot be read goes by its file's name, until opening it reports the mistake."""
    try:
        return " ".join(str(tomllib.loads(read_text(path, MAX_BYTES))["title"]).split())[:80]
    except (ValueError, KeyError, RecursionError):
        return path.name


def find_lesson(name: str, folder: Path = Path()) -> Path:
    """The file that a user means by a bundled lesson's name or number, or by a path."""
    named = bundled_lessons()
    known = named | {path.stem.partition("-")[0].lstrip("0"): path for path in named.values()}
    if name in known:
        return known[name]
    if os.path.isfile(folder / name):  # noqa: PTH113  Unlike Path.is_file, it accepts a name that is too long.
        return folder / name
    close = difflib.get_close_matches(name.lower(), named, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose {', '.join(course())} or a {SUFFIX} file"
    raise InputError(f"there is no lesson or file called {name[:300]!r}; {hint}")


def _bundled_name(path: Path) -> str | None:
    return next((name for name, each in bundled_lessons().items() if each.resolve() == path.resolve()), None)


def next_in_course(path: Path) -> Path | None:
    order, name = list(course()), _bundled_name(path)
    return bundled_lessons()[order[order.index(name) + 1]] if name and name != order[-1] else None


def is_finished(name: str, state_folder: Path | None) -> bool:
    return state_folder is not None and os.path.isfile(state_folder / FINISHED / name)  # noqa: PTH113  It never raises.


def note_finished(path: Path, state_folder: Path | None) -> None:
    if state_folder and (name := _bundled_name(path)):
        with suppress(OSError):  # A folder that cannot be written costs only the tick.
            (state_folder / FINISHED).mkdir(parents=True, exist_ok=True)
            (state_folder / FINISHED / name).touch()
