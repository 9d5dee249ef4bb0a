"""Reads and writes the rows of a script's table, however it is stored. Reading never adds a row to a defaultdict."""

import math
from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

State = tuple[Any, ...]  # The parts of a key that are not the action.
Row = dict[Hashable, float]  # The keys are the actions, as the script names them.

MOST_VARIABLES = 64
MOST_COLUMNS = 1000
NUMBERS = (float, int, np.floating, np.integer)


def plain(value: Any) -> Any:
    """A state or an action as numbers, text and tuples, which the script cannot change afterwards. Otherwise None."""
    if type(value) is int or isinstance(value, str):
        return value
    if type(value) is np.int64:  # This is what argmax gives, and the general way below is several times slower.
        return int(value)
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind != "O":
        return tuple(value.tolist()) if len(value) <= MOST_VARIABLES else None
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist() if value.size <= MOST_VARIABLES else None
    if isinstance(value, dict):
        value = [*value.values()]
    if isinstance(value, tuple | list):
        return tuple(map(plain, value)) if len(value) <= MOST_VARIABLES else None
    return value if isinstance(value, Hashable) else None


class RecordedTable:
    """`keys` lead from `root` to any one of its entries, as `Q[s][a]` has two and `Q[s, a]` has one."""

    def __init__(self, names: Sequence[str], root: Any = None, keys: Sequence[Any] = (0, 0), actions: int = 0) -> None:
        self.names, self.root = names, root
        self.columns: dict[Hashable, None] = {}  # These are all the columns that have been seen, in order.
        # A tuple is several parts of a key in Q[s, a], but one state or one action in Q[s][a].
        self._whole_keys = isinstance(root, dict) and len(keys) > 1
        self._sizes, shape = self._sizes_of(keys), nested_shape(root)
        self._action_first = len(shape) > 1 and shape[0] == actions != shape[-1]
        self._example_state = self.split(keys)[0]
        self._shape = shape[1:] if self._action_first else shape[:-1]
        self.has_rows = bool(self._example_state)
        if isinstance(root, dict) and self._sizes[-1]:
            self.columns = dict.fromkeys(plain(key[-1]) for key in root if isinstance(key, tuple) and key)

    @property
    def name(self) -> str:
        return self.names[0]

    def is_called(self, name: str) -> bool:
        return any(f".{each}".endswith(f".{name}") for each in self.names)

    def fits(self, keys: Sequence[Any]) -> bool:
        """Whether these keys have the same form as those that the table was first written with."""
        return self._sizes_of(keys) == self._sizes

    def _sizes_of(self, keys: Sequence[Any]) -> list[int]:
        """How many parts each key has, or 0 for a key that is one whole."""
        return [len(key) if isinstance(key, tuple) and not self._whole_keys else 0 for key in keys]

    def split(self, keys: Sequence[Any]) -> tuple[State, Hashable]:
        """The state and the action of an entry, whose keys must fit."""
        parts: tuple[Any, ...] = ()
        for key, size in zip(keys, self._sizes, strict=True):
            parts += tuple(map(plain, key)) if size else (plain(key),)
        return (parts[1:], parts[0]) if self._action_first else (parts[:-1], parts[-1])

    def state_of(self, observation: Any) -> State | None:
        """The row that a `plain` observation would most likely have. Nothing says that the script uses that one."""
        example = self._example_state
        if observation is None or not example:
            return None
        if len(example) == 1:
            return (str(observation) if isinstance(example[0], str) else observation,)
        if isinstance(observation, tuple):
            return observation if len(observation) == len(example) else None
        if type(observation) is int and 0 <= observation < math.prod(self._shape) and len(self._shape) == len(example):
            return tuple(map(int, np.unravel_index(observation, self._shape)))  # Such as a grid's row and column.
        return None

    def row(self, state: State | None) -> Row | None:
        """The entries that it holds now, or None if this cannot be one of its states."""
        try:
            return None if state is None else self._row(state)
        except (LookupError, TypeError, ValueError):
            return None

    def _row(self, state: State) -> Row:
        if isinstance(self.root, np.ndarray):
            numbers = self.root[(slice(None), *state) if self._action_first else state]
            if numbers.ndim != 1 or len(numbers) > MOST_COLUMNS:
                raise ValueError(state)
            return dict(enumerate(numbers.tolist()))
        if self._action_first or self._sizes[-1]:  # Each entry has a key of its own.
            columns = range(len(self.root)) if self._action_first else list(self.columns)[:MOST_COLUMNS]
            found = ((column, _look_up(self.root, self._keys(state, column))) for column in columns)
            return {column: float(value) for column, value in found if value is not None}
        row = _look_up(self.root, self._keys(state, None)[:-1], making=True)
        if row is not None and len(row) > MOST_COLUMNS:
            raise ValueError(state)
        pairs = row.items() if isinstance(row, dict) else enumerate(() if row is None else row)
        return {column: float(value) for column, value in pairs}

    def put(self, state: State, column: Hashable, value: float) -> None:
        """The entry must be one that `row` gives."""
        *path, key = self._keys(state, column)
        container = self.root
        for each in path:
            container = container[each]
        container[key] = value

    def has_one_row_many_times(self) -> bool:
        """Whether every row is the same list, as in `[[0] * 4] * 16`."""
        rows = list(self.root.values()) if isinstance(self.root, dict) else self.root
        is_nested = isinstance(rows, list) and len(rows) > 2 and isinstance(rows[0], list | dict | np.ndarray)
        return is_nested and all(row is rows[0] for row in rows)

    def default(self) -> float:
        """What an entry that is not there yet counts as."""
        made = self.root
        while getattr(made, "default_factory", None):
            made = made.default_factory()
        return float(made) if isinstance(made, NUMBERS) else 0.0

    def _keys(self, state: State, column: Hashable) -> list[Any]:
        parts = iter((column, *state) if self._action_first else (*state, column))
        return [tuple(next(parts) for _ in range(size)) if size else next(parts) for size in self._sizes]


def table_in(names: Sequence[str], item: Any, actions: int) -> RecordedTable | None:
    """The table that a variable holds, going by its first entry, if it has a value for each of so many actions."""
    keys, value = list[Any](), item
    while isinstance(value, dict | list | np.ndarray) and getattr(value, "shape", [1]) and len(value) and len(keys) < 9:
        keys.append(next(iter(value)) if isinstance(value, dict) else 0)
        value = value[keys[-1]]
    if not (keys and isinstance(value, Real)):
        return None
    table = RecordedTable(names, item, keys, actions)
    row = table.row(table.split(keys)[0]) if table.has_rows else None
    sparse = isinstance(item, dict) and not isinstance(next(iter(item.values())), list | np.ndarray)
    return table if row and (len(row) == actions or (sparse and len(row) < actions)) else None


def nested_shape(item: Any) -> tuple[int, ...]:
    """The shape of an array of numbers, or of lists of them. Anything else has none."""
    if isinstance(item, np.ndarray):
        return item.shape if item.dtype.kind in "fiu" else ()
    if not isinstance(item, list) or not item:
        return ()
    if isinstance(item[0], Real):
        return (len(item),)
    inner = nested_shape(item[0])
    return (len(item), *inner) if inner else ()


def _look_up(container: Any, keys: Iterable[Any], making: bool = False) -> Any:
    """With `making`, a missing row is the one that a defaultdict would make."""
    for key in keys:
        if not isinstance(container, dict) or key in container:
            container = container[key]
        elif making and (factory := getattr(container, "default_factory", None)):
            container = factory()
        else:
            return None
    return container
