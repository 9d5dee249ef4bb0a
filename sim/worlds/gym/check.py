"""Checks the `P` of an environment that has a `step` of its own, by taking every step that it can ever take.

A situation is all of the environment's attributes, so a hidden counter or flag makes a new one. From each situation
that an episode can reach, each action is taken once for each way that `np_random` can fall, so a rare reward is found
as surely as a common one. Only where a large table lists very many outcomes for an action are a few of them tried.
"""

import contextlib
import gc
import io
import math
import pickle
import random
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.envs.registration import EnvSpec

from agents.values.model import Array
from sim.worlds.gym.builtin_envs import wrappers_change_nothing
from sim.worlds.gym.enumerate_draws import UNFOLLOWED, ScriptedGenerator, every_way
from sim.worlds.gym.env import Env, reset, step, time_limit
from sim.worlds.gym.listing import ROUNDING, NoTable, read_table
from sim.worlds.transitions import OUTCOME, TransitionTable

MOST_STEPS = 100_000
FEW_OUTCOMES = 16  # An action that lists no more than these is always checked in full.
SPOT_CHECKS = 3000  # Steps to share among the actions that list more.
LARGE = 100_000  # Bytes. An attribute of this size is taken for a constant, and is checked once to have been one.
MARGIN = 10 * ROUNDING
DUST = 1e-14  # A chance this small is lost to rounding in a step that adds chances up.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
SHARED = (Space, EnvSpec, FunctionType, type, *GENERATORS)
OUTSIDE = ("posix", "nt", "time", "io", "_io")  # Python's modules for fresh entropy, the clock and files.

Chances = dict[Any, float]


def checked_table(env: Env) -> TransitionTable:
    """The environment's table. Raises `NoTable`, with the reason, unless it is just what `reset` and `step` do."""
    table = read_table(env)
    if not wrappers_change_nothing(env):
        raise NoTable("it has a wrapper, which may change what its P lists")
    reset(env, 0)  # Anything that it sets up on first use is then in place.
    with _self_contained(env.unwrapped):
        situations = Situations(env.unwrapped)
        _explore(situations, table, time_limit(env) or math.inf)
    if situations.constants_have_changed() or not np.array_equal(read_table(env).outcomes, table.outcomes):
        raise NoTable("it changes its P, or another large attribute, as it runs")
    return table


class _Saver(pickle.Pickler):
    """Notes in `shared`, and does not copy, the parts that are watched for changes in other ways."""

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


def _explore(situations: Situations, table: TransitionTable, limit: float) -> None:
    """An episode can be cut off anywhere, so a reset is tried from every situation too."""
    waiting: deque[tuple[bytes, int | None, int]] = deque()  # With no state, it is waiting to be reset.
    soonest: dict[tuple[bytes, int | None], int] = {}
    unchecked, unseen, rng = table.live.copy(), table.live.copy(), np.random.default_rng(0)
    long_lists = int(np.sum(np.count_nonzero(table.outcomes["chance"], axis=2) > FEW_OUTCOMES))
    enough = max(SPOT_CHECKS // long_lists, 1) if long_lists else math.inf

    def reach(situation: bytes, state: int | None, steps: int) -> None:
        if steps < soonest.get((situation, state), limit):
            soonest[situation, state] = steps
            waiting.append((situation, state, steps))

    def agrees(situation: bytes, call: Callable[[Env], Any], listed: Array, steps: int) -> bool:
        """Whether the call has just the listed outcomes. A spot check goes on until it has led to all their states."""
        found: Chances = defaultdict(float)
        listed = listed[listed["chance"] > 0]
        onward = listed["next_state"][~listed["terminated"]]
        for count, (chance, (result, after)) in enumerate(
            every_way(partial(situations.after, situation, call), rng), 1
        ):
            to, reward, terminated, truncated = result
            if not _chance_of((float(to), reward, terminated), listed):
                return False
            found[float(to), reward, terminated] += chance
            reach(after, None, 0)
            if not (terminated or truncated):
                reach(after, int(to), steps)
                unseen[int(to)] = False
            if count >= enough and len(listed) > FEW_OUTCOMES and not unseen[onward].any():
                return all(
                    chance <= _chance_of(outcome, listed) * (1 + MARGIN) + DUST for outcome, chance in found.items()
                )
        # Chances are compared by ratio, so the least likely outcome counts as much as any.
        outcomes = set(listed[["next_state", "reward", "terminated"]].tolist())
        return all(
            math.isclose(found[each], _chance_of(each, listed), rel_tol=MARGIN, abs_tol=DUST) for each in outcomes
        )

    starts = np.zeros(len(table.starts), OUTCOME)
    starts["chance"], starts["next_state"] = 1 / len(starts), table.starts
    reach(situations.first, None, 0)
    while waiting:
        situation, state, steps = waiting.popleft()
        if state is None:
            if not agrees(situation, lambda env: (reset(env, None), 0.0, False, False), starts, 0):
                raise NoTable("its reset does not start episodes where its start distribution says")
            continue
        unchecked[state] = False
        for action, listed in enumerate(table.outcomes[state]):
            if not agrees(situation, partial(step, action=action), listed, steps + 1):
                raise NoTable(f"its step does not do what its P[{state}][{action}] lists")
    if unchecked.any():
        raise NoTable("its episodes are cut off before all of its P can be checked")


def _chance_of(outcome: tuple[float, float, bool], listed: Array) -> float:
    to, reward, terminated = outcome
    same = (listed["next_state"] == to) & (listed["reward"] == reward) & (listed["terminated"] == terminated)
    return float(listed["chance"][same].sum())


@contextlib.contextmanager
def _self_contained(env: Any) -> Iterator[None]:
    """Refuses an environment that turns out to depend on more than its attributes and its `np_random`."""
    generators = [each for each in gc.get_objects() if issubclass(type(each), GENERATORS)]
    generators = [each for each in generators if not isinstance(each, random.SystemRandom)]  # It has no state.
    reached_outside = []

    def surroundings() -> bytes:
        classes = [each for each in type(env).__mro__ if each not in gymnasium.Env.__mro__]
        members = [member for each in classes for member in vars(each).values()]
        functions = [each for each in (*members, *vars(env).values()) if hasattr(each, "__code__")]
        members += [value for each in functions for name, value in each.__globals__.items() if name[:2] != "__"]
        members += [cell.cell_contents for each in functions for cell in each.__closure__ or ()]
        others = [
            each for each in members if each is not env and each is not env.P and not isinstance(each, ModuleType)
        ]
        data = [(each, getattr(each, "__dict__", None)) for each in others]
        return repr(data).encode() + b"".join(map(pickle.dumps, generators))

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
