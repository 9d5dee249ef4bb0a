"""Records what an instrumented script writes. Any container that it puts numbers into may be a table of values."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.homework.recording.declared import declared_by, is_named_as_values, is_named_otherwise
from sim.homework.recording.records import WORLD, ArrayWrite, Place, Write
from sim.homework.recording.script_steps import ScriptSteps
from sim.homework.recording.tables import NUMBERS, RecordedTable, Row, State, plain
from sim.homework.recording.variables import Variables, names_of, variables_of
from sim.homework.running.instrumenting import Site
from sim.homework.running.source import script_frames

CONTAINERS = (np.ndarray, dict, list)
STATE_TYPES = (int, str, tuple, list, np.integer, np.ndarray)
# A line that writes to more containers than this in a row, each during one step only, makes temporaries and no table.
MOST_TEMPORARIES = 8
MOST_ARRAY_WRITES = 8  # No more changes to whole arrays are recorded after one step.
MOST_BIASES = 8  # A list with no more entries than this may hold a bias for each action.
READ_EVERY = 100  # The script's variables are read at most once in this many steps.
LARGEST_COPY = 5000  # An array with more numbers than this is not copied.
MOST_COPIED = 1_000_000  # Copying an array stops once this many numbers have been copied from it.


@dataclass(eq=False)
class WritingLine:
    """A line that writes into containers."""

    place: Place | None
    name: str
    may_learn: bool  # Whether it looks like an update of values, and not like a count or a log.
    root: Any = None  # This is the container that it last wrote to.
    writes: int = 0
    step: int = -1  # That container was first written to at this step.
    gammas: set[float] = field(default_factory=set)  # The script had these values of γ while this line ran.
    short_lived: int = 0  # This counts the containers in a row that were each written to in one step alone.
    owner: Any = None  # The table whose rows these containers are, if the line reaches them by another name.
    keys: dict[int, Any] = field(default_factory=dict)  # Each row's key in the owner, by the row's id.


class ScriptRecorder(ScriptSteps):
    def __init__(self) -> None:
        super().__init__()
        self.writers: dict[int, WritingLine] = {}
        self.first_variables: Variables = []  # These are the script's variables at its first step.
        self._tables: dict[int, RecordedTable] = {}  # By the id of a container, which the table keeps alive.
        # For each table: a step's number, and the state that each variable which may hold S′ then named.
        self._ahead: dict[RecordedTable, tuple[int, dict[str, State | None]]] = {}
        # Each array has its latest copy, with the step at which it was written.
        self._arrays: dict[str, tuple[int, Array]] = {}
        self._copied = Counter[str]()
        self._read_at = -READ_EVERY

    def between_steps(self) -> None:
        if not self.first_variables:
            self.first_variables = variables_of(script_frames())

    # What the instrumented script calls

    def into(self, number: int, root: Any, *keys: Any) -> Any:
        """The container that the script is about to write to, or one that stands in for it and reports."""
        container = root
        for key in keys:
            container = container[key]
        if self.in_environment or not isinstance(root, CONTAINERS):
            return container
        if (writer := self.writers.get(number)) is None:
            site = self.sites[number]
            writer = self.writers[number] = WritingLine(Place(site.file, site.line), site.text, _may_learn(site, root))
        writer.writes += 1
        if writer.may_learn:
            self.before_learning()
        # Reading the variables is slow, so it is done at writes 1, 2, 4, 8 and so on. This also reaches planning, which
        # takes no step.
        if writer.writes.bit_count() == 1:
            writer.gammas |= set(declared_by(variables_of(script_frames())).gammas)
        if root is not writer.root:
            writer.short_lived = (writer.short_lived + 1) * (self.steps <= writer.step + 1)
            writer.root, writer.step = root, self.steps
        self.has_written = True
        if writer.short_lived > MOST_TEMPORARIES and writer.owner is None and not _is_view(root):
            return container
        is_new = self.episode is not None and id(root) not in self._tables and writer.owner is None
        return _Reporting(self, writer, keys, container) if self.step or is_new else container

    def changed(self, number: int, array: Any) -> None:
        """Notes that the script has changed a whole variable, as in `W += x`."""
        if self.step and isinstance(array, np.ndarray) and not self.in_environment:
            site = self.sites[number]
            self._add_array(site.text, array, Place(site.file, site.line), sys._getframe(1))

    # Recording

    def write(self, writer: WritingLine, keys: tuple[Any, ...], container: Any, value: Any, frame: FrameType) -> None:
        """Makes the script's assignment, and records it."""
        key = keys[-1]
        if isinstance(value, np.ndarray) and value.size == 1 and not _has_slice(key):
            number = value.item()
        elif not isinstance(number := value, NUMBERS) or isinstance(value, bool) or _has_slice(key):
            is_new = isinstance(container, dict) and key not in container
            assign(container, key, value)
            if self.step and isinstance(value, np.ndarray) and not is_new:
                self._add_array(writer.name, writer.root, writer.place, frame)
            return
        root, keys = self._in_table(writer, keys, frame)
        table = self._table(root, keys, writer, frame)
        state, column = table.split(keys) if self.step and table.fits(keys) else (None, None)
        row = None if column is None else table.row(state) if table.has_rows else _one_entry(container, key, column)
        if state is None or row is None:
            assign(container, key, value)
            return
        if isinstance(container, dict) and key in container:
            row[column] = float(container[key])  # The table may not have been known to have this column.
        ahead = self._rows_ahead(table, state, frame)
        assign(container, key, value)
        if isinstance(after := container[key], NUMBERS) or (isinstance(after, np.ndarray) and after.size == 1):
            stored = float(after.item() if isinstance(after, np.ndarray) else after)
            rounded = float(number) if isinstance(after, np.integer) and stored != number else None
            self.add_write(Write(table, state, column, row, stored, writer.place, ahead, self.rewards, rounded))
            self._read_variables(frame)

    def _in_table(self, writer: WritingLine, keys: tuple[Any, ...], frame: FrameType) -> tuple[Any, tuple[Any, ...]]:
        """After `row = Q[s]`, a write to `row[a]` is one to `Q[s][a]`."""
        root = writer.root
        if _is_view(root):
            offset = (root.ctypes.data - root.base.ctypes.data) // root.itemsize
            return root.base, (tuple(map(int, np.unravel_index(offset, root.base.shape)[:-1])) + keys[-1:],)
        if id(root) in self._tables or len(keys) > 1:
            return root, keys
        if id(root) not in writer.keys:
            owners = [writer.owner] if writer.owner else (item for _, item in variables_of(script_frames(frame)))
            for owner in (each for each in owners if isinstance(each, dict | list)):
                rows = owner.items() if isinstance(owner, dict) else enumerate(owner)
                if id(root) in (found := {id(row): key for key, row in rows}):
                    writer.owner, writer.keys = owner, found
                    break
        return (writer.owner, (writer.keys[id(root)], *keys)) if id(root) in writer.keys else (root, keys)

    def _table(self, root: Any, keys: Sequence[Any], writer: WritingLine, frame: FrameType) -> RecordedTable:
        if id(root) not in self._tables:
            names = [*names_of(root, variables_of(script_frames(frame))), writer.name]
            space = getattr(self.episode and self.episode.world.env, "action_space", None)
            self._tables[id(root)] = RecordedTable(names, root, keys, int(np.ravel(getattr(space, "n", 0))[0]))
            self.add_table(self._tables[id(root)])
            self._read_at = -READ_EVERY
        return self._tables[id(root)]

    def _rows_ahead(self, table: RecordedTable, state: State, frame: FrameType) -> dict[str, tuple[State, Row]]:
        """The row of each variable that may hold S′. One is ruled out once the next write is to another row."""
        assert self.step and self.episode
        step, earlier = self._ahead.get(table, (-1, None))
        if step == self.steps or not table.has_rows:
            return {}
        variables = frame.f_locals
        if earlier is None:
            names = [WORLD, *(name for name, value in variables.items() if isinstance(value, STATE_TYPES))]
        elif step == self.steps - 1 and len(self.episode.steps) > 1:
            names = [name for name, guess in earlier.items() if guess == state or name == WORLD]
        else:
            names = list(earlier)
        states, rows, found = dict[str, State | None](), dict[State | None, Row | None](), {}
        for name in names:
            named = states[name] = table.state_of(self.state if name == WORLD else plain(variables.get(name)))
            row = rows[named] = rows.get(named) or table.row(named)
            if named and row is not None:
                found[name] = named, row
        self._ahead[table] = self.steps, states
        return found

    def _read_variables(self, frame: FrameType) -> None:
        if self.episode and self.episode.declared is None and self.steps >= self._read_at + READ_EVERY:
            self.episode.declared, self._read_at = declared_by(variables_of(script_frames(frame))), self.steps

    def _add_array(self, name: str, array: Any, place: Place | None, frame: FrameType) -> None:
        """The array as it was before is known if its last write came in this step or the one before."""
        assert self.step is not None
        before, after, vectors = None, None, {}
        if self._copied[name] < MOST_COPIED and (after := _small_copy(array)) is not None:
            self._copied[name] += after.size
            step, before = self._arrays.get(name, (-2, after))
            before = before if step >= self.steps - 1 and before.shape == after.shape else None
            self._arrays[name] = self.steps, after
            vectors = {
                name: value.astype(float).ravel()
                for name, value in frame.f_locals.items()
                if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.size in after.shape
            }
            self._read_variables(frame)
        if len(self.step.array_writes) < MOST_ARRAY_WRITES:
            self.step.array_writes.append(ArrayWrite(name, before, after, place, vectors))


class _Reporting:
    """Stands in for the container in one assignment."""

    __slots__ = ("_container", "_keys", "_recorder", "_writer")

    def __init__(self, recorder: ScriptRecorder, writer: WritingLine, keys: tuple[Any, ...], container: Any) -> None:
        self._recorder, self._writer, self._keys, self._container = recorder, writer, keys, container

    def __getitem__(self, key: Any) -> Any:
        return self._container[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(self._container, CONTAINERS):
            self._recorder.write(self._writer, (*self._keys, key), self._container, value, sys._getframe(1))
        else:
            assign(self._container, key, value)


def _may_learn(site: Site, root: Any) -> bool:
    """Whether the line's target is named as values, or is a float array that is not named as something else."""
    is_float_table = isinstance(root, np.ndarray) and root.ndim > 1 and root.dtype.kind == "f"
    return is_named_as_values(site.text) or (is_float_table and not is_named_otherwise(site.text))


def assign(container: Any, key: Any, value: Any) -> None:
    """The script's own assignment. An error here is the script's, and not the recorder's."""
    container[key] = value


def _is_view(root: Any) -> bool:
    """Whether the container is one row of a larger array."""
    base = getattr(root, "base", None)
    if not isinstance(base, np.ndarray) or base.ndim < 2:
        return False
    return root.shape == base.shape[-1:] and root.flags.c_contiguous and base.flags.c_contiguous


def _has_slice(key: Any) -> bool:
    """Whether the key names more than one entry."""
    for part in key if isinstance(key, tuple) else (key,):
        if isinstance(part, (slice, list)) or part is ... or getattr(part, "size", 1) != 1:
            return True
    return False


def _one_entry(container: Any, key: Any, column: Any) -> Row | None:
    """A short list is read whole, since it may hold a bias for each action."""
    if isinstance(container, dict):
        return {column: float(container[key])} if isinstance(container.get(key), NUMBERS) else {}
    try:
        if len(container) <= MOST_BIASES:
            return dict(enumerate(map(float, container)))
        return {column: float(container[key])}
    except (LookupError, TypeError, ValueError):
        return None


def _small_copy(array: Any) -> Array | None:
    """A copy of the weights, unless they are large. They may be a list or dict with an array for each action."""
    rows = list(array.values()) if isinstance(array, dict) else array
    try:
        return np.array(rows, float) if len(rows) * np.size(rows[0]) <= LARGEST_COPY else None
    except (LookupError, TypeError, ValueError):
        return None
