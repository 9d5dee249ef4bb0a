"""An agent: the values that it has learned, and the algorithm that is now learning them."""

import copy
from collections.abc import Callable
from typing import Any

from agents.jit.callback import handler_of
from agents.memory.history import empty_history
from agents.memory.traces import NoTraces
from agents.parts import Kept, Parts
from agents.values.backups import empty_backup_log
from agents.values.estimate import Estimate
from agents.values.model import Array, Blueprint
from agents.values.network.network import Network
from agents.values.states import AllLegal, LegalActions
from agents.values.visits import no_visits
from sim.run import assembly
from sim.run.schedule import Schedule
from sim.run.setup import Setup
from sim.run.users_agent import AgentHandler, with_users_agent
from sim.worlds.world import Simulator


class Agent:
    """`frozen` is the policy of a frozen prediction, and `custom` the class of a user's own agent."""

    def __init__(self, setup: Setup, plan: Blueprint, frozen: Any, custom: type | None) -> None:
        world, settings = setup.world, setup.settings
        self.plan, self._frozen, self._is_users = plan, frozen, custom is not None
        self.model = assembly.build_model(plan, settings, custom)
        self.users: AgentHandler | None = handler_of(self.model) if custom else None
        # A user's `values` may change its agent, as by adding a row, so overlays and greedy runs read a copy.
        self._model_to_read = self.users.reading_model() if self.users else self.model
        space, cells = assembly.build_space(world, settings), assembly.build_cells(world, settings, plan, self.model)
        self._start(space, cells, learning=True)
        self.kept: dict[str, Kept] = {}
        self.given_policy: Any = None
        self._policy_task: Any = None

    def _start(self, space: Any, cells: Any, learning: bool) -> None:
        backups = empty_backup_log(1 if self.plan.states else len(self.plan.low))
        visits = no_visits(cells, self.plan.outputs)
        self.main = Estimate(self.model, space, NoTraces(), visits, backups, empty_history(), learning)

    def greedy(self) -> "Agent":
        """An agent that shares these values, and changes none of them."""
        twin = copy.copy(self)
        twin.model, twin.kept = self._model_to_read, {name: each for name, each in self.kept.items() if each.is_model}
        twin.users = None
        twin._start(self.main.space, self.main.visits.cells, learning=False)
        return twin

    def assemble(self, setup: Setup, schedule: Schedule, simulator: Simulator) -> None:
        """Builds the algorithm that the settings ask for, around all that has been learned."""
        world, settings = setup.world, setup.settings
        visits = self.main.visits._replace(decay=schedule.alpha_per_visit, weight=schedule.visit_weight)
        period = settings.target_period if settings.target_network and isinstance(self.model, Network) else 0
        legal = AllLegal() if setup.table is None or setup.table.legal is None else LegalActions(setup.table.legal)
        main = self.main._replace(visits=visits, target_period=period)
        self.main = main._replace(legal=legal) if settings.algorithm.by_action else main
        task = world, *settings.task
        # The given policy is built again only for another task, since that may mean solving the world.
        if self.main.learning and settings.algorithm.predicts and task != self._policy_task:
            self._policy_task = task
            self.given_policy = assembly.build_given_policy(world, settings, self.plan, self._frozen)

        actions = len(world.actions(settings))
        parts = Parts(
            description=settings.algorithm,
            settings=settings.as_choices(),
            main=self.main,
            actions=actions,
            legal=legal,
            new_model=lambda: assembly.build_policy_model(self.plan, settings, actions),
            simulator=simulator,
            given_policy=self.given_policy,
            earlier=self.kept,
        )
        algorithm = parts.assemble()
        self.kept = parts.kept
        self.algorithm = self._with_users_agent(algorithm, setup) if self._is_users else algorithm
        users_reader = {settings.algorithm.learns: self.main._replace(model=self._model_to_read)}
        self.readers: dict[Any, Any] = users_reader if self._is_users else parts.readers(algorithm)
        for model in (self.model, *(each.part for each in self.kept.values())):
            if isinstance(model, Network) and not period:  # A target network may just have been switched off.
                model.target.flat[:] = model.online.flat

    def _with_users_agent(self, rule: Any, setup: Setup) -> Any:
        if self.users:
            return self.users.join(rule, setup)
        return with_users_agent(rule, self.model)  # A greedy run follows the values, and never asks `act`.

    def forget(self, unwanted: Callable[[str], bool]) -> None:
        """Drops parts of its memory, by name. The agent must then be assembled again."""
        self.kept = {name: each for name, each in self.kept.items() if not unwanted(name)}

    def memory(self) -> dict[str, Array]:
        parts: dict[str, Any] = {"model": self.model, "errors": self.main.errors}
        parts |= {name: each.part for name, each in self.kept.items()}
        arrays = {f"{owner}.{name}": array for owner, part in parts.items() for name, array in part.memory().items()}
        return arrays | {"visits": self.main.visits.entries}
