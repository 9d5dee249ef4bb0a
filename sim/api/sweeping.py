"""Compares settings over many seeds."""

import signal
import threading
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sim.api.arguments import WorldLike, as_count, as_world
from sim.api.results import NoEffectWarning
from sim.api.sweep_results import Results
from sim.errors import InputError
from sim.experiments.sweep import Sweep
from sim.experiments.tally import MAX_POINTS, POINTS, Length
from sim.interrupts import cutting_short, deferring_interrupts
from sim.progress import progress_bar
from sim.run.run import UNLIMITED
from sim.run.unused_settings import no_effect_notes
from sim.settings import setting_name

DEFAULT_EPISODES = 500
SIZES = ("bins", "hidden")  # For these settings, a tuple is a single value and no list of values.


def sweep(
    world: WorldLike = "classic",
    *,
    seeds: int = 10,
    episodes: int | None = None,
    steps: int | None = None,
    metric: str | None = None,
    points: int = POINTS,
    jobs: int | None = None,
    legend: str | None = None,
    **settings: Any,
) -> Results:
    """Runs every combination of settings on every seed. A setting is one value, or a list, range or array of them.

    `metric` is "return", "steps", "rms" or "total". A curve has so many `points`. Ctrl+C returns the runs that
    have finished. Worlds and agents that run in Python use one core, unless `jobs` asks for more: that starts
    processes, so a script must then call this under `if __name__ == "__main__":`.
    """
    grid = {setting_name(name): _values(setting_name(name), given) for name, given in settings.items()}
    length, jobs = length_of(episodes, steps, points), None if jobs is None else as_count("jobs", jobs)
    processes = jobs is not None and isinstance(world, str | Path)
    experiment = Sweep(as_world(world, legend), grid, as_count("seeds", seeds), length, metric, processes)
    for note in no_effect_notes(experiment.uses(), spell=str):
        warnings.warn(note, NoEffectWarning, stacklevel=2)
    experiment.prepare()
    results = None
    try:
        with deferring_interrupts() as interrupted:
            results = carry_out(experiment, jobs, interrupted)
    except KeyboardInterrupt:
        # A program that handles interrupts itself, as our own commands do, means to end.
        if results is None or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            raise
        warnings.warn(results.shortfall, stacklevel=2)
    return results


def carry_out(experiment: Sweep, jobs: int | None, interrupted: threading.Event) -> Results:
    """Runs a prepared sweep inside `deferring_interrupts`, whose event this takes."""
    started = time.perf_counter()
    with progress_bar(experiment.total, "runs") as bar, cutting_short(interrupted):
        experiment.run(jobs, interrupted, bar.update)
    return Results(experiment, time.perf_counter() - started)


def length_of(episodes: int | None, steps: int | None, points: int = POINTS) -> Length:
    """Given both episodes and steps, the curves run over episodes, and the steps are a cap."""
    if 0 in (steps, episodes):
        raise InputError("a sweep needs at least 1 step or episode")
    limit = UNLIMITED if steps is None else as_count("steps", steps)
    points = as_count("points", points, most=MAX_POINTS)
    if steps and episodes is None:
        return Length(limit, "steps", points=points)
    return Length(as_count("episodes", episodes or DEFAULT_EPISODES), "episodes", limit, points)


def _values(setting: str, given: Any) -> Iterable[Any]:
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if isinstance(given, str) or not isinstance(given, Iterable) or (setting in SIZES and isinstance(given, tuple)):
        return [given]
    return (
        each.item() if isinstance(each, np.generic) else tuple(each) if type(each) is list else each for each in given
    )
