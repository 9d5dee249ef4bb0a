"""Builds an agent's parts from a world and its settings."""

import math
import pkgutil
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.catalog import AGENTS
from agents.given_policy import GivenPolicy, Preferences, TwoPolicies
from agents.values.bins import Numbered, equal_bins
from agents.values.features import raw
from agents.values.linear import Linear
from agents.values.model import Array, Blueprint, Model, TooLargeError, check_values
from agents.values.states import Places, StateSpace, plain_space
from agents.values.table import Table, fixed_table
from agents.values.visits import ModelRows, OwnRows
from sim.errors import InputError
from sim.run.compatibility import bin_counts
from sim.run.users_agent import AgentHandler
from sim.run.users_features import FeatureHandler, FeatureTable, feature_source
from sim.settings import CUSTOM, Settings
from sim.solver.solver import best_actions, best_policy, solve
from sim.worlds.world import World, coordinates

MAP_BINS = (6, 6)  # Across and up, on the value map of an agent that has no bins of its own.
SLICE_BINS = 3  # For each variable that the map does not show.
MAX_MAP_CELLS = 50_000


@dataclass(frozen=True, kw_only=True)
class UsersBlueprint(Blueprint):
    source: FeatureTable | FeatureHandler  # It supplies the user's features.


def blueprint(world: World, settings: Settings, rng: Generator) -> Blueprint:
    variables = world.variables(settings)
    plan = Blueprint(
        low=np.array([variable.low for variable in variables], float),
        high=np.array([variable.high for variable in variables], float),
        outputs=len(world.actions(settings)) if settings.algorithm.by_action else 1,
        states=math.prod(world.shape) if world.shape else None,
        bins=bin_counts(world, settings),
        rng=rng,
        own_features=world.own_features(),
        **settings.model_dump(include={"initial_q", "features", "order", "tilings", "tiles", "hidden"}),
    )
    if not settings.has_users_features:
        return plan
    try:
        return UsersBlueprint(**vars(plan), source=feature_source(world, settings, plan.low, plan.high))
    except TooLargeError as error:
        raise InputError(str(error)) from None


def build_model(plan: Blueprint, settings: Settings, custom: type | None = None) -> Any:
    try:
        check_values(plan.states or 0, "states", plan.outputs)  # Whatever the model, visits are counted for each.
        if isinstance(plan, UsersBlueprint):
            return plan.source.model(plan.outputs)
        if settings.agent != CUSTOM:
            return pkgutil.resolve_name(AGENTS[settings.agent])(plan)
    except TooLargeError as error:
        raise InputError(str(error)) from None
    if custom is None:
        raise InputError("the custom agent needs its code: give the file, as in --agent my_agent.py")
    return AgentHandler(custom, plan, settings.seed).model


def build_policy_model(plan: Blueprint, settings: Settings, actions: int) -> Model:
    """A model of the same kind for a policy's preferences, which start equal."""
    model = build_model(
        replace(plan, outputs=actions, initial_q=0.0, rng=np.random.default_rng(settings.seed)), settings
    )
    if isinstance(model, Linear):
        model.weights[:] = 0
    return model


def build_space(world: World, settings: Settings) -> StateSpace:
    """A model takes a finite world's states by their numbers, unless it needs their coordinates to generalise."""
    by_number = settings.agent in ("tabular", CUSTOM) or settings.has_worlds_features or settings.has_users_features
    if world.shape is None or by_number:
        return plain_space(world.shape is not None, len(world.variables(settings)))
    return Places(coordinates(world.shape), tuple(range(len(world.shape))))


def build_cells(world: World, settings: Settings, plan: Blueprint, model: Model) -> ModelRows | OwnRows:
    """The cells that visits and TD errors are noted in: a finite world's states, or else bins."""
    if plan.states is not None:
        return OwnRows(Numbered(plan.states))
    if isinstance(model, Table):
        return ModelRows(model.rows)
    variables = world.variables(settings)
    few = SLICE_BINS ** len(variables) * math.prod(MAP_BINS) <= MAX_MAP_CELLS
    counts = [variable.levels or (SLICE_BINS if few else 1) for variable in variables]
    for variable, count in zip(world.map_axes, MAP_BINS, strict=True):
        if variable < len(variables):
            counts[variable] = variables[variable].levels or count
    margins = np.array([1 - variable.usual for variable in variables]) * (plan.high - plan.low) / 2
    return OwnRows(equal_bins(plan.low + margins, plan.high - margins, counts))


def build_given_policy(world: World, settings: Settings, plan: Blueprint, frozen: Any) -> GivenPolicy | TwoPolicies:
    """The policy that a prediction follows. `frozen` holds the values of the trained agent for the frozen policy."""
    actions = len(world.actions(settings))
    if settings.policy == "frozen":
        if frozen is None:
            raise InputError("the frozen policy needs a trained agent to copy")
        if (table := world.table(settings)) is not None and table.legal is not None:  # The teacher's world may differ.
            frozen = Preferences(fixed_table(np.where(table.legal, frozen.model.q, -np.inf)))
        return GivenPolicy(frozen)
    if plan.states is not None and settings.algorithm.two_policies:
        usual = (finite_policy(world, settings, name, plan.states) for name in ("random", "optimal"))
        behaviour, target = (each / each.sum(axis=1, keepdims=True) for each in world.two_policies() or usual)
        return TwoPolicies(Preferences(fixed_table(target)), np.ascontiguousarray(behaviour), tuple(range(actions)))
    if plan.states is not None:
        return GivenPolicy(Preferences(fixed_table(finite_policy(world, settings, settings.policy, plan.states))))
    # In a continuous world the preferences are linear in the state. With weights of 0, every action ties.
    policy = raw.build(replace(plan, outputs=actions, rng=np.random.default_rng(0)))
    weights = world.controller() if settings.policy == "optimal" else 0.0
    if weights is None:
        raise InputError(f"no optimal policy is known for {world.title}")
    policy.weights[:] = weights
    return GivenPolicy(Preferences(policy))


def finite_policy(world: World, settings: Settings, name: str, states: int) -> Array:
    """For each state, which actions the given policy picks from."""
    table = world.table(settings)
    if name == "random" or table is None:
        picked = np.tile(world.random_actions(settings), (states, 1))
        return picked if table is None or table.legal is None else picked & table.legal
    solution = solve(table, settings.gamma)
    if settings.gamma < 1:
        return best_actions(solution.q)
    # At γ 1, a move that gets nowhere can tie with the best, so only one move towards an exit is picked.
    return np.eye(solution.q.shape[1], dtype=bool)[best_policy(table, solution)]
