"""How long a frame takes to read and draw, with every overlay on, for each agent and size of maze.

Both panels learn between frames, so nothing can be reused from one frame to the next.
"""

import argparse
import gc
import time
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from sim.app.app import App
from sim.app.commands import perform
from sim.app.jobs import Jobs, Result
from sim.app.panel import ON_CELLS, Panel
from sim.run.run import Run
from sim.ui.window.session import Session, blank_surface
from sim.worlds.catalog import open_world
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080)}
AGENTS = ("tabular", "binned", "linear", "neural")
# Cart-pole's map as a surface or with Q on its cells, the hall view, and the inside of the maze's and the pole's agent.
VIEWS = ("smooth", "cells", "hall", "glide", "inside", "inside-pole")
GLIDING = ("world", "map", "curve"), ("world", "map", "formula")  # The hall view never rests between these.


class TimedJobs(Jobs):
    """The window does jobs in other threads, so their time is no part of a frame."""

    def __init__(self) -> None:
        super().__init__(simulated=True)
        self.seconds = 0.0

    def start(self, work: Callable[[], Result]) -> Future[Result]:
        began = time.thread_time()
        future = super().start(work)
        self.seconds += time.thread_time() - began
        return future


def random_maze(side: int) -> Maze:
    cells = np.random.default_rng(side).choice(list(".#X"), (side, side), p=(0.85, 0.13, 0.02))
    cells[:2, :2], cells[-2:, -2:], cells[0, 0], cells[-1, -1] = ".", ".", "S", "G"
    return parse_maze("gamma = 0.99\n" + "\n".join(map("".join, cells)), f"{side}x{side}")


def frame_times(maze: World, agent: str, size: tuple[int, int], frames: int, view: str) -> np.ndarray:
    jobs = TimedJobs()
    app = App([Panel(Run(world, {"agent": agent}), jobs) for world in (maze, open_world("cartpole"))], jobs)
    for panel in app.panels:
        panel.run.prepare()
    app.speed = 1000
    for overlay in ("exact", "expected"):
        perform(app, ("show", overlay))
    app.hall.on = view in ("hall", "glide")
    app.hall.inside, app.focus = view.startswith("inside"), int(view == "inside-pole")
    for overlay in ON_CELLS:
        app.panels[1].show(overlay, view == "cells")
    app.panel.live_run.advance(20_000 if agent == "neural" else 500_000)
    app.panel.results.judge_greedy_policy = lambda *_: None  # type: ignore[method-assign]  # The window does this off the frame.
    session, times = Session(app, blank_surface(size)), []
    gc.freeze()  # The window does this too.
    for frame in range(frames + 10):
        if view == "glide":
            app.hall.chosen = GLIDING[frame // 30 % 2]
        session.advance((), 1 / 60)
        began = time.thread_time() - jobs.seconds
        session.draw()
        times.append(time.thread_time() - jobs.seconds - began)
    session.close()
    gc.unfreeze()
    return 1000 * np.array(times[10:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--agents", nargs="+", default=AGENTS)
    parser.add_argument("--sides", nargs="+", type=int, default=(0, 8, 20, 30, 100, 300), help="0 is the classic maze")
    parser.add_argument("--views", nargs="+", default=VIEWS, choices=VIEWS)
    parser.add_argument("--size", default="720p", choices=SIZES)
    args = parser.parse_args()
    print(f"{'median / p99, ms':<20}" + "".join(f"{view:>16}" for view in args.views))
    for side in args.sides:
        maze = random_maze(side) if side else open_world("classic")
        for agent in args.agents:
            times = (frame_times(maze, agent, SIZES[args.size], args.frames, view) for view in args.views)
            rows = (np.percentile(each, (50, 99)) for each in times)
            print(f"{maze.name:<10}{agent:<10}" + "".join(f"{median:>9.1f} / {p99:4.1f}" for median, p99 in rows))


if __name__ == "__main__":
    main()
