"""Keeps the explanation of a panel's latest step up to date, without holding up its frames."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from typing import Any

from sim.app.jobs import Jobs
from sim.errors import InputError
from sim.inside.explanation import Explanation
from sim.inside.shared_state import kept_apart
from sim.inside.twin import LEAD_IN, NOT_KEPT, Twin
from sim.inside.users_steps import UsersSteps
from sim.run.last_step import LastStep
from sim.run.run import Run
from sim.run.timeline import Past, Timeline

REFRESH_SECONDS = 0.2  # The least time from one explanation to the next.
# Python runs one thread at a time. So work in the background gives way often, and rests while a frame is drawn.
WORK_SECONDS, REST_SECONDS, DRAWING_SECONDS = 0.0003, 0.00005, 0.008


class Explainer:
    """It explains the steps of one run. `with_agent` carries out any work that calls a user's agent."""

    def __init__(self, learner: Run, jobs: Jobs, with_agent: Callable[[str, Callable[[], Any]], None]) -> None:
        self.explanation: Explanation | None = None
        self._learner, self._jobs, self._with_agent = learner, jobs, with_agent
        self._run = learner  # The run that is explained: the learner, or its greedy run.
        self._twin: Future[Twin] = Future()
        self._users_steps = UsersSteps(learner) if learner.custom else None
        self._job: Future[Explanation] | None = None
        self._asked: LastStep | None = None
        self._asked_at = self._rested_at = self._frame_began = -math.inf

    def close(self) -> None:
        if self._users_steps:
            self._users_steps.close()

    def refresh(self, timeline: Timeline) -> None:
        """Collects an explanation that is ready, and asks for the next. It is called as each frame begins."""
        run, last, self._frame_began = timeline.run, timeline.run.last, time.perf_counter()
        if run is not self._run or last is None:
            self._follow(run)
        self._collect()
        if last is None or last is self._asked:
            return
        if self._users_steps:
            self._asked, self.explanation = last, self._users_steps.explanation(last)
            if self.explanation is None:
                self._explain_earlier_users_step(timeline.past(0), last)
        elif self._job is None and (self._jobs.simulated or time.perf_counter() - self._asked_at >= REFRESH_SECONDS):
            past, twin = timeline.past(LEAD_IN), self._twin
            self._asked, self._asked_at = last, time.perf_counter()
            self._job = self._jobs.start(lambda: self._take_again(run, twin, past, last))
            self._collect()
        else:
            self._jobs.unfinished = True

    def _follow(self, run: Run) -> None:
        """Forgets what belongs to another run, or to a step that has been undone."""
        self.explanation = self._job = self._asked = None
        self._run, self._twin = run, Future()
        if self._users_steps and self._users_steps.run is not run:
            self._users_steps.close()
            self._users_steps = UsersSteps(run)

    def _collect(self) -> None:
        if self._job and self._job.done():
            job, self._job = self._job, None
            self.explanation = job.result()

    def _take_again(self, run: Run, twin: Future[Twin], past: Past, last: LastStep) -> Explanation:
        rest = (lambda: None) if self._jobs.simulated or run.custom else self._rest
        try:
            rest()
            with kept_apart(run.custom) if run.custom else nullcontext():
                if not twin.done():
                    twin.set_result(Twin(self._copy_of(run)))
                return twin.result().explain(past, last, run.waits_for_compiler, rest)
        except InputError as error:
            return Explanation(past.step, last, run is self._learner, missing=str(error))

    def _copy_of(self, run: Run) -> Run:
        """A run that can take the same steps again.

        A learner may be moving meanwhile, so only its set-up is read. While a greedy run moves, its learner is still,
        and can be copied whole.
        """
        learner = self._learner
        if run is not learner:
            return learner.copy().greedy()
        setup = learner.setup
        return Run(setup.world, setup.choices, teacher=learner.teacher, custom=learner.custom, origin=learner.origin)

    def _rest(self) -> None:
        if (now := time.perf_counter()) - self._rested_at > WORK_SECONDS:
            time.sleep(max(REST_SECONDS, self._frame_began + DRAWING_SECONDS - now))
            self._rested_at = time.perf_counter()

    def _explain_earlier_users_step(self, past: Past, last: LastStep) -> None:
        """The view was opened after the step, so a copy of the agent takes it again."""
        run = self._run

        def explain() -> None:
            found = self._take_again(run, Future(), past, last)
            if self._asked is last:
                self.explanation = found

        if run is self._learner:
            self._with_agent("explain", explain)
        else:
            self.explanation = Explanation(past.step, last, learning=False, missing=NOT_KEPT)
