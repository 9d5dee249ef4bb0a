"""Lists a running script's variables: global, local to a running function, and their objects' attributes."""

from collections.abc import Iterator, Mapping, Sequence
from types import FrameType, ModuleType
from typing import Any

from sim.homework.recording.declared import is_named_as_values
from sim.homework.running.source import is_users_source

DEPTH = 2  # As in trainer.agent.q.
MOST_SETTINGS = 50  # A larger dict is a table, and not a set of named settings.
LIBRARIES = {"builtins", "numpy", "torch", "matplotlib", "gymnasium", "typing", "collections", "tqdm", "sim"}

Variables = list[tuple[str, Any]]


def variables_of(frames: Sequence[FrameType]) -> Variables:
    """By dotted name. `frames` are innermost first, and the variables outermost first, since those last longest."""
    modules = {id(frame.f_globals): frame.f_globals for frame in reversed(frames)}
    functions = [frame.f_locals for frame in reversed(frames) if frame.f_locals is not frame.f_globals]
    return [pair for namespace in (*modules.values(), *functions) for pair in within(namespace)]


def within(namespace: Mapping[Any, Any], prefix: str = "", depth: int = DEPTH) -> Iterator[tuple[str, Any]]:
    for name, item in list(namespace.items()):
        if isinstance(name, str) and not name.startswith("__"):
            yield prefix + name, item
            if depth:
                yield from within(_attributes(item), f"{prefix}{name}.", depth - 1)


def names_of(item: Any, variables: Variables) -> list[str]:
    """Every name that it goes by. One that sounds like a table of values comes first."""
    return sorted((name for name, value in variables if value is item), key=lambda name: not is_named_as_values(name))


def _attributes(item: Any) -> Mapping[Any, Any]:
    if type(item) is dict:
        return item if len(item) <= MOST_SETTINGS else {}
    if isinstance(item, ModuleType):
        return vars(item) if is_users_source(vars(item).get("__file__") or "<built in>") else {}
    kind = item if isinstance(item, type) else type(item)
    if str(kind.__module__).partition(".")[0] in LIBRARIES:
        return {}
    slots = {name: getattr(item, name, None) for name in getattr(kind, "__slots__", ()) if kind is not item}
    return {**vars(kind), **slots, **getattr(item, "__dict__", {})}
