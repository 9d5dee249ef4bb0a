"""Describes a script's environment as a world. It has an exact answer only if it is certain to follow its table."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np

from agents.values.model import Array
from sim.errors import InputError
from sim.homework.running.interception import not_intercepting
from sim.settings import Choices, Settings
from sim.worlds.gym.defaults import Known, classic_name, finite_defaults, known, vector_defaults
from sim.worlds.gym.env import blamed, can_draw, check_spaces, registered
from sim.worlds.gym.names import GYM_PREFIX, GymName
from sim.worlds.gym.opening import open_gym
from sim.worlds.gym.source import by_name
from sim.worlds.gym.spaces import UNBOUNDED, bounds, finite_shape, variable_names
from sim.worlds.gym.table import table_world
from sim.worlds.world import Simulator, State, Variable, World, axis


def world_of(env: Any) -> World:
    check_spaces(env)
    if (spec := env.unwrapped.spec) and spec.id in gymnasium.registry:
        usual = registered(env).kwargs | {"render_mode": spec.kwargs.get("render_mode")}
        own = {name: value for name, value in spec.kwargs.items() if repr(value) != repr(usual.get(name, ...))}
        for arguments in (own, {}):  # A random map has no name to be made again by.
            with suppress(InputError), not_intercepting():
                if world := table_world(by_name(str(GymName("", spec.id, arguments))), env):
                    return world
    return ScriptWorld(env)


class ScriptPosition:
    """What a world needs of a simulator, to draw it. Only the script can step or reset its environment."""

    def __init__(self, env: Callable[[], Any], observe: Callable[[], State]) -> None:
        self._env, self.observe = env, observe

    @property
    def env(self) -> Any:
        return self._env()

    def reset(self, rng: object) -> None:
        pass


class ScriptWorld(World):
    """A world with no known transitions, which only the script steps."""

    can_peek = False

    def __init__(self, env: Any) -> None:
        spec, space = env.unwrapped.spec, env.observation_space
        self.title = spec.id if spec else type(env.unwrapped).__name__
        self.name, self.header = GYM_PREFIX + self.title, {}
        self.step_seconds = 1 / (env.metadata.get("render_fps") or 30)
        self.shape = finite_shape(self.title, space)
        count = int(getattr(env.action_space, "n", 1))
        self._actions: tuple[str, ...] = tuple(map(str, range(count)))
        names = variable_names(space)
        ranges = zip(names, *np.clip(bounds(space), -UNBOUNDED, UNBOUNDED).tolist(), strict=True)
        self._variables = (
            tuple(map(axis, names, self.shape))
            if self.shape
            else tuple(Variable(name, name, low, max(high, low + 1e-6)) for name, low, high in ranges)
        )
        classic = spec and classic_name(spec)
        if classic and env.action_space == env.unwrapped.action_space:
            self._actions = known(spec).actions or self._actions
        if classic and space == env.unwrapped.observation_space:
            usual = open_gym(spec.id)
            if usual.shape == self.shape:
                self._variables = usual.variables(usual.resolve({}))
                self.map_axes, self.return_label = usual.map_axes, usual.return_label

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return self._actions

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        return self._variables

    def defaults(self, choices: Choices) -> Choices:
        if self.shape:
            return finite_defaults(Known(), self.shape, None, choices)
        return vector_defaults(Known(), len(self._variables), None, choices)

    def simulator(self, settings: Settings) -> Simulator:
        return ScriptPosition(lambda: None, lambda: 0)  # type: ignore[return-value]

    def picture(self, run_simulator: Any) -> Array | None:
        """The script's own environment draws itself, whatever mode the script gave it."""
        env = run_simulator.env.unwrapped
        if not can_draw(env):
            return None
        mode, env.render_mode = env.render_mode, "rgb_array"
        try:
            with blamed(f"{self.title} could not draw itself"):
                return np.ascontiguousarray(np.asarray(env.render(), np.uint8)[:, :, :3])
        finally:
            env.render_mode = mode
