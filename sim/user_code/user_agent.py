"""A user's agent behind a guard: each call has a time limit, and each failure becomes an `AgentError`."""

import copy
import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from sim.user_code.agent_thread import call_user_code
from sim.user_code.copying import Frozen, copy_for_reading
from sim.user_code.errors import AgentError, located, source_of
from sim.user_code.interface import METHODS, OPTIONAL_METHODS, Task, Transition, as_action, as_numbers
from sim.user_code.requirements import changes_needed, constructor_hint, misfit, wants_task
from sim.user_code.time_limit import TimeLimit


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
        self._instance: Any = None
        self._copy: Any = None
        self._first: Frozen | None = None
        self._keep_first = False

    @property
    def instance(self) -> Any:
        if self._instance is None:
            try:
                self._instance = self._call("__init__", self._construct)
            except AgentError as error:
                raise AgentError(f"{error}{constructor_hint(self._cls)}") from error
            if self._keep_first:
                self._first = self.snapshot()
        return self._instance

    def _construct(self) -> Any:
        return self._cls(copy.deepcopy(self.task)) if wants_task(self._cls) else self._cls()

    def values(self, state: Any) -> list[float]:
        return self._values_of(self.instance, state)

    def values_of_copy(self, state: Any) -> list[float]:
        """For overlays and greedy runs, since `values` may change the agent, as by adding a row."""
        if self._copy is None:
            original = self.instance
            self._copy = self._copying(lambda: copy_for_reading(original))
        return self._values_of(self._copy, state)

    def _values_of(self, instance: Any, state: Any) -> list[float]:
        return self._call("values", lambda: as_numbers(instance.values(state), self.task.actions))

    def learn(self, step: Transition) -> None:
        self._copy, instance = None, self.instance
        self._call("learn", lambda: instance.learn(step))

    def act(self, state: Any, legal: Sequence[bool] | None = None) -> int:
        self._copy, instance = None, self.instance
        return self._call("act", lambda: as_action(instance.act(state), self.task.actions, legal))

    def end_episode(self) -> None:
        if "end_episode" in self.methods:
            self._copy = None
            self._call("end_episode", self.instance.end_episode)

    def snapshot(self) -> Frozen | None:
        """None stands for the agent as it will be when it has been made."""
        if self._instance is None:
            self._keep_first = True
            return None
        return self._copying(lambda: Frozen(self._instance))

    def restore(self, snapshot: Frozen | None) -> None:
        frozen = snapshot or self._first
        self._instance, self._copy = self._copying(frozen.thaw) if frozen else None, None

    def _call(self, method: str, work: Callable[[], Any]) -> Any:
        try:
            return call_user_code(self._limit, work)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            file, line = source_of(getattr(self._cls, method))
            raise located(error, self._files, f"{file}, line {line}") from error

    def _copying(self, work: Callable[[], Any]) -> Any:
        try:
            return call_user_code(self._limit, work)
        except (Exception, SystemExit) as error:
            file, _ = source_of(self._cls.values)
            raise located(error, (), f"{file}: {self._cls.__name__} holds something that cannot be copied") from error
