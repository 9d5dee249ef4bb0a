"""Keeps a panel's verdict on convergence up to date, without solving anything in every frame."""

from concurrent.futures import Future
from typing import Any

from sim.analysis.convergence import EarlierValues, Verdict, judge
from sim.analysis.evidence import gather
from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun

FRAMES, GROWTH = 30, 1.02  # While it learns, a verdict is renewed after so many frames, or such a growth in steps.


class Verdicts:
    """Those of one agent on one task. A change to either needs a new one of these."""

    def __init__(self, live_run: LiveRun, jobs: Jobs) -> None:
        self.subject: Any = live_run, live_run.changes
        self.latest: Verdict | None = None
        self._learner, self._jobs, self._earlier = live_run, jobs, EarlierValues()
        self._job: Future[Verdict | None] | None = None
        self._turn: object = None
        self._first_pass = live_run.value_map.passes
        self._judged_steps = self._judged_reading = self._reading = self._frames = -1

    def renew(self, turn: object) -> None:
        """Copying a large maze's values takes milliseconds, so with a `turn` it waits until that has changed."""
        run, value_map, exact = self._learner.run, self._learner.value_map, self._learner.exact
        resting, self._reading = value_map.readings == self._reading, value_map.readings
        self._frames += 1
        read = value_map.current or value_map.passes > self._first_pass + 1  # A large maze takes many frames to read.
        due = resting or self._frames >= FRAMES or run.steps > GROWTH * self._judged_steps
        due, self._turn = due and (turn is None or turn != self._turn), turn
        if self._job is None and exact is not None and read and due and self._reading != self._judged_reading:
            evidence = gather(run, value_map.q, self._earlier.note(run.steps, value_map.q))
            self._judged_steps, self._judged_reading, self._frames = run.steps, self._reading, 0
            self._job = self._jobs.start(lambda: judge(evidence, exact))
        if self._job is not None and self._job.done():
            self.latest, self._job = self._job.result(), None
