"""Saves and restores an environment's situation, and refuses one that depends on anything else.

A situation is all of the environment's attributes, so a hidden counter or flag makes a new one.
"""

import contextlib
import gc
import io
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.envs.registration import EnvSpec

from sim.worlds.gym.enumerate_draws import UNFOLLOWED, ScriptedGenerator
from sim.worlds.gym.env import Env
from sim.worlds.gym.listing import NoTable

MOST_STEPS = 100_000
LARGE = 100_000  # An attribute of this many bytes is too slow to copy at every step, so it must stay constant.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
SHARED = (Space, EnvSpec, FunctionType, type, *GENERATORS)
OUTSIDE = ("posix", "nt", "time", "io", "_io")  # These modules of Python give fresh entropy, the clock and files.


class _Saver(pickle.Pickler):
    """Pickles a reference in place of each shared part. `Situations` and `self_contained` see if those change."""

    def __init__(self, file: io.BytesIO, env: Any, shared: dict[int, Any]) -> None:
        super().__init__(file)
        self._env, self._shared = env, shared

    def persistent_id(self, part: Any) -> int | None:
        owner = part.__self__ if isinstance(part, MethodType) else part
        if owner is self._env or id(part) in self._shared or isinstance(part, SHARED):
            self._shared[id(part)] = part
            return id(part)
        return None


class _Loader(pickle.Unpickler):
    def __init__(self, saved: bytes, shared: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(saved))
        self._shared = shared

    def persistent_load(self, key: int) -> Any:
        return self._shared[key]


class Situations:
    """Puts an environment in a saved situation, makes one call, and saves the situation that follows."""

    def __init__(self, env: Any) -> None:
        self._env, self._calls = env, 0
        self._shared: dict[int, Any] = {id(env.P): env.P}
        self._constants = [(part, saved) for part in vars(env).values() if len(saved := self._pickled(part)) > LARGE]
        self._shared |= {id(part): part for part, _ in self._constants}
        self.first = self._save()

    def constants_have_changed(self) -> bool:
        self._shared = {id(self._env.P): self._env.P}
        return any(self._pickled(part) != saved for part, saved in self._constants)

    def _pickled(self, part: Any) -> bytes:
        saved = io.BytesIO()
        _Saver(saved, self._env, self._shared).dump(part)
        return saved.getvalue()

    def _save(self) -> bytes:
        return self._pickled(sorted(item for item in vars(self._env).items() if item[0] != "_np_random"))

    def after(self, situation: bytes, call: Callable[[Env], Any], generator: ScriptedGenerator) -> tuple[Any, bytes]:
        self._calls += 1
        if self._calls > MOST_STEPS:
            raise NoTable(f"it has a step of its own, which {MOST_STEPS:,} steps were too few to check against its P")
        vars(self._env).clear()
        vars(self._env).update(_Loader(situation, self._shared).load(), _np_random=generator)
        try:
            return call(self._env), self._save()
        except (TypeError, AttributeError) as error:
            if any(name in str(error) for name in ("ScriptedGenerator", "Uniform")):
                raise NoTable(UNFOLLOWED) from error
            raise


@contextlib.contextmanager
def self_contained(env: Any) -> Iterator[None]:
    """Refuses an environment that turns out to depend on more than its attributes and its `np_random`."""
    was_frozen = gc.get_freeze_count()
    gc.unfreeze()  # Frozen objects are not listed, and NumPy's global generator may be among them.
    generators = [each for each in gc.get_objects() if issubclass(type(each), GENERATORS)]
    if was_frozen:  # The window freezes them, since searching them for garbage would hold up its frames.
        gc.freeze()
    generators = [each for each in generators if not isinstance(each, random.SystemRandom)]  # It has no state.
    reached_outside = []

    def surroundings() -> tuple[str, list[bytes]]:
        return _class_and_global_values(env), list(map(pickle.dumps, generators))

    def watch(frame: Any, event: str, function: Any) -> None:
        if event == "c_call" and (function.__module__ in OUTSIDE or isinstance(function.__self__, random.Random)):
            reached_outside.append(function)

    before, profiler = surroundings(), sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(profiler)
    if reached_outside or surroundings() != before:
        raise NoTable("it depends on more than its own attributes and np_random, so its P cannot be checked")


def _class_and_global_values(env: Any) -> str:
    """What the environment's methods can read without going through its attributes, as text to compare."""
    classes = [each for each in type(env).__mro__ if each not in gymnasium.Env.__mro__]
    members = [member for each in classes for member in vars(each).values()]
    functions = [each for each in (*members, *vars(env).values()) if hasattr(each, "__code__")]
    members += [value for each in functions for name, value in each.__globals__.items() if name[:2] != "__"]
    members += [cell.cell_contents for each in functions for cell in each.__closure__ or ()]
    others = [each for each in members if each is not env and each is not env.P and not isinstance(each, ModuleType)]
    return repr([(each, getattr(each, "__dict__", None)) for each in others])
