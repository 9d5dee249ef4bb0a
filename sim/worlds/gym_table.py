"""Gymnasium's worlds that publish their transitions as `P`. They run compiled, and can be solved exactly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from agents.model import Array
from sim.settings import Choices, Settings
from sim.worlds.gym_defaults import finite_defaults, known
from sim.worlds.gym_env import PREFIX, Env, refuse_maze_settings, registered, render
from sim.worlds.gym_spaces import MAX_ACTIONS, MAX_STATES
from sim.worlds.maze import DOWN, LEFT, RIGHT, UP, Cell, Maze
from sim.worlds.transitions import OUTCOME, TableSimulator, TransitionTable, simulate
from sim.worlds.world import Variable, World, axis

LAKE_MOVES = (LEFT, DOWN, RIGHT, UP)  # What each of Gymnasium's actions is in a maze.
CLIFF_MOVES = (UP, RIGHT, DOWN, LEFT)


@dataclass(eq=False)
class GymMaze(Maze):
    """A grid whose table is the same as Gymnasium's, until slip or the living reward is changed."""

    moves: tuple[int, ...] = LAKE_MOVES
    editable = False

    def reported(self, by_action: Array) -> Array:
        return by_action[..., self.moves] if by_action.shape[-1] == len(self.moves) else by_action


class TableWorld(World):
    step_seconds = 0.25

    def __init__(self, id: str, env: Env, table: TransitionTable) -> None:
        spec = registered(env)
        self.name, self.title, self.header = PREFIX + id, spec.id, {}
        self.solved_return = spec.reward_threshold
        self._env, self._table, self._limit = env, table, spec.max_episode_steps
        self._known = known(spec.name)
        self._axes = self._known.axes or {"state": len(table.live)}
        self.shape = tuple(self._axes.values())
        self.map_axes = self._known.map_axes

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return self._known.actions or tuple(map(str, range(self._table.outcomes.shape[1])))

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        return tuple(axis(name, levels) for name, levels in self._axes.items())

    def defaults(self, choices: Choices) -> Choices:
        refuse_maze_settings(self.title, choices)
        return finite_defaults(self._known, tuple(self._axes.values()), self._limit, choices)

    def simulator(self, settings: Settings) -> TableSimulator:
        return simulate(self._table)

    def table(self, settings: Settings) -> TransitionTable:
        return self._table

    def picture(self, run_simulator: Any) -> Array | None:
        inner: Any = self._env.unwrapped
        self._env.reset(seed=0)
        if not hasattr(inner, "s"):  # Where the toy-text worlds keep their state.
            return None
        inner.s = int(run_simulator.observe())
        return render(self._env)


def table_world(id: str, env: Env) -> World | None:
    """The environment as a compiled world, or None if it has no table that tells the whole truth."""
    inner: Any = env.unwrapped
    spaces = env.observation_space, env.action_space
    numbered = all(isinstance(space, Discrete) and space.start == 0 for space in spaces)
    if not (numbered and hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        return None
    if inner.observation_space.n > MAX_STATES or inner.action_space.n > MAX_ACTIONS:
        return None
    chances = np.asarray(inner.initial_state_distrib)
    starts = np.flatnonzero(chances)
    if np.ptp(chances[starts]) > 1e-12 or registered(env).additional_wrappers:
        return None
    if getattr(inner, "fickle_passenger", False):  # A rule of Taxi's that its table leaves out.
        return None
    table = _read_table(inner.P, int(inner.observation_space.n), int(inner.action_space.n), starts)
    return _as_maze(id, env, table) or TableWorld(id, env, table)


def _read_table(listed: Any, states: int, actions: int, starts: Array) -> TransitionTable:
    branches = max(len(listed[state][action]) for state in range(states) for action in range(actions))
    rows = []
    for state in range(states):
        for action in range(actions):
            some = [(chance, pay, to, ends, action) for chance, to, pay, ends in listed[state][action]]
            rows.append(some + [(0.0, *some[-1][1:])] * (branches - len(some)))
    outcomes = np.array(rows, OUTCOME).reshape(states, actions, branches)

    live, entered = np.zeros(states, bool), np.zeros(states, bool)
    frontier = starts
    while len(frontier):
        live[frontier] = entered[frontier] = True
        possible = outcomes[frontier][outcomes["chance"][frontier] > 0]
        entered[possible["next_state"]] = True
        onward = np.unique(possible["next_state"][~possible["terminated"]])
        frontier = onward[~live[onward]]
    outcomes["terminated"][~live], outcomes["reward"][~live] = True, 0
    outcomes["next_state"][~live] = np.flatnonzero(~live)[:, None, None]
    return TransitionTable(outcomes, starts, live, walls=~entered)


def _as_maze(id: str, env: Env, table: TransitionTable) -> GymMaze | None:
    """FrozenLake or CliffWalking as a maze, provided that the maze's transitions come out the same."""
    from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv

    inner, spec = env.unwrapped, registered(env)
    if isinstance(inner, FrozenLakeEnv):
        cells = np.where(np.isin(inner.desc, [b"G", b"H"]), Cell.EXIT, Cell.OPEN)
        moves, gamma = LAKE_MOVES, 0.99
    elif isinstance(inner, CliffWalkingEnv):
        cells = np.where(table.walls, Cell.CLIFF, np.where(table.live, Cell.OPEN, Cell.EXIT)).reshape(inner.shape)
        moves, gamma = CLIFF_MOVES, 1.0
    else:
        return None
    cells.flat[table.starts] = Cell.START
    outcomes = table.outcomes[table.live]
    ending, onward = outcomes[outcomes["terminated"]], outcomes[~outcomes["terminated"]]
    rewards = np.zeros(cells.shape)
    rewards.flat[ending["next_state"]] = ending["reward"]
    chances = outcomes["chance"][0, 0]  # When there are three, the chosen move is the middle one.
    header = {
        "gamma": gamma,
        "slip": float(1 - chances[len(chances) // 2]),
        "living_reward": float(onward["reward"].max()) if onward.size else 0.0,
    } | ({"step_limit": spec.max_episode_steps} if spec.max_episode_steps else {})
    maze = GymMaze(cells.astype(np.uint8), rewards, PREFIX + id, spec.id, header, moves=moves)
    maze.solved_return = spec.reward_threshold
    ours = maze.table(Settings.model_validate(header)).outcomes[table.live][:, moves]
    return maze if _alike(ours, outcomes) else None


def _alike(ours: Array, theirs: Array) -> bool:
    """Whether each outcome has the same chance in both, however it is split over branches."""

    def chance_of(wanted: Array, offered: Array) -> Array:
        fields = ("next_state", "reward", "terminated")
        same = np.all([wanted[field][..., :, None] == offered[field][..., None, :] for field in fields], axis=0)
        return (same * offered["chance"][..., None, :]).sum(axis=-1)

    return bool(np.allclose(chance_of(theirs, ours), chance_of(theirs, theirs), rtol=0, atol=1e-12))
