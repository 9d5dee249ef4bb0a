"""A user's agent behind a guard: each call has a time limit, and each failure becomes an `AgentError`."""

import copy
import inspect
import operator
import struct
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from sim.user_code.agent_thread import guarded
from sim.user_code.copying import Frozen, copy_for_reading
from sim.user_code.errors import AgentError, located, source_of
from sim.user_code.interface import METHODS, OPTIONAL_METHODS, Task, Transition, as_action, as_numbers
from sim.user_code.requirements import changes_needed, constructor_hint, misfit, wants_task
from sim.user_code.time_limit import TimeLimit

Result = TypeVar("Result")


class UserAgent:
    """The user's object is made on first use, so that the window can leave even its constructor to another thread."""

    def __init__(self, cls: type, task: Task) -> None:
        if not inspect.isclass(cls):
            raise AgentError(f"{cls!r:.60} is not a class with the methods values(state) and learn(step)")
        if changes := changes_needed(cls):
            raise AgentError(f"{cls.__name__} cannot be run yet. {' '.join(changes)}")
        self._cls: Any = cls
        self.task = task
        self.methods = [name for name in METHODS + OPTIONAL_METHODS if callable(getattr(cls, name, None))]
        for name in OPTIONAL_METHODS:
            if change := misfit(cls, name):  # It may be meant for the agent's own use.
                self.methods.remove(name)
                warnings.warn_explicit(f"{name} is not called. {change}", UserWarning, *source_of(getattr(cls, name)))
        self._files = {source_of(getattr(cls, name))[0] for name in self.methods}
        self._limit = TimeLimit(self._files)
        self._row = struct.Struct(f"{task.actions}d")
        self._instance: Any = None
        self._copy: Any = None  # What overlays read, until the agent next changes.
        self._first: Frozen | None = None  # The agent as it was made, if a snapshot was asked for before then.
        self._keep_first = False
        # These are wrapped once, since they are called on every step.
        self._guarded_values = self._guarded("values", self._values)
        self._guarded_learn = self._guarded("learn", self._learn)
        self._guarded_act = self._guarded("act", self._act)
        self._guarded_end_episode = self._guarded("end_episode", operator.methodcaller("end_episode"))

    @property
    def instance(self) -> Any:
        if self._instance is None:
            self._construct()
        return self._instance

    def _construct(self) -> None:
        def construct(cls: Any) -> Any:
            return cls(copy.deepcopy(self.task)) if wants_task(cls) else cls()

        try:
            self._instance = self._guarded("__init__", construct)(self._cls)
        except AgentError as error:
            raise AgentError(f"{error}{constructor_hint(self._cls)}") from error
        if self._keep_first:
            self._first = self.snapshot()

    def values(self, state: Any) -> list[float]:
        return list(self._row.unpack(self.packed_values(state)))

    def packed_values(self, state: Any) -> bytes:
        """The values as 64-bit floats, ready to be copied into an array."""
        if self._instance is None:
            self._construct()
        return self._guarded_values((self._instance, state))

    def packed_values_of_copy(self, state: Any) -> bytes:
        """For overlays and greedy runs, since `values` may change the agent, as by adding a row."""
        if self._copy is None:
            self._copy = self._copying(copy_for_reading, self.instance)
        return self._guarded_values((self._copy, state))

    def _values(self, question: tuple[Any, Any]) -> bytes:
        instance, state = question
        values = instance.values(state)
        try:
            if type(values) is list:  # This is the usual case, in which packing is the only check that is needed.
                return self._row.pack(*values)
        except struct.error:
            pass
        return self._row.pack(*as_numbers(values, self.task.actions))

    def learn(self, step: Transition) -> None:
        if self._instance is None:
            self._construct()
        self._copy = None
        self._guarded_learn(step)

    def _learn(self, step: Transition) -> None:
        self._instance.learn(step)

    def act(self, state: Any) -> int:
        if self._instance is None:
            self._construct()
        self._copy = None
        return self._guarded_act(state)

    def _act(self, state: Any) -> int:
        legal = None if self.task.legal is None else self.task.legal[state]
        return as_action(self._instance.act(state), self.task.actions, legal)

    def end_episode(self) -> None:
        if "end_episode" in self.methods:
            self._copy = None
            self._guarded_end_episode(self.instance)

    def snapshot(self) -> Frozen | None:
        """None stands for the agent as it will be when it has been made."""
        if self._instance is None:
            self._keep_first = True
            return None
        return self._copying(Frozen, self._instance)

    def restore(self, snapshot: Frozen | None) -> None:
        frozen = snapshot or self._first
        self._instance, self._copy = self._copying(Frozen.thaw, frozen) if frozen else None, None

    def _guarded(self, method: str, work: Callable[[Any], Result]) -> Callable[[Any], Result]:
        """An error that arises outside the user's own lines is put down to the first line of `method`."""

        def explain(error: BaseException, argument: Any) -> AgentError:
            file, line = source_of(getattr(self._cls, method))
            return located(error, self._files, f"{file}, line {line}")

        return guarded(self._limit, work, explain)

    def _copying(self, work: Callable[[Any], Result], original: Any) -> Result:
        def explain(error: BaseException, argument: Any) -> AgentError:
            file, _ = source_of(self._cls.values)
            return located(error, (), f"{file}: {self._cls.__name__} holds something that cannot be copied")

        return guarded(self._limit, work, explain)(original)
