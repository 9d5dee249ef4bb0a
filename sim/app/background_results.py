"""What a panel shows that takes time to work out: exact values, how good the agent is, and fresh seeds."""

import functools
import pickle
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from sim.analysis.convergence import EarlierValues, Verdict, judge
from sim.analysis.evidence import gather
from sim.app.jobs import Jobs, Latest, Result
from sim.app.live_run import LiveRun
from sim.experiments.seed_range import SeedRange, seed_range
from sim.run.exact_values import ExactValues, find_exact, greedy_start_value
from sim.solver import solver
from sim.worlds.transitions import TransitionTable

FEWEST_BAND_EPISODES = 64
# Solving a world of so many states holds up frames, and any edit wastes it. So solving waits until edits pause for so
# many seconds.
MANY_STATES, PAUSE = 5000, 0.4
# While an agent learns, its verdict is renewed after so many frames, or once its steps have grown by this factor.
VERDICT_FRAMES, VERDICT_GROWTH = 30, 1.02


def _solved(solve: Callable[..., Result], table: TransitionTable, *task: object) -> Result:
    """Remembers the answers for small worlds, which each reset and each of a lesson's seeds would solve again."""
    if len(table.live) > MANY_STATES:
        return solve(table, *task)
    return _solved_before(solve, pickle.dumps((table, *task), pickle.HIGHEST_PROTOCOL))


@functools.lru_cache(maxsize=16)
def _solved_before(solve: Callable[..., Any], arguments: bytes) -> Any:
    return solve(*pickle.loads(arguments))


class Verdicts:
    """Keeps the verdict on one agent's convergence in one task up to date, without solving in every frame."""

    def __init__(self, live_run: LiveRun, jobs: Jobs) -> None:
        self.subject: Any = live_run, live_run.changes
        self.latest: Verdict | None = None
        self._live_run, self._jobs, self._earlier = live_run, jobs, EarlierValues()
        self._job: Future[Verdict | None] | None = None
        self._turn: object = None
        self._first_pass = live_run.value_map.passes
        self._judged_steps = self._judged_reading = self._reading = self._frames = -1

    def renew(self, turn: object) -> None:
        """Copying a large maze's values takes milliseconds, so with a `turn` it waits until that has changed."""
        run, value_map, exact = self._live_run.run, self._live_run.value_map, self._live_run.exact
        resting, self._reading = value_map.readings == self._reading, value_map.readings
        self._frames += 1
        read = value_map.current or value_map.passes > self._first_pass + 1  # A large maze takes many frames to read.
        due = resting or self._frames >= VERDICT_FRAMES or run.steps > VERDICT_GROWTH * self._judged_steps
        due, self._turn = due and (turn is None or turn != self._turn), turn
        if self._job is None and exact is not None and read and due and self._reading != self._judged_reading:
            evidence = gather(run, value_map.q, self._earlier.note(run.steps, value_map.q))
            self._judged_steps, self._judged_reading, self._frames = run.steps, self._reading, 0
            self._job = self._jobs.start(lambda: judge(evidence, exact))
        if self._job is not None and self._job.done():
            self.latest, self._job = self._job.result(), None


class BackgroundResults:
    def __init__(self, jobs: Jobs) -> None:
        self.exact: Latest[ExactValues] = Latest(jobs)
        self.warning: Latest[str | None] = Latest(jobs)
        self.greedy_value: float | None = None
        self.seed_range: SeedRange | None = None
        self.verdicts: Verdicts | None = None
        self._jobs = jobs
        self._task: Any = None
        self._solve_from = 0.0  # The time on the monotonic clock at which solving may begin.
        self._greedy_values: Latest[tuple[Any, float]] = Latest(jobs)
        self._bands: Latest[tuple[object, SeedRange]] = Latest(jobs)
        self._band_subject: Any = None
        self._band_ticket = object()  # Replacing this object cancels the seeds that are running.

    def find_exact(self, live_run: LiveRun) -> ExactValues | None:
        """The exact values for the agent's present task, or None until they have been worked out."""
        run, table, settings = live_run.run, live_run.run.table, live_run.run.settings
        if table is None or not live_run.ready:
            return None
        task, given = (run.layout, *settings.task), run.given_preferences
        if task != self._task:
            waits = self._task is not None and len(table.live) > MANY_STATES and not self._jobs.simulated
            self._task, self._solve_from = task, time.monotonic() + PAUSE * waits
        if self._awaits_pause():
            self._jobs.unfinished = True
            return None
        self.warning.ask(task, lambda: _solved(solver.goal_warning, table, settings.gamma))
        question = *task, None if run.algorithm.by_action else live_run
        return self.exact.ask(
            question, lambda: _solved(find_exact, table, settings.gamma, settings.algorithm.by_action, given)
        )

    def _awaits_pause(self) -> bool:
        return time.monotonic() < self._solve_from

    def judge_greedy_policy(self, live_run: LiveRun) -> None:
        """Works out what the greedy policy is worth.

        While the agent learns, the answer is a few frames old, but it is never that of another agent or task.
        """
        table, gamma, bellman = live_run.run.table, live_run.run.settings.gamma, live_run.bellman
        if table is None or bellman is None or not live_run.value_map.passes or self._awaits_pause():
            self.greedy_value = None
            return
        subject = live_run, live_run.changes, live_run.run.layout
        self._greedy_values.ask(
            (*subject, live_run.value_map.passes),
            lambda: (subject, greedy_start_value(table, gamma, bellman.preferences.copy())),
        )
        found = self._greedy_values.value
        self.greedy_value = found[1] if found and found[0] == subject else None

    def judge_convergence(self, live_run: LiveRun, turn: object) -> None:
        if self.verdicts is None or self.verdicts.subject != (live_run, live_run.changes):
            self.verdicts = Verdicts(live_run, self._jobs)
        self.verdicts.renew(turn)

    def find_seed_range(self, live_run: LiveRun | None) -> None:
        """Keeps fresh seeds running ahead of this agent's curve. With None, it cancels them."""
        subject = live_run and (live_run.run.world, live_run.run.choices, live_run.run.teacher)
        if subject != self._band_subject:
            self._band_subject, self._band_ticket, self.seed_range = subject, object(), None
        if live_run is None:
            return
        run, ticket = live_run.run, self._band_ticket
        world, choices = run.world, run.choices
        # The seeds keep just ahead of the live curve.
        episodes = max(1 << run.episodes.bit_length(), FEWEST_BAND_EPISODES)

        def cancelled() -> bool:
            return ticket is not self._band_ticket

        def work() -> tuple[object, SeedRange]:
            return ticket, seed_range(
                world, choices, episodes, cancelled=cancelled, teacher=run.teacher, custom=run.custom
            )

        self._bands.ask((ticket, episodes), work)
        if self._bands.value and self._bands.value[0] is ticket:
            self.seed_range = self._bands.value[1]
