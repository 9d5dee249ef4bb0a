"""A table of values that was trained elsewhere and written by `numpy.save`."""

import math
from pathlib import Path
from typing import NoReturn

import numpy as np
from numpy.lib import format as npy

from agents.parts import SECOND
from agents.values.backups import DIVERGED
from agents.values.model import Array
from sim.errors import InputError
from sim.run.run import Run
from sim.saving.reading_errors import loading
from sim.settings import Choices
from sim.worlds.world import World

TABLE_SUFFIX = ".npy"
PICKLE_SUFFIXES = (".pkl", ".pickle")
PICKLE_START = b"\x80"


def is_table(path: Path | str) -> bool:
    """Whether the file's name is a table's. A pickle counts, so that its user is told how to convert it."""
    return Path(path).suffix.lower() in (TABLE_SUFFIX, *PICKLE_SUFFIXES)


def refuse_pickle(path: Path) -> None:
    if path.suffix.lower() in PICKLE_SUFFIXES:
        _refuse_code(path)


def _refuse_code(path: Path, reader: str = "pickle.load(open({!r}, 'rb'))") -> NoReturn:
    reading = reader.format(path.as_posix())
    line = f"import pickle, numpy; numpy.save('converted.npy', numpy.array({reading}, float))"
    raise InputError(f'it is a pickle, and opening one can run code. If you trust it, convert it: python -c "{line}"')


def load_table(path: Path, world: World, choices: Choices) -> Run:
    """A fresh tabular run that starts from these values."""
    with loading(path, "a table from numpy.save"):
        refuse_pickle(path)
        if world.shape is None:
            raise InputError(f"a table needs a world whose states can be listed, and those of {world.title} cannot")
        choices = {"agent": "tabular", **choices}
        if choices["agent"] != "tabular":
            raise InputError("a table goes only with the tabular agent")
        run = Run(world, choices)
        values = _checked(_read(path, run), run)
    for name, array in run.memory().items():
        if name in ("model.q", f"{SECOND}.q"):
            array[:] = values
    visits = run.agent.main.visits.entries
    visits["count"], visits["value"] = _used(run), values  # Untried values would be drawn faded, with no arrows.
    return run


def _read(path: Path, run: Run) -> Array:
    """The header is checked first, so the world decides how much is read, and the file does not."""
    if path.exists() and not path.is_file():
        raise InputError("it is not a file")
    with path.open("rb") as file:
        if file.peek(1)[:1] == PICKLE_START:
            _refuse_code(path)
        first_version = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            _refuse_code(path, "numpy.load({!r}, allow_pickle=True).tolist()")
        if dtype.kind not in "fiu":
            raise InputError(f"it holds {dtype!s:.40}, and a table holds real numbers")
        _check_shape(shape, run)
        file.seek(0)
        return npy.read_array(file, allow_pickle=False).astype(float).reshape(-1, run.columns)


def _check_shape(shape: tuple[int, ...], run: Run) -> None:
    axes = run.world.shape or ()
    by_state = list(dict.fromkeys([(math.prod(axes),), axes]))
    of_q, of_v = [(*each, run.actions) for each in by_state], [*by_state, (math.prod(axes), 1)]
    wanted, other = (of_q, of_v) if run.algorithm.by_action else (of_v, of_q)
    if shape in wanted:
        return
    hint = ""
    if shape in other:
        hint = "; for V, use --rule prediction" if run.algorithm.by_action else "; that is the shape of Q"
    elif shape[::-1] == wanted[0]:
        hint = "; save its transpose, table.T"
    needs = f"{run.algorithm.learns} in {run.world.title} needs {' or '.join(map(str, wanted))}"
    raise InputError(f"its shape is {shape!s:.60}, and {needs}{hint}")


def _used(run: Run) -> Array:
    """Walls, exits and missing actions are never read, so they may hold anything."""
    used = np.ones((run.cells.size, run.columns), bool)
    if (table := run.table) is not None:
        used &= table.live[:, None]
        if table.legal is not None and run.algorithm.by_action:
            used &= table.legal
    return used


def _checked(values: Array, run: Run) -> Array:
    used = _used(run)
    if len(bad := np.argwhere(used & ~(np.abs(values) < DIVERGED))):
        state, column = bad[0]
        raise InputError(f"state {state} holds {values[state, column]:g}; values must be numbers below {DIVERGED:g}")
    return np.where(used, values, 0.0)
