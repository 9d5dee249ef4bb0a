"""An experiment: every combination of some settings, run on many seeds and on all cores."""

import itertools
import math
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from agents.jit.cores import cores
from sim.analysis.measures import RETURN, RMS_ERROR, STEPS, TOTAL_RETURN, measure_named, only_speed_tells
from sim.analysis.prediction_error import exact_values
from sim.errors import InputError
from sim.experiments.batch import can_restart, learn_alone, learn_together
from sim.experiments.tally import Length, Truth, empty_tally
from sim.experiments.trials import Trials, summed_up
from sim.experiments.workers import WorkerProcesses
from sim.run.building import LoadedCode, build_run
from sim.run.pacing import SPELL
from sim.run.run import Run
from sim.settings import CUSTOM, Choices, Settings, check_choices, is_agent_file, setting_name
from sim.user_code.features import with_features
from sim.worlds.catalog import open_world
from sim.worlds.gym.names import GYM_PREFIX
from sim.worlds.world import World

MAX_COMBINATIONS = 2000
MAX_RUNS = 3_000_000
MAX_JOBS = 61  # Windows refuses a larger pool of processes.
MANY_BATCHES = 4000  # Each batch costs a millisecond of Python, so this many repay the start of processes.
# A batch of seeds has at most so many runs, and about so many steps if an episode has EPISODE_STEPS.
BATCH_RUNS, BATCH_STEPS, EPISODE_STEPS = 500, 5_000_000, 50
ALONE_STEPS = 3000  # The steps in a batch of runs that are each built anew, and whose steps may be slow.
LEAST_BATCHES = 16  # Batches are shared among cores. The count of cores must not shape them, or roundings change.
WORKER_DIED = "a worker process died: the world or the agent crashed, or ran out of memory"


@dataclass
class Combination:
    """One value for each setting, and the trials that have finished with them."""

    varied: dict[str, Any]  # The settings that differ between combinations. A user's own code is given by its name.
    choices: Choices
    own_agent: Path | type | None
    truth: Truth | None = None  # The values that its error is measured from.
    restarts: bool = False  # Whether one run can serve for many seeds.
    trials: list[Trials] = field(default_factory=list)


Waiting = Iterator[tuple[Combination, range]]  # The batches yet to start, each with its seeds.
Progress = Callable[[int], Any]  # Told how many more runs have finished.


class Sweep:
    """`grid` lists each setting's values. The seeds count up from the `seed` setting.

    Without `processes`, what runs in Python stays in this process.
    """

    def __init__(
        self,
        world: World,
        grid: Mapping[str, Iterable[Any]],
        seeds: int,
        length: Length,
        metric: str | None = None,
        processes: bool = True,
    ) -> None:
        lists = {name: _distinct(name, values) for name, values in grid.items()}
        count = math.prod(map(len, lists.values()))
        if count > MAX_COMBINATIONS or count * seeds > MAX_RUNS:
            limits = f"the limits are {MAX_COMBINATIONS:,} and {MAX_RUNS:,}"
            raise InputError(f"that makes {count:,} combinations and {count * seeds:,} runs; {limits}")
        if len(lists.get("seed", ())) > 1:
            raise InputError("seed takes one number, the first; --seeds says how many there are")
        self.world, self.seeds, self.length, self.total = world, seeds, length, count * seeds
        self.asked = None if metric is None else measure_named(metric)
        self.varied = {name: list(values) for name, values in lists.items() if len(values) > 1}
        self._code, self._in_python = LoadedCode(), False
        self.combinations = [
            self._combination(lists, dict(zip(lists, values, strict=True)))
            for values in itertools.product(*lists.values())
        ]
        # Another process could not import a class or a function from a notebook.
        self._processes = processes and not any(callable(each) for given in lists.values() for each in given.values())
        self._first_seed = world.resolve(self.combinations[0].choices).seed
        check_choices({"seed": self._first_seed + seeds - 1})
        self.predicts = all(settings.algorithm.takes_policy for _, _, settings in self.uses())

    def _combination(self, lists: dict[str, dict[Any, Any]], named: dict[str, Any]) -> Combination:
        given = {name: lists[name][value] for name, value in named.items()}
        agent, features = given.get("agent"), given.get("features")
        own_agent = agent if isinstance(agent, type) else Path(str(agent)) if is_agent_file(agent) else None
        if callable(features):
            given = with_features(given, self._code.features)
        implied = {"agent": "linear"} if is_agent_file(features) else {}
        choices = check_choices(implied | given | ({"agent": CUSTOM} if own_agent else {}))
        return Combination({name: named[name] for name in self.varied}, choices, own_agent)

    def uses(self) -> list[tuple[Choices, World, Settings]]:
        """What each combination chooses, and the settings that come of it."""
        return [(each.choices, self.world, self.world.resolve(each.choices)) for each in self.combinations]

    def varied_setting(self, typed: str) -> str:
        if (name := setting_name(typed)) not in self.varied:
            others = f", or choose {' or '.join(self.varied)}" if self.varied else ""
            raise InputError(f"{name} cannot go on the x axis, as it does not vary: give it several values{others}")
        return name

    @cached_property
    def measure(self) -> str:
        """What the combinations are ranked and plotted by. It is known after `prepare`, as are the next two."""
        if self.asked or self.predicts:
            return self.asked or RMS_ERROR
        settings = [settings for _, _, settings in self.uses()]
        same_limit = len({each.step_limit for each in settings}) == 1  # Otherwise being cut off sooner would win.
        return STEPS if same_limit and all(only_speed_tells(self.world, each) for each in settings) else RETURN

    @property
    def measures(self) -> list[str]:
        """Reading the error slows a run, so it is done only for predictions, or when asked for."""
        return [RETURN, STEPS, *([RMS_ERROR] if self.predicts or self.asked == RMS_ERROR else []), TOTAL_RETURN]

    def measured(self, metric: str | None) -> str:
        """The measure that a user's metric means."""
        measure = self.measure if metric is None else measure_named(metric)
        if measure not in self.measures:
            raise InputError("this sweep did not measure the RMS error: run it with metric='rms'")
        return measure

    def prepare(self) -> None:
        """Refuses a bad combination before any is compiled, and then compiles each."""
        for combination in self.combinations:
            run = _build(self.world, combination, self._first_seed, self._code)
            self._in_python |= bool(run.handlers)
            if reason := _why_no_truth(run):
                if self.asked == RMS_ERROR:
                    raise InputError(f"the RMS error needs exact values, and {self.world.name} {reason}")
                self.predicts = False
            combination.truth = _truth(run) if RMS_ERROR in self.measures else None
            combination.restarts = can_restart(run)
        for combination in self.combinations:
            run = _build(self.world, combination, self._first_seed, self._code)
            if combination.restarts:
                learn_together(run, range(1), empty_tally(1, self.length, None), lambda: True)
            else:
                run.prepare()

    def _batches(self) -> Waiting:
        """Early seeds first, so that a sweep that is stopped has tried every combination about equally."""
        steps = self.length.total * (1 if self.length.unit == "steps" else EPISODE_STEPS)
        size = max(min(BATCH_RUNS, BATCH_STEPS // steps, self.total // LEAST_BATCHES), 1)
        seeds = range(self._first_seed, self._first_seed + self.seeds)
        for start, combination in itertools.product(range(0, self.seeds, size), self.combinations):
            batch, each = seeds[start : start + size], size if combination.restarts else max(ALONE_STEPS // steps, 1)
            yield from ((combination, batch[first : first + each]) for first in range(0, len(batch), each))

    def run(self, jobs: int | None, stop: threading.Event, on_trial: Progress = lambda count: None) -> None:
        """Fills in each combination's trials. Setting `stop` keeps those finished."""
        waiting, jobs = self._batches(), min(jobs or cores(), self.total, MAX_JOBS)
        try:
            if jobs == 1 or (self._in_python and not self._processes):
                self._run_here(waiting, stop, on_trial)
            else:
                self._run_in_pool(jobs, waiting, stop, on_trial)
        except BrokenProcessPool:
            if not stop.is_set():  # A signal to the whole group of processes ends the workers too.
                raise InputError(WORKER_DIED) from None

    def _run_here(self, waiting: Waiting, stop: threading.Event, on_trial: Progress) -> None:
        """Runs the batches in this thread, which is the only one where an interrupt can reach an agent that loops."""
        worker = _Worker(self.world, stop, self._code)
        for combination, seeds in waiting:
            if not (trials := worker.work(combination, seeds, self.length)):
                break
            combination.trials.append(trials)
            on_trial(len(trials.seeds))

    def _run_in_pool(self, jobs: int, waiting: Waiting, stop: threading.Event, on_trial: Progress) -> None:
        running: dict[Future[Trials | None], Combination] = {}
        finished: SimpleQueue[Future[Trials | None]] = SimpleQueue()
        try:
            with self._workers(jobs, busy=lambda: bool(running)) as (pool, work):
                while not stop.is_set():
                    for combination, seeds in itertools.islice(waiting, 8 * jobs - len(running)):
                        future = pool.submit(work, replace(combination, trials=[]), seeds, self.length)
                        running[future] = combination
                        future.add_done_callback(finished.put)
                    if not running:
                        break
                    try:
                        future = finished.get(timeout=SPELL)
                    except Empty:
                        continue
                    if trials := future.result():
                        running.pop(future).trials.append(trials)
                        on_trial(len(trials.seeds))
        finally:
            for future, combination in running.items():
                if future.done() and not future.exception() and (trials := future.result()):
                    combination.trials.append(trials)

    @contextmanager
    def _workers(self, jobs: int, busy: Callable[[], bool]) -> Iterator[tuple[Executor, Callable[..., Trials | None]]]:
        """Compiled runs release the GIL, so threads will do, unless there is enough Python to repay processes."""
        alone = self.seeds * sum(not combination.restarts for combination in self.combinations)
        pauses = self.length.points // 10 if RMS_ERROR in self.measures else 1
        if self._processes and (self._in_python or alone * pauses > MANY_BATCHES):
            world = self.world.name if self.world.name.startswith(GYM_PREFIX) else self.world  # Not all can be pickled.
            with WorkerProcesses(jobs, _start_process, world) as processes:
                try:
                    yield processes, _work_in_process
                finally:
                    if busy():
                        processes.kill()
        else:
            halt = threading.Event()
            with ThreadPoolExecutor(jobs) as threads:
                try:
                    yield threads, _Worker(self.world, halt, self._code).work
                finally:
                    halt.set()


@dataclass
class _Worker:
    world: World
    halt: threading.Event
    code: LoadedCode

    def work(self, combination: Combination, seeds: range, length: Length) -> Trials | None:
        if self.halt.is_set():
            return None
        tally, finished = empty_tally(len(seeds), length, combination.truth), 0
        runs = (_build(self.world, combination, seed, self.code) for seed in seeds)
        if combination.restarts:
            finished = learn_together(next(runs), seeds, tally, self.halt.is_set)
        else:
            for run in runs:
                row = slice(finished, finished + 1)
                own = tally._replace(totals=tally.totals[row], outcomes=tally.outcomes[row])
                if not learn_alone(run, own, self.halt.is_set):
                    break
                finished += 1
        return summed_up(tally, seeds[:finished]) if finished else None


_process_worker: list[_Worker] = []


def _start_process(world: World | str) -> None:
    sys.stdout = sys.stderr  # A user's agent may print, and the results belong to the parent.
    world = open_world(world) if isinstance(world, str) else world
    _process_worker.append(_Worker(world, threading.Event(), LoadedCode()))


def _work_in_process(combination: Combination, seeds: range, length: Length) -> Trials | None:
    return _process_worker[0].work(combination, seeds, length)


def _build(world: World, combination: Combination, seed: int, code: LoadedCode) -> Run:
    users_agent = {"agent": combination.own_agent} if combination.own_agent else {}
    run = build_run(world, {**combination.choices, **users_agent, "seed": seed}, code=code)
    run.charted = False
    return run


def _why_no_truth(run: Run) -> str | None:
    if run.table is None:
        return "has no table of transitions to find them from"
    return None if run.setup.next_change(0) is None else "changes by itself, so they do too"


def _truth(run: Run) -> Truth:
    assert run.table is not None
    return Truth(np.flatnonzero(run.table.live), exact_values(run)[run.table.live])


def _distinct(setting: str, values: Iterable[Any]) -> dict[Any, Any]:
    """Each value as it was given, under its checked value or its name. So 0.5 and "0.50" count once."""
    found: dict[Any, Any] = {}
    for count, value in enumerate(values, 1):
        if count > MAX_COMBINATIONS:
            raise InputError(f"{setting} has too many values; the limit is {MAX_COMBINATIONS:,} combinations")
        if setting in ("agent", "features") and callable(value):
            name = getattr(value, "__name__", setting)
            name += f" {count}" if found.get(name, value) is not value else ""  # Every lambda has the same name.
        elif setting == "agent" and is_agent_file(value):
            name = str(value)
        else:
            name = check_choices({setting: value})[setting]
        found.setdefault(name, value)
    if not found:
        raise InputError(f"{setting} needs at least one value")
    return found


def as_text(value: Any) -> str:
    """A setting's value, as it would be typed."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
