"""One agent in a panel: its run, its past, and what is known about it."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from sim.app.jobs import Jobs
from sim.errors import InputError
from sim.learning.audit import Audit
from sim.learning.pacing import advance_for
from sim.learning.run import UNLIMITED, Run, Update
from sim.learning.survey import Survey
from sim.learning.timeline import Timeline
from sim.learning.truth import Truth
from sim.settings import Choices, Settings
from sim.worlds.world import State, World

GREEDY_POINTS = 200


def variant(settings: Settings) -> tuple[str, ...]:
    """Agents that differ in these ways each keep their own learning in a panel."""
    parts = [settings.agent]
    if settings.agent == "linear":
        parts.append(settings.features)
    if settings.predicts:
        parts.append(f"V {settings.policy}")
    return tuple(parts)


class Learner:
    def __init__(self, run: Run, jobs: Jobs) -> None:
        self.run = run
        self.timeline = Timeline(run)
        self.greedy: Run | None = None
        self.greedy_returns: deque[dict[str, float]] = deque(maxlen=GREEDY_POINTS)  # One for each greedy run.
        self.problem: str | None = None  # Why it has stopped, if its own code or its world's has failed.
        self.changes = 0  # Counts what a new step count alone would not reveal.
        self.truth: Truth | None = None
        self.survey = Survey(run, run.world.map_axes)
        self.audit = Audit(self.survey) if run.table else None
        self._look()
        self._compiled = jobs.start(run.prepare)

    @property
    def ready(self) -> bool:
        return self._compiled.done() and self._compiled.result() is None

    @property
    def can_run(self) -> bool:
        return self.ready and self.problem is None and not self.run.diverged

    @property
    def active(self) -> Run:
        """The run that is moving on screen."""
        return self.greedy or self.run

    def _look(self) -> None:
        """Notes the last update, and where the agent is shown: where that step ended, even if a new episode is due."""
        self.last: Update | None = self.active.last
        self.present: State = self.last.next_state if self.last and self.last.ended else self.active.state

    @contextmanager
    def stopping_on_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problem = str(error)

    def advance(self, steps: int = UNLIMITED, episodes: int = UNLIMITED, seconds: float | None = None) -> None:
        with self.stopping_on_failure():
            if self.greedy is None:
                self.timeline.advance(steps, episodes, seconds)
                return
            before = self.greedy.episodes
            if seconds is None:
                self.greedy.advance(steps, episodes)
            else:
                advance_for(self.greedy, seconds, steps, episodes)
            if self.greedy.episodes > before:
                self._note_greedy(self.greedy, first=before == 0)

    def _note_greedy(self, greedy: Run, first: bool) -> None:
        recent = greedy.recent_episodes(100)
        if not first:
            self.greedy_returns.pop()
        means = {name: float(recent[name].mean()) for name in ("return", "steps")}
        self.greedy_returns.append({"episode": self.run.episodes, **means})

    def toggle_greedy(self) -> None:
        self.greedy = None if self.greedy else self.run.greedy(seed=self.run.steps)
        self.changes += 1

    def retune(self, choices: Choices, world: World) -> None:
        if choices != self.run.choices or world is not self.run.world:
            self.timeline.retune(choices, world)
            self.changes += 1
            if self.greedy:
                self.greedy = self.run.greedy(seed=self.run.steps)

    def back(self) -> None:
        if self.greedy:
            raise InputError("A greedy run learns nothing, so there is nothing to undo. G returns to learning")
        self.timeline.back()
        self.problem = None
        self.changes += 1

    def inspect(self, truth: Truth | None) -> None:
        """Brings the survey and the audit up to date."""
        self.changes += truth is not self.truth
        self.truth = truth
        self._look()
        if self.ready and self.problem is None:
            with self.stopping_on_failure():
                band = self.survey.refresh(self.present, (self.changes, self.active.steps))
                if band and self.audit:
                    self.audit.refresh(band, truth)
