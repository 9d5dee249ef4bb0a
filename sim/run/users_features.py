"""Builds the linear model over a user's features: tabulated in a finite world, and otherwise asked for."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from agents.jit.callback import CallbackHandler
from agents.values.linear import MAX_FEATURES
from agents.values.model import SLOTS, Array, check_limit
from agents.values.states import Vectors
from agents.values.users_linear import AskedFor, Tabulated, UsersLinear, users_linear
from sim.settings import FeatureCode, Settings
from sim.user_code.errors import AgentError, located
from sim.user_code.features import FeatureFunction, FeatureTask
from sim.worlds.action_words import action_words
from sim.worlds.world import World

MAX_TABULATED = 25_000_000  # States × actions × features.
MAX_NAMES = 1024  # In a continuous world, new names turn up during learning, and their weights must exist by then.

Names = dict[Hashable, int]  # Each feature's place among the weights.


class FeatureTable:
    """Every state's features. V has no action, so it takes the mean of the features over a state's actions."""

    def __init__(self, function: FeatureFunction, live: Array, legal: Array) -> None:
        self.names: Names = {}
        rows = legal.shape[1] if function.takes_action else 1
        entries: list[tuple[int, int, int, float]] = []

        def add(state: int) -> None:
            for action in np.flatnonzero(legal[state]).tolist() if function.takes_action else [0]:
                found = function(state, action) if function.takes_action else function(state)
                entries.extend((state, action, self.names.setdefault(n, len(self.names)), x) for n, x in found.items())
            check_limit(f"{function.place}: there are", len(self.names), "features", MAX_FEATURES)
            size = len(live) * rows * len(self.names)
            check_limit(f"{function.place}: in this world the features make", size, "numbers", MAX_TABULATED)

        for state in np.flatnonzero(live).tolist():
            add(state)
        if not self.names:
            raise AgentError(f"{function.place}: features returned nothing, in every state")
        with suppress(AgentError):  # The user's function may fail on walls and exits, where no agent acts.
            for state in np.flatnonzero(~live).tolist():
                add(state)
        self.by_action = np.zeros((len(live), rows, len(self.names)))
        *places, values = zip(*entries, strict=True)
        self.by_action[tuple(places)] = values
        counts = np.maximum(legal.sum(axis=1), 1)[:, None, None] if function.takes_action else 1
        self.by_state = self.by_action.sum(axis=1, keepdims=True) / counts

    def model(self, outputs: int) -> UsersLinear:
        return users_linear(Tabulated(), self.by_action if outputs > 1 else self.by_state, outputs)


class FeatureHandler(CallbackHandler):
    """Answers for all the models of one agent, such as a critic and its actor."""

    def __init__(self, function: FeatureFunction, task: FeatureTask) -> None:
        super().__init__()
        self._function, self._actions = function, task.actions
        self._asked = (np.array(task.low) + task.high) / 2
        self._outputs: list[Array] = []
        self.names: Names = {name: place for place, name in enumerate(self._features()[0])}
        check_limit(f"{function.place}: there are", len(self.names), "features", MAX_FEATURES)
        if function.length == 0:
            raise AgentError(f"{function.place}: features returned nothing")
        self._room = function.length or max(MAX_NAMES, len(self.names))

    def _features(self) -> list[dict[Hashable, float]]:
        state, function = tuple(self._asked.tolist()), self._function
        return [function(state, a) for a in range(self._actions)] if function.takes_action else [function(state)]

    def model(self, outputs: int) -> UsersLinear:
        self._outputs.append(np.zeros((SLOTS, outputs if self._function.takes_action else 1, self._room)))
        space = Vectors(tuple(range(len(self._asked))))
        supplier = AskedFor(self.callback, space, self._asked, len(self._outputs) - 1)
        return users_linear(supplier, self._outputs[-1], outputs)

    def answer(self, request: int, number: int) -> None:
        found, rows = self._features(), self._outputs[request][number]
        rows[:] = 0
        sharing = len(found) // len(rows)  # As in a table, V takes the mean over the actions.
        for action, features in enumerate(found):
            for name, value in features.items():
                if name not in self.names and len(self.names) == self._room:
                    raise AgentError(f"{self._function.place}: features has used more than {self._room:,} names")
                rows[action // sharing, self.names.setdefault(name, len(self.names))] += value / sharing

    def explain(self, error: BaseException) -> Exception:
        return located(error, (), self._function.place)

    def capture(self) -> Names:
        return dict(self.names)

    def reinstate(self, captured: Names) -> None:
        super().reinstate(captured)
        self.names = dict(captured)


def feature_source(world: World, settings: Settings, low: Array, high: Array) -> FeatureTable | FeatureHandler:
    code, actions = settings.features, action_words(world, settings)
    assert isinstance(code, FeatureCode)
    if world.shape is not None:
        kept = code.tabulated  # A sweep makes many runs in one world.
        if kept is None or kept[0] is not world or kept[1] != actions:
            kept = code.tabulated = world, actions, _tabulated(code.function, world, settings)
        return kept[2]
    task = FeatureTask(len(actions), actions, None, None, None, tuple(low.tolist()), tuple(high.tolist()))
    return FeatureHandler(FeatureFunction(code.function, task), task)


def _tabulated(function: Any, world: World, settings: Settings) -> FeatureTable:
    assert world.shape is not None
    states, actions, table = int(np.prod(world.shape)), action_words(world, settings), world.table(settings)
    task = FeatureTask(len(actions), actions, states, world.shape, world.state_names, (), ())
    live = np.ones(states, bool) if table is None else table.live
    legal = np.ones((states, len(actions)), bool) if table is None or table.legal is None else table.legal
    return FeatureTable(FeatureFunction(function, task), live, legal)
