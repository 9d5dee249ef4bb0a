"""Matches the states and actions of two finite worlds by name, since an agent knows them only by number."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.errors import InputError
from sim.settings import Settings
from sim.worlds.graph.graph import GraphWorld
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World


class Order(NamedTuple):
    """For each state and action that an agent knows, its number in another world."""

    states: Array
    actions: Array

    @property
    def is_unchanged(self) -> bool:
        return all((numbers == np.arange(len(numbers))).all() for numbers in self)


def order_in(world: World, trained_in: World, settings: Settings) -> Order:
    """Matches the states and actions of two finite worlds of one size: by name if they have one, or by number."""
    assert world.shape is not None
    ours, theirs = trained_in.actions(settings), world.actions(settings)
    count, actions = math.prod(world.shape), _numerals(len(ours))
    if set(ours) != set(theirs):
        ours, theirs = (ours if trained_in.state_names else actions), (theirs if world.state_names else actions)
    states = np.arange(count)
    if trained_in.state_names or world.state_names:  # Naming the states of a large maze would take milliseconds.
        known, named = (each.state_names or _numerals(count) for each in (trained_in, world))
        states = _places(known, named, world, "state")
    return Order(states, _places(ours, theirs, world, "action"))


def numbered_like(trained_in: World, world: World, settings: Settings) -> World:
    """The world, with its states and actions in the order that an agent learned them in."""
    if world.shape is None or world is trained_in or (order := order_in(world, trained_in, settings)).is_unchanged:
        return world
    if isinstance(world, Maze):
        renumbered = copy.copy(world)
        renumbered.moves = tuple(world.moves[action] for action in order.actions)
        return renumbered
    if type(world) is not GraphWorld:
        raise InputError(f"the agent does not fit {world.title}, which has its states or actions in another order")
    return _reordered(world, order)


def in_order(world: GraphWorld, states: Sequence[str], actions: Sequence[str]) -> GraphWorld:
    """The same graph, with these names numbered from 0."""
    order = Order(_places(states, world.names, world, "state"), _places(actions, world.action_names, world, "action"))
    if sorted(states) != sorted(world.names) or sorted(actions) != sorted(world.action_names):
        raise InputError(f"the names do not fit {world.title}")
    return world if order.is_unchanged else _reordered(world, order)


def _numerals(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def _places(wanted: Sequence[str], names: Sequence[str], world: World, kind: str) -> Array:
    if wanted == names:
        return np.arange(len(names))
    numbers = {name: number for number, name in enumerate(names)}
    if missing := [name for name in wanted if name not in numbers]:
        raise InputError(f"the agent does not fit {world.title}, which has no {kind} called {missing[0]!r}")
    return np.array([numbers[name] for name in wanted])


def _reordered(world: GraphWorld, order: Order) -> GraphWorld:
    table, pairs = world.transitions, np.ix_(*order)
    new_state, new_action = map(np.argsort, order)
    outcomes = table.outcomes[pairs]
    outcomes["next_state"], outcomes["move"] = new_state[outcomes["next_state"]], new_action[outcomes["move"]]
    table = table._replace(
        outcomes=outcomes,
        starts=new_state[table.starts],
        live=table.live[order.states],
        walls=table.walls[order.states],
        legal=None if table.legal is None else table.legal[pairs],
        noise=None if table.noise is None else table.noise[pairs],
    )
    names = tuple(world.names[state] for state in order.states)
    action_names = tuple(world.action_names[action] for action in order.actions)
    return replace(world, names=names, action_names=action_names, transitions=table)
