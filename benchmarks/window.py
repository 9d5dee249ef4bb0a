"""The real window: start-up, frame rate and learning rate flat out, key latency, and cost while paused.

It needs a display; on Linux, `xvfb-run -s "-screen 0 1920x1080x24"` gives one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
SECONDS = 5.0
DROPPED_MS = 2000 / 60  # A gap this long has had room for another whole frame.


def play(worlds: tuple[str, ...], script: Any) -> None:
    from sim.app.launch import launch
    from sim.ui.window import display
    from sim.ui.window.session import Session, blank_surface

    app = launch(worlds, simulated=False)
    session = Session(app, blank_surface((1, 1)))
    display.show(display.open_window((1280, 720)), session, script(app))
    session.close()


def start_up(app: Any) -> Iterator[list[Any]]:
    yield []
    print(time.time())
    while not app.panels[0].run.steps:
        yield []
    print(time.time(), flush=True)
    os._exit(0)


def time_start(label: str, cache: str) -> None:
    began = time.time()
    command = [sys.executable, "-m", "benchmarks.window", "--child"]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | {"TDLAB_CACHE_DIR": cache}, text=True)
    first_frame, first_step = (float(line) - began for line in output.split())
    print(f"{label}: first frame {first_frame:.2f} s, first step {first_step:.2f} s")


def flat_out(app: Any) -> Iterator[list[Any]]:
    import numpy as np
    import pygame

    from sim.run.pacing import advance_for
    from sim.ui.input.events import key_events

    while not all(panel.live_run.ready for panel in app.panels):
        yield []
    alone = []
    for panel in app.panels:
        run = panel.run.copy()
        run.prepare()
        advance_for(run, 1.0)
        alone.append(run.steps)

    app.speed, times, waits, pressed = float("inf"), [time.perf_counter()], [], None
    while times[-1] < times[0] + SECONDS:
        yield []
        times.append(time.perf_counter())
        if pressed:  # The frame that shows the key's effect is now on screen.
            waits.append(times[-1] - pressed)
        pressed = None
        if len(times) % 10 == 0:  # The worst moment for a key: just after the events were read.
            pressed = times[-2]
            for event in key_events("a"):
                pygame.event.post(event)
    app.finish_learning()
    gaps = np.diff(times)
    print(f"  {1 / gaps.mean():.1f} frames/s, p99 gap {1000 * np.percentile(gaps, 99):.1f} ms, ", end="")
    print(f"worst key wait {1000 * max(waits):.0f} ms")
    for panel, rate in zip(app.panels, alone, strict=True):
        shown = panel.run.steps / (times[-1] - times[0])
        print(f"  {panel.world.name}: {shown / 1e6:.1f} M steps/s, {shown / rate:.0%} of its rate with no window")

    app.paused, settled = True, time.perf_counter() + 1
    while time.perf_counter() < settled:
        yield []
    cpu = time.process_time()
    while time.perf_counter() < settled + SECONDS:
        yield []
    print(f"  paused: {(time.process_time() - cpu) / SECONDS:.1%} of a core")


def editing(app: Any) -> Iterator[list[Any]]:
    """Paints a wall ten times a second while the agent learns, and then steps back after a stretch flat out."""
    import numpy as np

    from sim.app.commands import perform

    while app.panel.live_run.exact is None:
        yield []
    perform(app, ("show", "exact"))
    perform(app, ("edit",))
    yield from ([] for _ in range(30))  # Half a second, in which the hand moves to the maze.
    app.speed, times, edits = 1000, [time.perf_counter()], []
    for frame in range(300):
        if frame % 6 == 0:
            app.finish_learning()
            began = time.perf_counter()
            perform(app, ("paint", 10, 10 + frame // 6, "wall"))
            edits.append(1000 * (time.perf_counter() - began))
        yield []
        times.append(time.perf_counter())
    gaps = 1000 * np.diff(times)
    print(f"  editing: a wall takes {np.median(edits):.1f} ms; ", end="")
    print(f"frames {np.median(gaps):.1f} ms apart, p99 {np.percentile(gaps, 99):.0f} ms, ", end="")
    print(f"longest {gaps.max():.0f} ms; {np.count_nonzero(gaps >= DROPPED_MS)} of {len(gaps)} dropped")
    app.speed = float("inf")
    yield from ([] for _ in range(120))
    app.finish_learning()
    times = [time.perf_counter()]
    for _ in range(1000):
        perform(app, ("back",))
        times.append(time.perf_counter())
    gaps = 1000 * np.diff(times)
    print(f"  1,000 steps back: the slowest {gaps.max():.0f} ms, the median {np.median(gaps):.2f} ms")


def time_starting() -> None:
    began = time.perf_counter()
    subprocess.run([sys.executable, ROOT / "main.py", "--help"], check=True, capture_output=True)
    print(f"--help: {time.perf_counter() - began:.2f} s")
    with tempfile.TemporaryDirectory() as cache:
        time_start("first start", cache)
        time_start("later start", cache)


def time_flat_out() -> None:
    for worlds in (("classic", "cartpole"), ("labyrinth",)):
        print("flat out:", " and ".join(worlds))
        play(worlds, flat_out)


def time_editing() -> None:
    from benchmarks.frames import random_maze
    from sim.worlds.maze.files.maze_file import format_maze

    with tempfile.TemporaryDirectory() as folder:
        for side in (100, 300):
            path = Path(folder, "maze.txt")
            path.write_text(format_maze(random_maze(side)), encoding="utf-8")
            print(f"{side}x{side} maze")
            play((str(path),), editing)


def main() -> None:
    parts = {"starting": time_starting, "flat-out": time_flat_out, "editing": time_editing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="time only this part")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)  # The process whose start is timed.
    options = parser.parse_args()
    if options.child:
        play((), start_up)
    for name in [options.part] if options.part else parts:
        parts[name]()


if __name__ == "__main__":
    main()
