"""A Gymnasium world that is known only by stepping it."""

import sys
from typing import Any

from agents.jit.callback import handler_of
from agents.values.model import Array
from agents.values.states import plain_space
from sim.errors import InputError
from sim.settings import Choices, Settings
from sim.worlds.control.cartpole import CartPole
from sim.worlds.gym.check import checked_table
from sim.worlds.gym.defaults import MAX_EPISODE, classic_name, finite_defaults, known, vector_defaults
from sim.worlds.gym.env import (
    Env,
    blamed,
    built_in_limit,
    can_draw,
    refuse_longer_episodes,
    refuse_maze_settings,
    registered,
    solved_return,
    time_limit,
)
from sim.worlds.gym.listing import NoTable, with_free_loops_ended
from sim.worlds.gym.ranges import ranges
from sim.worlds.gym.repeating import repeats_itself, seeded
from sim.worlds.gym.simulator import Driver, GymSimulator
from sim.worlds.gym.source import Source
from sim.worlds.gym.spaces import action_values, finite_shape, variable_names
from sim.worlds.transitions import TransitionTable
from sim.worlds.world import Variable, World, axis

SCOUTING_BINS = 3


class SteppedWorld(World):
    can_peek = False

    def __init__(self, source: Source, env: Env) -> None:
        spec = registered(env)
        self.name, self.title, self.header = source.name, source.title, {}
        self.solved_return = solved_return(env, source.has_arguments)
        self.step_seconds = 1 / (env.metadata.get("render_fps") or 30)
        self.shape = finite_shape(self.title, env.observation_space)
        self._source, self._action_space, self._known = source, env.action_space, known(spec)
        self._longest = min(built_in_limit(env) or MAX_EPISODE, MAX_EPISODE)
        self._limit, self._draws = min(time_limit(env) or MAX_EPISODE, MAX_EPISODE), can_draw(env)
        # Gymnasium's cart-pole has the same physics as ours, so it takes our variables, defaults and controller.
        self._cartpole = CartPole() if classic_name(spec) == "CartPole" else None
        actions = action_values(self.title, env.action_space, SCOUTING_BINS)
        self._variables = self._describe(seeded(env), actions)
        if not repeats_itself(env, actions):
            print(
                f"tdlab: warning: {self.name} played two different episodes with one seed, so its runs cannot be "
                "repeated or stepped back; draw its random numbers from self.np_random",
                file=sys.stderr,
            )
        self.map_axes = self._known.map_axes
        if self._cartpole:
            self.map_axes, self.return_label = self._cartpole.map_axes, self._cartpole.return_label

    def _describe(self, env: Env, actions: list[Any]) -> tuple[Variable, ...]:
        if self.shape:
            return tuple(map(axis, self._known.axes or variable_names(env.observation_space), self.shape))
        if self._known.variables:
            return self._known.variables
        with blamed(f"{self.name} failed"):
            bounds = zip(variable_names(env.observation_space), *ranges(env, actions), strict=True)
        return tuple(Variable(name, name, float(low), float(high)) for name, low, high in bounds)

    def actions(self, settings: Settings) -> tuple[str, ...]:
        if self._known.actions:
            return self._known.actions
        values = action_values(self.title, self._action_space, settings.action_bins)
        return tuple(str(value) if isinstance(value, int) else f"{value.item():+.3g}" for value in values)

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        return self._cartpole.variables(settings) if self._cartpole else self._variables

    def defaults(self, choices: Choices) -> Choices:
        refuse_maze_settings(self.title, choices)
        refuse_longer_episodes(self.title, choices, self._longest)
        if self._cartpole:
            return {**self._cartpole.defaults(choices), "step_limit": self._limit}
        if self.shape:
            return finite_defaults(self._known, self.shape, self._limit, choices)
        return vector_defaults(self._known, len(self._variables), self._limit, choices)

    def simulator(self, settings: Settings) -> GymSimulator:
        actions = action_values(self.title, self._action_space, settings.action_bins)
        space = plain_space(self.shape is not None, len(self._variables))
        return Driver(self._source, actions, space, 1 if self.shape else len(self._variables), self._draws).simulator

    def table_to_solve(self, settings: Settings) -> TransitionTable:
        lead = f"{self.name} cannot be solved exactly"
        try:
            with blamed(lead):
                return with_free_loops_ended(checked_table(self._source.make()))
        except NoTable as reason:
            raise InputError(f"{lead}: {reason}") from None

    def controller(self) -> Array | None:
        return self._cartpole.controller() if self._cartpole else None

    def picture(self, run_simulator: Any) -> Array | None:
        return handler_of(run_simulator).picture()
