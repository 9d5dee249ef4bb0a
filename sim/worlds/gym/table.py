"""Gymnasium's worlds that only sample their table of transitions, `P`. They run compiled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv
from pydantic import ValidationError

from agents.values.model import Array
from sim.errors import InputError
from sim.settings import Choices, Settings
from sim.worlds.gym.builtin_envs import samples_its_table
from sim.worlds.gym.defaults import finite_defaults, known
from sim.worlds.gym.env import (
    Env,
    blamed,
    built_in_limit,
    refuse_longer_episodes,
    refuse_maze_settings,
    registered,
    render,
    reset,
    solved_return,
    time_limit,
)
from sim.worlds.gym.listing import NoTable, read_table, with_free_loops_ended
from sim.worlds.gym.source import Source
from sim.worlds.maze.maze import DOWN, LEFT, RIGHT, UP, Cell, Maze
from sim.worlds.table_defaults import TableDefaults
from sim.worlds.transitions import TableSimulator, TransitionTable, simulate
from sim.worlds.world import Variable, World, axis

LAKE_MOVES = (LEFT, DOWN, RIGHT, UP)  # What each of Gymnasium's actions is in a maze.
CLIFF_MOVES = (UP, RIGHT, DOWN, LEFT)


@dataclass(eq=False)
class GymMaze(Maze):
    """A grid whose table is the same as Gymnasium's, until slip or the living reward is changed."""

    longest_episode: int | None = None
    editable = False

    def defaults(self, choices: Choices) -> Choices:
        refuse_longer_episodes(self.title, choices, self.longest_episode)
        return super().defaults(choices)


class TableWorld(World):
    step_seconds = 0.25

    def __init__(self, source: Source, env: Env, table: TransitionTable) -> None:
        spec = registered(env)
        self.name, self.title, self.header = source.name, source.title, {}
        self.solved_return = solved_return(env, source.has_arguments)
        self._source, self._table, self._limit, self._longest = source, table, time_limit(env), built_in_limit(env)
        self._drawn: Env | None = None
        self._known, self._from_rewards = known(spec), TableDefaults(table)
        self._axes = self._known.axes or {"state": len(table.live)}
        self.shape = tuple(self._axes.values())
        self.map_axes = self._known.map_axes

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return self._known.actions or tuple(map(str, range(self._table.outcomes.shape[1])))

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        return tuple(axis(name, levels) for name, levels in self._axes.items())

    def defaults(self, choices: Choices) -> Choices:
        refuse_maze_settings(self.title, choices)
        refuse_longer_episodes(self.title, choices, self._longest)
        defaults = finite_defaults(self._known, tuple(self._axes.values()), self._limit, choices)
        if self._known.settings:  # These settings were tuned for this environment, so the rewards do not rescale them.
            return defaults
        return {**defaults, **self._from_rewards.for_control(choices, defaults["gamma"])}

    def simulator(self, settings: Settings) -> TableSimulator:
        return simulate(self._table)

    def table(self, settings: Settings) -> TransitionTable:
        return self._table

    def picture(self, run_simulator: Any) -> Array | None:
        self._drawn = self._drawn or self._source.make("rgb_array")
        with blamed(f"{self.name} failed"):
            reset(self._drawn, 0)
        inner: Any = self._drawn.unwrapped
        inner.s = int(run_simulator.observe())  # Where Gymnasium's own worlds keep their state.
        return render(self._drawn)


def table_world(source: Source, env: Env) -> World | None:
    """The environment as a compiled world, or None unless its table is certain to be what it does."""
    if not samples_its_table(env):
        return None
    try:
        with blamed(f"cannot open {source.name}"):
            table = read_table(env)
    except NoTable:
        return None
    # FrozenLake with map_name=None, for one, draws a new map each time.
    if source.has_arguments and _listed(source.make()) != _listed(env):
        raise InputError(f"{source.name[:84]} is different each time it is made, so no run in it could be repeated")
    return _as_maze(source, env, table) or TableWorld(source, env, with_free_loops_ended(table))


def _listed(env: Env) -> Any:
    return env.get_wrapper_attr("P")


def _as_maze(source: Source, env: Env, table: TransitionTable) -> GymMaze | None:
    """FrozenLake or CliffWalking as a maze, provided that the maze's transitions come out the same."""
    inner, limit = env.unwrapped, time_limit(env)
    if table.outcomes.shape[1] != len(LAKE_MOVES):
        return None
    if isinstance(inner, FrozenLakeEnv) and np.size(inner.desc) == len(table.live):
        cells = np.where(np.isin(inner.desc, [b"G", b"H"]), Cell.EXIT, Cell.OPEN)
        moves, gamma = LAKE_MOVES, 0.99
    elif isinstance(inner, CliffWalkingEnv) and np.prod(inner.shape) == len(table.live):
        cells = np.where(table.walls, Cell.CLIFF, np.where(table.live, Cell.OPEN, Cell.EXIT)).reshape(inner.shape)
        moves, gamma = CLIFF_MOVES, 1.0
    else:
        return None
    cells.flat[table.starts] = Cell.START
    outcomes = table.outcomes[table.live]
    ending, onward = outcomes[outcomes["terminated"]], outcomes[~outcomes["terminated"]]
    rewards = np.zeros(cells.shape)
    rewards.flat[ending["next_state"]] = ending["reward"]
    chances = outcomes["chance"][0, 0]  # Where a move has three outcomes, the middle one is the chosen move.
    header = {
        "gamma": gamma,
        "slip": float(1 - chances[len(chances) // 2]),
        "living_reward": float(onward["reward"].max()) if onward.size else 0.0,
    } | ({"step_limit": limit} if limit else {})
    maze = GymMaze(
        cells.astype(np.uint8),
        rewards,
        source.name,
        source.title,
        header,
        moves=moves,
        longest_episode=built_in_limit(env),
    )
    maze.solved_return = solved_return(env, source.has_arguments)
    try:
        ours = maze.table(Settings.model_validate(header))
    except ValidationError:  # No maze has such settings.
        return None
    return maze if ours.live[table.live].all() and _alike(ours.outcomes[table.live], outcomes) else None


def _alike(ours: Array, theirs: Array) -> bool:
    """Whether each outcome has the same chance in both, however it is split over branches."""

    def chance_of(wanted: Array, offered: Array) -> Array:
        fields = ("next_state", "reward", "terminated")
        same = np.all([wanted[field][..., :, None] == offered[field][..., None, :] for field in fields], axis=0)
        return (same * offered["chance"][..., None, :]).sum(axis=-1)

    return bool(np.allclose(chance_of(theirs, ours), chance_of(theirs, theirs), rtol=1e-9, atol=0))
