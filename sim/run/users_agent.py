"""A user's plain-Python agent in the compiled loop: an algorithm that passes each step on to it."""

import math
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Algorithm, Random, Rates, State, Step, wrapper
from agents.exploration import UNDECIDED, Exploration
from agents.jit.callback import Callback, CallbackHandler
from agents.jit.decorators import compiled
from agents.jit.intrinsics import row_of
from agents.jit.records import record
from agents.values.model import SLOTS, Array, Blueprint, Observation, Values
from agents.values.states import StateSpace, plain_space
from sim.run.setup import Setup
from sim.user_code.copying import Frozen
from sim.user_code.errors import located
from sim.user_code.interface import Task, Transition
from sim.user_code.user_agent import UserAgent
from sim.worlds.maze.maze import Maze

VALUES, LEARN, ACT = range(3)
NEXT = SLOTS  # The row of `states` that holds S′.
TRANSITION = record(
    float64="reward alpha gamma epsilon td_error", int64="action next_action next_code", bool="terminated ended"
)
TRANSITION_FIELDS = struct.Struct("".join(TRANSITION[name].char for name in TRANSITION.names or ()))


@compiled
class UsersModel(NamedTuple):
    """The `values` method of a user's agent, as a value model."""

    callback: Callback
    space: StateSpace
    states: Array
    outputs: Array
    is_fresh: Array  # For each slot, whether `outputs` holds its answer. Asking Python is slow.
    transition: Array  # The step that is being learned from.
    columns: tuple[int, ...]

    def encode(self, observation: Observation, slot: int) -> int:
        self.space.pack(observation, self.states[slot])
        self.is_fresh[slot] = False
        return slot

    def values(self, code: int) -> Values:
        if not (self.is_fresh[code] or self.callback.ask(VALUES, code)):
            for column in self.columns:
                self.outputs[code, column] = math.nan  # The loop stops at a TD error that is not a number.
        self.is_fresh[code] = True
        return row_of(self.outputs, code, self.columns)

    def target_values(self, code: int) -> Values:
        return self.values(code)

    def value_for(self, code: int, column: int) -> float:
        return self.values(code)[column]

    def learn(self, code: int, column: int, alpha: float, td_error: float) -> None:
        transition = self.transition[0]
        transition["action"], transition["alpha"], transition["td_error"] = column, alpha, td_error
        for slot in range(SLOTS):
            self.is_fresh[slot] = False
        self.callback.ask(LEARN, code)

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def parameters(self) -> Array:
        return np.zeros(0)

    def memory(self) -> dict[str, Array]:
        return {}


@compiled
class UsersPolicy(NamedTuple):
    """Takes the place of a rule's exploration: the agent's own `act` chooses, if it has one."""

    exploration: Exploration
    callback: Callback
    transition: Array
    agent_acts: bool

    def pick(self, values: Values, rates: Rates, rng: Random) -> int:
        transition = self.transition[0]
        if not self.agent_acts:
            transition["next_action"] = self.exploration.pick(values, rates, rng)
        elif transition["terminated"] or not self.callback.ask(ACT, transition["next_code"]):
            transition["next_action"] = 0  # It is never taken, but SARSA looks up its value.
        return transition["next_action"]

    def expectation(self, values: Values, rates: Rates) -> float:
        return self.exploration.expectation(values, rates)


@wrapper
class UsersAgent(NamedTuple):
    """The run's rule works out targets from the user's values. Their `learn` makes the update."""

    rule: Algorithm
    model: UsersModel

    def act(self, state: State, rates: Rates, rng: Random) -> int:
        transition = self.model.transition[0]
        transition["next_code"], transition["terminated"] = state.code, False
        action = self.rule.act(state, rates, rng)
        return UNDECIDED if self.model.callback.failed[0] else action

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        transition = self.model.transition[0]
        transition["reward"], transition["terminated"], transition["ended"] = step.reward, step.terminated, step.ended
        transition["gamma"], transition["epsilon"] = rates.gamma, rates.epsilon
        transition["next_code"], transition["next_action"] = step.next_state.code, UNDECIDED
        self.model.space.pack(step.next_state.observation, self.model.states[NEXT])
        self.rule.update(step, rates, rng)


def with_users_agent(rule: Any, model: UsersModel, agent_acts: bool = False) -> UsersAgent:
    if isinstance(getattr(rule, "policy", None), Exploration):
        rule = rule._replace(policy=UsersPolicy(rule.policy, model.callback, model.transition, agent_acts))
    return UsersAgent(rule, model)


class ValuesHandler(CallbackHandler):
    """Asks a user's agent for its values, for one `UsersModel`."""

    def __init__(self, plan: Blueprint, values: Callable[[Any], bytes]) -> None:
        super().__init__()
        self._values, self._finite = values, plan.states is not None
        states, outputs = np.zeros((SLOTS + 1, 1 if self._finite else len(plan.low))), np.zeros((SLOTS, plan.outputs))
        arrays = states, outputs, np.zeros(SLOTS, bool), np.zeros(1, TRANSITION)
        self.model = UsersModel(self.callback, plain_space(self._finite, len(plan.low)), *arrays, plan.columns)
        # For one number or one row, memory views and `struct` are several times quicker than NumPy.
        self._states: Any = states.data
        self._state_row = struct.Struct(f"{states.shape[1]}d")
        self._output_rows = [row.data.cast("B") for row in outputs]

    def _state(self, row: int) -> Any:
        if self._finite:
            return int(self._states[row, 0])
        return self._state_row.unpack_from(self._states, row * self._state_row.size)

    def answer(self, request: int, number: int) -> None:
        self._output_rows[number][:] = self._values(self._state(number))

    def explain(self, error: BaseException) -> Exception:
        return located(error, (), "the agent")


class AgentHandler(ValuesHandler):
    """Holds a user's agent, and tells it of each step."""

    def __init__(self, cls: type, plan: Blueprint, seed: int) -> None:
        low, high = (tuple(bound.tolist()) if plan.states is None else () for bound in (plan.low, plan.high))
        task = Task(plan.outputs, plan.states, low, high, plan.initial_q, np.random.default_rng(seed))
        self.agent, self._plan = UserAgent(cls, task), plan
        # Is told of each step that the agent has learned from, with the values of S and S′ from before.
        self.after_learning: Callable[[Transition, list[float], list[float]], None] | None = None
        super().__init__(plan, self.agent.packed_values)
        self._outputs: Any = self.model.outputs.data
        self._transition, self._is_fresh = self.model.transition.view(np.uint8).data, self.model.is_fresh.data

    def join(self, rule: Any, setup: Setup) -> UsersAgent:
        """The algorithm in which this agent learns beside `rule`. Called again whenever the settings change."""
        legal = None if setup.table is None else setup.table.legal
        shape = setup.world.shape if isinstance(setup.world, Maze) else None
        self.agent.task = self.agent.task._replace(shape=shape, legal=legal)
        return with_users_agent(rule, self.model, "act" in self.agent.methods and setup.settings.algorithm.by_action)

    def answer(self, request: int, number: int) -> None:
        if request == VALUES:
            self._output_rows[number][:] = self._values(self._state(number))
        elif request == LEARN:
            self._learn(number)
        else:
            self.model.transition["next_action"] = self.agent.act(self._state(number))

    def _learn(self, code: int) -> None:
        fields = TRANSITION_FIELDS.unpack_from(self._transition)
        reward, alpha, gamma, epsilon, td_error, action, chosen, next_code, terminated, ended = fields
        target = self._outputs[code, action] + td_error
        chosen = None if terminated or chosen == UNDECIDED else chosen
        state, next_state, truncated = self._state(code), self._state(NEXT), ended and not terminated
        step = tuple.__new__(  # This takes half the time of `Transition(...)`.
            Transition,
            (state, action, reward, next_state, terminated, alpha, gamma, target, td_error, truncated, epsilon, chosen),
        )
        self.agent.learn(step)
        if self.after_learning:
            self.after_learning(step, self.model.outputs[code].tolist(), self.model.outputs[next_code].tolist())
        if ended:  # The value that is shown after the step must include what `end_episode` does.
            self.agent.end_episode()
        else:  # The next step starts by asking for these, and this spares it a call back into Python.
            self._output_rows[next_code][:] = self._values(next_state)
            self._is_fresh[next_code] = True

    def reading_model(self) -> UsersModel:
        """A model that gives the agent's present values and cannot disturb it."""
        return ValuesHandler(self._plan, self.agent.packed_values_of_copy).model

    def capture(self) -> Frozen | None:
        return self.agent.snapshot()

    def reinstate(self, captured: Frozen | None) -> None:
        super().reinstate(captured)
        self.agent.restore(captured)
