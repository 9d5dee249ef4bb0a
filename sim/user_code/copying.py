"""Deep copies of a user's agent, for stepping back and for reading it without changing it.

`copy.deepcopy` is ten times slower, and shares closures: a copy of `defaultdict(lambda: self.rng.random(4))` would
still draw from the original's generator. The pickled bytes stay in memory; no file ever holds or supplies them.
"""

import io
import pickle
from collections import defaultdict
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle  # type: ignore[import-untyped]

from agents.jit.garbage import no_collecting
from sim.user_code.rows_on_demand import RowsOnDemand

MANY_ROWS = 2000
_code_by_id: WeakValueDictionary[int, Any] = WeakValueDictionary()


class Frozen:
    """An object as it is now. Each `thaw` gives a new copy of that."""

    def __init__(self, original: Any) -> None:
        buffer = _Buffer()
        pickler = _Pickler(buffer)
        pickler.dump(original)
        self._bytes = buffer.getvalue()
        self._kept_alive = pickler.shared  # The bytes name shared code by its id, so that code must outlive them.

    def thaw(self) -> Any:
        with no_collecting():  # A large table is a great many objects.
            return pickle.loads(self._bytes)


def copy_for_reading(original: Any) -> Any:
    """A copy that holds good until the original changes. A large dictionary's rows are copied only as they are read."""
    attributes = getattr(original, "__dict__", {}).values()
    tables = {id(each): each for each in attributes if type(each) in (dict, defaultdict) and len(each) > MANY_ROWS}
    if not tables:
        return Frozen(original).thaw()
    copies = {key: RowsOnDemand(None, table) for key, table in tables.items()}

    class Pickler(_Pickler):
        def persistent_id(self, obj: Any) -> Any:
            return (id(obj), getattr(obj, "default_factory", None)) if id(obj) in tables else None

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, pid: Any) -> Any:
            table = copies[pid[0]]
            table.default_factory = pid[1]
            return table

    pickler = Pickler(buffer := _Buffer())
    pickler.dump(original)
    return Unpickler(io.BytesIO(buffer.getvalue())).load()


class _Buffer(io.BytesIO):
    def write(self, chunk: Any) -> int:
        """This method is written in Python so that other threads have a turn during a long copy."""
        return super().write(chunk)


class _Pickler(cloudpickle.Pickler):
    """Copies data and shares code.

    Left alone, cloudpickle would cut closures off from their module's globals and imports, and would replace the
    methods of a class that was defined in a notebook.
    """

    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer)
        self.shared: list[Any] = []
        self._bare: dict[FunctionType, FunctionType] = {}  # Each closure without its globals, for cloudpickle to copy.
        self._bare_ids: set[int] = set()

    def reducer_override(self, obj: Any) -> Any:
        if not isinstance(obj, type | FunctionType | ModuleType) or obj is _shared or id(obj) in self._bare_ids:
            return super().reducer_override(obj)
        self.shared.append(_code_by_id.setdefault(id(obj), obj))
        if isinstance(obj, FunctionType) and "<locals>" in obj.__qualname__:
            bare = self._bare.setdefault(obj, _with_globals(obj, {}))
            self._bare_ids.add(id(bare))
            return _with_globals_of, (bare, id(obj))
        return _shared, (id(obj),)


def _shared(key: int) -> Any:
    return _code_by_id[key]


def _with_globals_of(function: FunctionType, key: int) -> FunctionType:
    return _with_globals(function, _shared(key).__globals__)


def _with_globals(function: FunctionType, namespace: dict[str, Any]) -> FunctionType:
    twin = FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, function.__closure__)
    twin.__module__ = function.__module__  # With none, cloudpickle would search every loaded module for it.
    twin.__kwdefaults__, twin.__dict__ = function.__kwdefaults__, function.__dict__
    return twin
