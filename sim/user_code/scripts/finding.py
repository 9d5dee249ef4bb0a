"""Finds a script's table among its variables: global, local to a running function, or an object's attributes."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType, ModuleType
from typing import Any

import gymnasium

from sim.errors import InputError
from sim.user_code.scripts.running import is_users_source, script_frames
from sim.user_code.scripts.tables import ScriptTable, fits, state_shape

DEPTH = 2  # As in trainer.agent.q.
LIKE_Q = re.compile(r"^q(?!u)|(^|_)q($|[_\d])|q_?(table|val)|action_?values", re.IGNORECASE)
LIKE_ANOTHER = re.compile(
    r"^(n|c|e|z|pi)($|_)|count|visit|trace|elig|policy|prob|model|reward|return|old|prev|best|cop(y|ies)|hist",
    re.IGNORECASE,
)

Fetch = Callable[[], Any]


class TableError(InputError):
    """It cannot be told which variable is the table, or the one that was named is not a table."""


def find_table(env: Any, name: str | None = None, frames: list[FrameType] | None = None) -> ScriptTable | None:
    """Call it from an observer. None means that there is none yet: a dict may be empty, or be made later."""
    tables = candidates(env, name, frames)
    for keep in (_is_named_q, lambda table: not _is_named_otherwise(table), lambda table: table.dtype.kind == "f"):
        tables = [*filter(keep, tables)] or tables
    if len(tables) > 1:
        names = " or ".join(table.name for table in tables)
        raise TableError(f"the table could be {names}: say which, as in --table {tables[0].name}")
    return tables[0] if tables else None


def candidates(env: Any, name: str | None = None, frames: list[FrameType] | None = None) -> list[ScriptTable]:
    """Every variable that could be the table, each object once. With a `name`, only the one of that name."""
    if not isinstance(getattr(env, "action_space", None), gymnasium.spaces.Discrete):
        return []
    space, actions = getattr(env, "observation_space", None), int(env.action_space.n)
    found: dict[int, ScriptTable] = {}
    misfit = None
    for path, item, fetch in _variables(script_frames() if frames is None else frames):
        if name and not f".{path}".endswith(f".{name}"):
            continue
        if not fits(item, space, actions):
            misfit = item
            continue
        table = ScriptTable(path, fetch, state_shape(space), actions)
        doubtful = not len(item) or _is_named_otherwise(table)
        if (name or _is_named_q(table) or not doubtful) and not (id(item) in found and _is_named_q(found[id(item)])):
            found[id(item)] = table
    if name and not found and misfit is not None:
        raise TableError(f"{name} is not a table with a row for each state and {actions} values in a row")
    return list(found.values())


def variables_of(frames: list[FrameType]) -> dict[str, Any]:
    """What these functions and their modules hold now, by dotted name."""
    return {path: item for path, item, _ in _variables(frames)}


def _is_named_q(table: ScriptTable) -> bool:
    return bool(LIKE_Q.search(table.name.rpartition(".")[2]))


def _is_named_otherwise(table: ScriptTable) -> bool:
    return bool(LIKE_ANOTHER.search(table.name.rpartition(".")[2]))


def _variables(frames: list[FrameType]) -> Iterator[tuple[str, Any, Fetch]]:
    """Outermost first, since those last longest."""
    modules = {id(frame.f_globals): frame for frame in reversed(frames)}
    for frame in modules.values():
        yield from _within(partial(getattr, frame, "f_globals"), "", DEPTH)
    for frame in reversed(frames):
        if frame.f_locals is not frame.f_globals:
            yield from _within(partial(getattr, frame, "f_locals"), "", DEPTH)


def _within(namespace: Fetch, prefix: str, depth: int) -> Iterator[tuple[str, Any, Fetch]]:
    for name, item in list(namespace().items()):
        if not name.startswith("__"):
            fetch = _Variable(namespace, name, item)
            yield prefix + name, item, fetch
            if depth and _is_users_object(item):
                yield from _within(partial(_attributes, fetch), f"{prefix}{name}.", depth - 1)


def _attributes(fetch: Fetch) -> dict[str, Any]:
    item = fetch()
    slots = {name: getattr(item, name, None) for name in getattr(type(item), "__slots__", ())}
    return slots | dict(getattr(item, "__dict__", {}))


def _is_users_object(item: Any) -> bool:
    if isinstance(item, ModuleType):
        return is_users_source(vars(item).get("__file__") or "<built in>")
    kind = item if isinstance(item, type) else type(item)
    library = kind.__module__.partition(".")[0] in ("builtins", "numpy", "torch", "matplotlib", "gymnasium", "typing")
    return not library and not isinstance(item, gymnasium.Env)


class _Variable:
    """Gives a variable's value now, or the last that it had if it has gone or become another kind of thing."""

    def __init__(self, namespace: Fetch, name: str, item: Any) -> None:
        self._namespace, self._name, self._item = namespace, name, item

    def __call__(self) -> Any:
        item, last = self._namespace().get(self._name, self._item), self._item
        if item is not last and type(item) is type(last) and getattr(item, "shape", 0) == getattr(last, "shape", 0):
            self._item = item
        return self._item
