"""Decides whether a job waits for its loop to be compiled. A short one is over sooner as plain Python."""

from collections import defaultdict
from pathlib import Path

from sim.progress import waiting_for
from sim.run.run import Run

PLAIN_SECONDS = 2.0  # The most that a process spends on one loop as plain Python. Compiling takes 3 to 10 seconds.
MOST_STEPS, MOST_EPISODES = 50_000, 5_000  # No job past both of these could be that quick.

_spent: defaultdict[Path | None, float] = defaultdict(float)  # Many short jobs add up to a long one.


def compile_loop(run: Run) -> None:
    with waiting_for("Compiling this world and agent, on first use only" if run.kernels.uncompiled_file else None):
        run.prepare()


def compile_unless_short(run: Run, steps: int | None, episodes: int | None) -> None:
    """Code that is already on disk is loaded for any job."""
    may_be_short = (steps is not None and steps <= MOST_STEPS) or (episodes is not None and episodes <= MOST_EPISODES)
    if not (may_be_short and (file := run.kernels.uncompiled_file) and _spent[file] < PLAIN_SECONDS):
        compile_loop(run)


def outlasts_plain_python(run: Run, seconds: float, seconds_left: float) -> bool:
    """Counts so many more `seconds` of plain Python, and says whether the rest of the job should be compiled."""
    file = run.kernels.uncompiled_file
    _spent[file] += seconds
    return _spent[file] + seconds_left > PLAIN_SECONDS
