"""Spreads a panel's steps or episodes over a length of time. Where they end does not depend on the frame rate."""

import math
import time

from sim.app.lessons.lesson_file import MAX_COUNT, LessonStep
from sim.app.lessons.loading import driven_actions
from sim.app.panel import Panel
from sim.app.scheduler import step_seconds
from sim.app.sources import source_of
from sim.app.sources.learner import is_quick
from sim.app.sources.source import Work
from sim.run.pacing import SPELL
from sim.run.run import UNLIMITED

EVEN_RATE = 60  # More steps a second than this cannot be followed, so they start slowly and early learning shows.
HEAD_START = 20  # Steps
TYPICAL_OF = 5  # An episode's usual length is the mean of so many.


class StepPacing:
    def __init__(self, panel: Panel, step: LessonStep) -> None:
        self.panel, self.seconds, self.by_episode = panel, step.duration, bool(step.episodes)
        self.actions = driven_actions(panel, step)
        timed = min(max(round(step.speed * self.seconds / step_seconds(panel, 1)), 1), MAX_COUNT) if step.speed else 0
        self.total = step.steps or step.episodes or timed or len(self.actions)
        self._source = source_of(panel)
        self._first = self._count()
        steps, before = self.total * self._unit(), panel.live_run.active.steps
        even = timed or self.actions or steps <= EVEN_RATE * self.seconds
        self._growth = 0.0 if even else math.log1p(steps / (before + HEAD_START * self._unit()))
        self.speed = 1.0  # The present pace, as a multiple of real time.

    def _count(self) -> int:
        return self.panel.live_run.active.episodes if self.by_episode else self._source.steps

    def _unit(self) -> float:
        """About how many steps make one of what is counted."""
        if not self.by_episode:
            return 1.0
        lengths = self.panel.live_run.active.recent_episodes(TYPICAL_OF)["steps"]
        return float(lengths.mean()) if len(lengths) else HEAD_START

    @property
    def done(self) -> int:
        return self._count() - self._first

    @property
    def finished(self) -> bool:
        return self.done >= self.total or self._source.stopped

    def catch_up(self, share: float) -> Work | None:
        """Takes the steps due by that share of the time, or returns them as work if they would hold up the frame."""
        if self.finished:
            return None
        if self.panel.live_run.stepping:
            return self.panel.live_run.wait
        panel, growth, unit = self.panel, self._growth, self._unit()
        goal = self.total * (math.expm1(growth * share) / math.expm1(growth) if growth else share)
        slope = growth * math.exp(growth * share) / math.expm1(growth) if growth else 1.0
        each = self.seconds / (self.total * slope * unit)
        self.speed = step_seconds(panel, 1) / each if each else math.inf
        steps, episodes = self._due(goal, unit)
        if steps <= 0 or episodes <= 0:
            return None
        panel.motion.begin(each if steps == 1 and share < 1 else 0.0)
        run = panel.live_run.active
        last_step, last_episode = self._source.steps + steps, run.episodes + episodes

        def work(seconds: float) -> None:
            if panel.iteration or self.actions:
                self._one_by_one(last_step, time.perf_counter() + seconds)
            else:
                panel.live_run.advance(last_step - run.steps, last_episode - run.episodes, seconds)

        if steps > 1 and (panel.iteration or not is_quick(run, steps)) and not panel.jobs.simulated:
            return work
        while not self.finished and self._source.steps < last_step:
            work(SPELL)
            if run.episodes >= last_episode or panel.live_run.stepping:
                break
        return None

    def _due(self, goal: float, unit: float) -> tuple[int, int]:
        """The steps and the episodes that are due.

        A step is taken as its time begins, so that it has that time to be seen.
        """
        left = min(math.floor(goal + 1e-9) + 1, self.total) - self.done
        if not self.by_episode:
            return left, UNLIMITED
        if goal >= self.total:
            return UNLIMITED, left
        under_way = min(self.panel.live_run.active.episode.steps, unit)
        return math.ceil((goal - self.done) * unit - under_way), left

    def _one_by_one(self, last_step: int, deadline: float) -> None:
        live_run = self.panel.live_run
        while self._count() < last_step and not self.finished:
            if self.actions:
                live_run.drive(self.actions[self.done])
            else:
                self._source.step()
            if time.perf_counter() > deadline or live_run.stepping:
                return
