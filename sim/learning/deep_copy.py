"""Deep copies of a user's agent, for stepping back and for looking without touching.

`copy.deepcopy` is ten times slower, and shares closures: a copy of `defaultdict(lambda: self.rng.random(4))` would
still draw from the original's generator. The pickled bytes stay in memory; no file ever holds or supplies them.
"""

import io
import pickle
from contextlib import suppress
from types import CellType, FunctionType, ModuleType
from typing import Any, cast


class Frozen:
    """An object as it is now. Each `thaw` gives a new copy of that."""

    def __init__(self, original: Any) -> None:
        buffer = io.BytesIO()
        freezer = _Freezer(buffer)
        freezer.dump(original)
        self._bytes, self._code = buffer.getvalue(), freezer.code

    def thaw(self) -> Any:
        return _Thawer(self._bytes, self._code).load()


def _shared(index: int) -> Any:
    """Stands in the bytes for a class, function or module. `_Thawer` puts the real lookup in its place."""


def _is_closure(code: Any) -> bool:
    """One that was made as the agent ran. A decorated function in a module is code like any other."""
    return isinstance(code, FunctionType) and bool(code.__closure__) and "<locals>" in code.__qualname__


def _with_new_cells(function: FunctionType) -> FunctionType:
    cells = tuple(CellType() for _ in function.__closure__ or ())
    twin = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__, cells)
    twin.__kwdefaults__, twin.__qualname__ = function.__kwdefaults__, function.__qualname__
    vars(twin).update(vars(function))
    return twin


def _fill_cells(function: FunctionType, contents: dict[int, Any]) -> None:
    for index, value in contents.items():
        function.__closure__[index].cell_contents = value  # type: ignore[index]


class _Freezer(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer, pickle.HIGHEST_PROTOCOL)
        self.code: list[Any] = []

    def reducer_override(self, obj: Any) -> Any:
        if obj is _shared or not isinstance(obj, type | FunctionType | ModuleType):
            return NotImplemented
        self.code.append(obj)
        reference = _shared, (len(self.code) - 1,)
        if not _is_closure(obj):
            return reference
        contents = {}
        for index, cell in enumerate(cast(FunctionType, obj).__closure__ or ()):
            with suppress(ValueError):  # A variable that has no value yet.
                contents[index] = cell.cell_contents
        return *reference, contents, None, None, _fill_cells  # Filled afterwards, as they may lead back to it.


class _Thawer(pickle.Unpickler):
    def __init__(self, data: bytes, code: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._code = code

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared.__name__):
            return self._look_up
        return super().find_class(module, name)

    def _look_up(self, index: int) -> Any:
        code = self._code[index]
        return _with_new_cells(code) if _is_closure(code) else code
