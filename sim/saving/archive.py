"""Saved runs: one zip file of JSON and NumPy arrays. It holds data only, and names no code to load."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np
from numpy.lib import format as npy
from pydantic import BaseModel, ConfigDict, Field

from agents.catalog import FEATURES
from agents.values.model import Array
from sim.errors import InputError
from sim.files import replacing, write_sparing
from sim.run.run import Run
from sim.run.setup import Origin
from sim.saving import version1, version2
from sim.saving.contents import Contents, contents_of, fill
from sim.saving.reading_errors import DAMAGE, loading
from sim.saving.table_file import is_table, refuse_pickle
from sim.saving.validation import LARGEST, first_fault
from sim.saving.world_record import WorldRecord, open_record, record_of
from sim.settings import CUSTOM, Choices, check_choices, is_agent_file

SUFFIX = ".tdlab"
FORMAT = "tdlab-run"
VERSION = 3
UPGRADES = {1: version1.upgraded, 2: version2.upgraded}  # Each turns an older file's contents into today's.
HEAD = "run.json"
TEACHER = "teacher/"
COMPRESSIBLE = 0.5  # An array is compressed if this share of its bytes repeat those of the number before.
HEADER_START = 10  # An array's header starts at this byte, and the two bytes before it give its length.
MAX_ARRAY_HEADER = 4096
MAX_FILE = 2_000_000_000
MAX_HEAD = 16_000_000  # Room for two mazes of the largest size.

Word = Annotated[int, Field(ge=0, lt=2**64)]
Bound = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


class _Stamp(BaseModel):
    format: str
    version: int


class _RunRecord(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    world: WorldRecord
    choices: dict[str, Any]  # The user's own.
    settings: dict[str, Any]  # Every setting, as it was resolved.
    ranges: list[tuple[Bound, Bound]]
    counters: dict[str, bool | int | float] = {}
    arrays: list[str] = []  # No checksum covers a zip file's own list, so an array could be lost unnoticed.
    episode_version: int = 0
    random_state: tuple[Word, Word, Word, Word]  # This is all of SFC64's state, as only whole words are drawn.


class _Head(_Stamp):
    run: _RunRecord
    teacher: _RunRecord | None = None


def check_savable(run: Run) -> None:
    """Raises the error that saving this run would, so that it can be known before any learning is spent."""
    for each in filter(None, (run, run.teacher)):
        if each.custom:
            raise InputError("a run of your own agent cannot be saved, since a saved run holds no code")
        if each.settings.has_users_features:
            raise InputError("a run with your own features cannot be saved, since a saved run holds no code")
        record_of(each.world)


def save_run(run: Run, path: Path | str) -> Path:
    """Writes the whole file or nothing. Returns its path, which is beside `path` if the file there must be kept."""
    check_savable(run)
    return write_sparing(Path(path), SUFFIX, partial(_write, run), partial(_why_keep, run))


def _why_keep(run: Run, path: Path) -> str | None:
    """Why the file must be kept, if it must: a run that has diverged, or has taken no step, replaces no better one."""
    if run.steps and not run.diverged:
        return None
    with suppress(OSError, *DAMAGE), zipfile.ZipFile(path) as archive:
        earlier = _read_head(archive).run.counters
        if earlier["diverged"] or not (earlier["steps"] or run.diverged):
            return None
    return "this run has diverged" if run.diverged else "this run has taken no step"


def _write(run: Run, path: Path) -> None:
    own, arrays = _record(run, "")
    teacher, more = _record(run.teacher, TEACHER) if run.teacher else (None, {})
    head = _Head(format=FORMAT, version=VERSION, run=own, teacher=teacher)
    with replacing(path) as draft, draft.open("wb") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open(HEAD, "w") as entry:
                entry.write(head.model_dump_json(indent=1).encode())
            for name, array in (arrays | more).items():
                _write_array(archive, name, array)
        file.flush()
        os.fsync(file.fileno())


def _write_array(archive: zipfile.ZipFile, name: str, array: Array) -> None:
    array = np.ascontiguousarray(array)
    data = array.reshape(-1).view(np.uint8)
    # Learned numbers are slow to compress and hardly shrink; rows that were never touched are all alike.
    repeats = np.count_nonzero(data[8:] == data[:-8])
    archive.compression = zipfile.ZIP_DEFLATED if repeats > COMPRESSIBLE * len(data) else zipfile.ZIP_STORED
    with archive.open(f"{name}.npy", "w") as entry:
        npy.write_array_header_1_0(entry, npy.header_data_from_array_1_0(array))
        entry.write(data.data)


def _without_code(choices: Choices) -> dict[str, Any]:
    """An agent that has no use for a user's features may still have been given them."""
    return {name: value for name, value in choices.items() if name != "features" or value in FEATURES}


def _record(run: Run, prefix: str) -> tuple[_RunRecord, dict[str, Array]]:
    origin, contents = run.origin, contents_of(run)
    record = _RunRecord(
        world=record_of(run.world),
        choices=_without_code(run.choices),
        settings=_without_code(origin.settings),
        ranges=list(zip(origin.low, origin.high, strict=True)),
        counters=contents.counters,
        arrays=list(contents.arrays),
        episode_version=contents.episode_version,
        random_state=run.rng.bit_generator.state["state"]["state"].tolist(),
    )
    return record, {prefix + name: array for name, array in contents.arrays.items()}


def load_run(path: Path | str) -> Run:
    path = Path(path)
    with loading(path, "a saved run"):
        refuse_pickle(path)
        if is_table(path):
            raise InputError("a table does not say which world it is for; give it with --load, and add --world")
        if path.stat().st_size > MAX_FILE:
            raise InputError(f"the file is larger than the limit of {MAX_FILE / 1e9:g} GB")
        if not path.is_file():
            raise InputError("it is not a file")
        with zipfile.ZipFile(path) as archive:
            head = _read_head(archive)
            teacher = _rebuild(head.version, head.teacher, archive, TEACHER, None) if head.teacher else None
            return _rebuild(head.version, head.run, archive, "", teacher)


def _read_head(archive: zipfile.ZipFile) -> _Head:
    with _open(archive, HEAD) as entry:
        text = entry.read(MAX_HEAD + 1)
    if len(text) > MAX_HEAD:
        raise InputError(f"its description is larger than the limit of {MAX_HEAD / 1e6:g} MB")
    stamp = _Stamp.model_validate_json(text)
    if stamp.format != FORMAT or stamp.version < 1:
        raise ValueError(stamp)
    if stamp.version > VERSION:
        raise InputError(f"it was saved by a newer TD Lab (format {stamp.version}; this one reads {VERSION}); upgrade")
    return _Head.model_validate_json(text)


def _open(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Other methods of compression do not keep to the size that a read asks for."""
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(name)
    return archive.open(name)


def _rebuild(version: int, record: _RunRecord, archive: zipfile.ZipFile, prefix: str, teacher: Run | None) -> Run:
    """Builds a fresh run from the record, so that the file decides no array's size, and then fills its arrays."""
    world, settings = open_record(record.world), check_choices(record.settings)
    if settings.get("agent") == CUSTOM:
        raise InputError("it asks for a user's own agent, which a saved run cannot hold")
    if any(is_agent_file(each.get("features")) for each in (settings, check_choices(record.choices))):
        raise InputError("it asks for a user's own features, which a saved run cannot hold")
    low, high = zip(*record.ranges, strict=True)
    if len(low) != len(world.variables(world.resolve({}))) or min(np.subtract(high, low)) < 1 / LARGEST:
        raise InputError("the file is damaged (ranges)")
    run = Run(world, record.choices, teacher=teacher, origin=Origin(settings, low, high))
    # A file may hold a network's numbers in 64 bits. They are rounded to 32 as they are filled in.
    arrays = _Arrays(archive, prefix, most_bytes=2 * max(array.nbytes for array in run.memory().values()))
    if not all(name in arrays for name in record.arrays):
        raise InputError("the file is damaged (an array is missing)")
    saved = Contents(record.counters, arrays, record.episode_version)
    fill(run, UPGRADES[version](saved, run) if version in UPGRADES else saved)
    if name_at_fault := first_fault(run):
        raise InputError(f"the file is damaged ({name_at_fault})")
    state = {"state": np.array(record.random_state, np.uint64)}
    run.rng.bit_generator.state = {**run.rng.bit_generator.state, "state": state}
    for handler in run.handlers:
        handler.reinstate(None)
    return run


class _Arrays(Mapping[str, Array]):
    """A file's arrays, each read when it is asked for."""

    def __init__(self, archive: zipfile.ZipFile, prefix: str, most_bytes: int) -> None:
        self._archive, self._most_bytes = archive, most_bytes
        entries = (name for name in archive.namelist() if name.startswith(prefix) and name.endswith(".npy"))
        self._entries = {name.removeprefix(prefix).removesuffix(".npy"): name for name in entries}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Array:
        with _open(self._archive, self._entries[name]) as entry:
            whole = entry.read(self._most_bytes + MAX_ARRAY_HEADER)  # Reading to the end checks the checksum.
        start = HEADER_START + int.from_bytes(whole[HEADER_START - 2 : HEADER_START], "little")
        shape, by_column, dtype = _array_layout(whole[: min(start, MAX_ARRAY_HEADER)])
        return np.frombuffer(whole, dtype, offset=start).reshape(shape, order="F" if by_column else "C")


@lru_cache(maxsize=256)  # Most of a run's arrays share a few layouts, and parsing one takes longer than reading it.
def _array_layout(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    file = io.BytesIO(header)
    if npy.read_magic(file) != (1, 0):
        raise ValueError("an array has another version of NumPy's format")
    return npy.read_array_header_1_0(file)
