"""Presents a user's plain-Python agent to the compiled loop as one more value model."""

import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agents.compiling import compiled, row_of
from agents.dice import Random
from agents.model import SLOTS, Array, Blueprint, Observation, Values
from agents.traces import Traces
from sim.learning.custom import METHODS, AgentError, Task, Transition, blame, is_agent, source_of
from sim.learning.deep_copy import Frozen
from sim.worlds.callback import Callback, Form, Guest, form_of
from sim.worlds.world import Simulator, State

VALUES, LEARN = range(2)
NEXT = SLOTS  # The row of `states` that holds s′.
NEWS = np.dtype(
    [(name, np.float64) for name in ("reward", "alpha", "gamma", "td_error")]
    + [("action", np.int64), ("terminated", np.bool_)],
    align=True,
)


@compiled
class CustomModel(NamedTuple):
    callback: Callback
    form: Form
    states: Array
    outputs: Array
    news: Array  # The step that is being learned from.
    columns: tuple[int, ...]

    def encode(self, observation: Observation, slot: int) -> int:
        self.form.pack(observation, self.states[slot])
        return slot

    def values(self, code: int) -> Values:
        if not self.callback.ask(VALUES, code):
            for column in self.columns:
                self.outputs[code, column] = math.nan  # The loop stops at a TD error that is not a number.
        return row_of(self.outputs, code, self.columns)

    def target_values(self, code: int) -> Values:
        return self.values(code)

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        news = self.news[0]
        news["action"], news["alpha"], news["td_error"] = action, alpha, td_error
        self.callback.ask(LEARN, code)

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def trace(self, code: int, action: int, traces: Traces) -> None:
        pass

    def parameters(self) -> Array:
        return np.zeros(0)

    def memory(self) -> dict[str, Array]:
        return {}


@compiled
class Overheard(NamedTuple):
    """A simulator that also tells a user's agent what each step brought, which no other model needs to know."""

    inner: Simulator
    listener: CustomModel
    gamma: float

    def reset(self, rng: Random) -> None:
        self.inner.reset(rng)

    def observe(self) -> State:
        return self.inner.observe()

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        if self.listener.callback.failed[0]:
            return math.nan, False, False, action
        reward, terminated, truncated, move = self.inner.step(action, rng)
        news = self.listener.news[0]
        news["reward"], news["terminated"], news["gamma"] = reward, terminated, self.gamma
        self.inner.pack(self.inner.observe(), self.listener.states[NEXT])
        return reward, terminated, truncated, move

    def branches(self) -> int:
        return self.inner.branches()

    def peek(self, action: int, branch: int) -> tuple[float, float, State, bool]:
        return self.inner.peek(action, branch)

    def pack(self, state: State, row: Array) -> None:
        self.inner.pack(state, row)

    def unpack(self, row: Array) -> State:
        return self.inner.unpack(row)


class _Caller(Guest):
    """Calls a user's agent for one `CustomModel`."""

    def __init__(self, cls: type, plan: Blueprint, agent: Callable[[], Any]) -> None:
        super().__init__()
        self.cls, self._agent, self._finite, self._method = cls, agent, plan.states is not None, "values"
        states = np.zeros((SLOTS + 1, 1 if self._finite else len(plan.low)))
        form, outputs = form_of(self._finite, len(plan.low)), np.zeros((SLOTS, plan.outputs))
        self.model = CustomModel(self.callback, form, states, outputs, np.zeros(1, NEWS), plan.columns)

    def _state(self, row: int) -> State:
        states = self.model.states
        return int(states.item(row)) if self._finite else tuple(states[row].tolist())

    def answer(self, request: int, number: int) -> None:
        self._method = "values"
        values, wanted = self._agent().values(self._state(number)), len(self.model.columns)
        try:
            if len(values) != wanted or isinstance(values, dict) or None in values:
                raise ValueError
            self.model.outputs[number] = values
        except (TypeError, ValueError):
            raise ValueError(f"values must return a list of {wanted} numbers, not {values!r:.60}") from None

    def explain(self, error: BaseException) -> Exception:
        if isinstance(error, AgentError):
            return AgentError(str(error))
        files = {source_of(getattr(self.cls, name))[0] for name in METHODS}
        file, line = source_of(getattr(self.cls, self._method))
        return blame(error, files, f"{file}, line {line}")


class Host(_Caller):
    """Holds a user's agent. Onlookers read a copy, since `values` may change it, as by adding a row."""

    def __init__(self, cls: type, plan: Blueprint, seed: int) -> None:
        if not is_agent(cls):
            raise AgentError(f"{cls!r:.60} is not a class with the methods values(state) and learn(step)")
        super().__init__(cls, plan, lambda: self.agent)
        self._plan = plan
        self._copy: Any = None
        bounds = (() if self._finite else tuple(bound.tolist()) for bound in (plan.low, plan.high))
        task = Task(plan.outputs, plan.states, next(bounds), next(bounds), plan.initial_q, np.random.default_rng(seed))
        self._method = "__init__"
        try:
            self.agent = cls(task) if inspect.signature(cls).parameters else cls()
        except (Exception, SystemExit) as error:
            raise self.explain(error) from error

    def answer(self, request: int, number: int) -> None:
        if request == VALUES:
            super().answer(request, number)
            return
        self._method, self._copy = "learn", None
        reward, alpha, gamma, td_error, action, terminated = self.model.news.item(0)
        target = self.model.outputs.item(number, action) + td_error
        state, next_state = self._state(number), self._state(NEXT)
        self.agent.learn(Transition(state, action, reward, next_state, terminated, alpha, gamma, target, td_error))

    def onlooker(self) -> CustomModel:
        """A model that gives the agent's present values and cannot disturb it."""
        return _Caller(self.cls, self._plan, self._latest_copy).model

    def _latest_copy(self) -> Any:
        if self._copy is None:
            self._copy = self._copying(self.capture().thaw)
        return self._copy

    def capture(self) -> Frozen:
        return self._copying(lambda: Frozen(self.agent))

    def reinstate(self, captured: Frozen) -> None:
        super().reinstate(captured)
        self.agent, self._copy = self._copying(captured.thaw), None

    def _copying(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Exception as error:
            place = f"{source_of(self.agent.values)[0]}: {self.cls.__name__} holds something that cannot be copied"
            raise blame(error, set(), place) from error
