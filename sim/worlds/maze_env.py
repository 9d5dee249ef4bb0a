"""Our mazes as a Gymnasium environment. Importing this module registers `tdlab/Maze-v0`."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from agents.values.model import Array
from sim.errors import InputError
from sim.settings import check_choices
from sim.worlds.catalog import open_world
from sim.worlds.maze.maze import Cell, Maze

ENV_ID = "tdlab/Maze-v0"
PICTURE_SIDE = 512  # A picture is no more pixels across, unless its cells would then be smaller than MIN_CELL.
MIN_CELL, MAX_CELL = 4, 64
COLOURS = {
    Cell.OPEN: (232, 236, 242),
    Cell.WALL: (52, 58, 70),
    Cell.START: (200, 226, 208),
    Cell.EXIT: (140, 148, 162),
    Cell.CLIFF: (128, 62, 40),
}
GAIN, LOSS, LINE, AGENT = (60, 130, 230), (240, 140, 50), (190, 196, 206), (16, 18, 24)
TELEPORT = (110, 205, 215)


class MazeEnv(gymnasium.Env[int, int]):
    """`maze` is a bundled name, a path or a `Maze`. The other arguments beat its header."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        maze: str | os.PathLike[str] | Maze = "classic",
        slip: float | None = None,
        living_reward: float | None = None,
        step_limit: int | None = None,
        render_mode: str | None = None,
        legend: str | None = None,
        exit_step: bool | None = None,
    ) -> None:
        if isinstance(maze, Maze) and legend is not None:
            raise InputError("a legend is for a maze file, and this maze has already been read")
        world = maze if isinstance(maze, Maze) else open_world(os.fspath(maze), legend)
        if not isinstance(world, Maze):
            raise InputError(f"{world.name} is not a maze")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode can be rgb_array or None, not {render_mode!r}")
        given = {"slip": slip, "living_reward": living_reward, "step_limit": step_limit, "exit_step": exit_step}
        self.maze, self.render_mode = world, render_mode
        self.settings = world.resolve(check_choices({key: value for key, value in given.items() if value is not None}))
        self.observation_space: Any = Discrete(world.cells.size)
        self.action_space: Any = Discrete(len(world.actions(self.settings)))
        self._simulator = world.simulator(self.settings)
        self._layout = world  # This is the maze as its timed changes have left it.
        self._episode_steps = 0
        self._steps_since_seed = 0  # Timed changes go by this count.
        self._background: Array | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:  # The same seed gives the same run again.
            self._steps_since_seed = 0
            self._follow_changes()
        self._simulator.reset(self.np_random)
        self._episode_steps = 0
        return int(self._simulator.observe()), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise InputError(f"a maze has actions 0 to 3, not {action!r}")
        reward, terminated, _, move = self._simulator.step(int(action), self.np_random)
        self._episode_steps += 1
        self._steps_since_seed += 1
        changed = self._follow_changes()
        if changed and not terminated and not self._layout.table(self.settings).live[self._simulator.observe()]:
            self._simulator.reset(self.np_random)
        truncated = not terminated and self._episode_steps >= self.settings.step_limit
        info = {"move": move, "slipped": move != int(action)}
        return int(self._simulator.observe()), float(reward), bool(terminated), truncated, info

    def _follow_changes(self) -> bool:
        """Moves to the layout that is due, and says whether that is another."""
        if (layout := self.maze.at(self._steps_since_seed)) is self._layout:
            return False
        self._simulator = layout.simulator(self.settings)._replace(position=self._simulator.position)
        self._layout, self._background = layout, None
        return True

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        side = min(max(PICTURE_SIDE // max(self.maze.cells.shape) // 2 * 2, MIN_CELL), MAX_CELL)
        if self._background is None:
            self._background = _draw_cells(self._layout, side)
        picture = self._background.copy()
        top, left = (side * index for index in divmod(int(self._simulator.observe()), self.maze.cells.shape[1]))
        disc = np.hypot(*(np.indices((side, side)) - side / 2)) <= side / 3
        picture[top : top + side, left : left + side][disc] = AGENT
        return picture


def _draw_cells(maze: Maze, side: int) -> Array:
    colours = np.array([COLOURS[cell] for cell in Cell], np.uint8)[maze.cells]
    exits = maze.cells == Cell.EXIT
    colours[exits & (maze.rewards < 0)] = LOSS
    if exits.any():  # The best exit is the goal, even where it costs a step as the cliff's does.
        colours[exits & ((maze.rewards > 0) | (maze.rewards == maze.rewards[exits].max()))] = GAIN
    for teleport in maze.teleports:
        colours[teleport.source] = TELEPORT
    picture = colours.repeat(side, axis=0).repeat(side, axis=1)
    picture[::side] = picture[:, ::side] = LINE
    return picture


gymnasium.register(ENV_ID, entry_point=f"{__name__}:MazeEnv")
