"""The whole application's state: the open panels, the clock, and what is laid over them."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary, WeakSet

from sim.app import scheduler
from sim.app.hall import INSIDE, Hall
from sim.app.jobs import Jobs
from sim.app.panel import Panel
from sim.app.questions import MarkedAnswer, OpenQuestion
from sim.app.refreshing import HURRIED_SECONDS
from sim.app.sources.learner import GRID_STEP_SECONDS
from sim.app.sources.source import Work
from sim.errors import InputError
from sim.notes import tell
from sim.settings import Choices
from sim.speech.sound import Speech
from sim.text import as_sentence
from sim.views.controls import MenuItem
from sim.views.screen import Notice
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

NOTICE_SECONDS = 4.0
SILENT_SECONDS = 0.5  # A longer wait says what it is for.
SPEED_THAT_NEEDS_COMPILING = 64  # Plain Python may fall behind from here on.
SOLVING = "Working out the exact values…"


class Workspace(NamedTuple):
    """What the user had open before a lesson."""

    panels: list[Panel]
    focus: int
    paused: bool
    speed: float
    enlarged: bool
    hall: Hall


class PlayingLesson(Protocol):
    """What the app and its commands need of a lesson's player."""

    workspace: Workspace
    lesson: Any
    file: Any
    scene: int
    scenes: int
    pauses: bool
    caption: str
    speech: Speech | None
    waiting: bool
    waits_for: str
    moving: bool
    answers: list[MarkedAnswer]

    @property
    def asking(self) -> bool: ...
    @property
    def edited(self) -> bool: ...
    @property
    def question(self) -> OpenQuestion | None: ...
    def tick(self, seconds: float) -> list[Work]: ...
    def go_on(self) -> None: ...
    def go_to(self, scene: int) -> None: ...
    def leave(self) -> None: ...


class Narrator(Protocol):
    def follow(self) -> None: ...
    def stop(self) -> None: ...


@dataclass
class TimedNotice:
    text: str
    is_error: bool
    seconds_left: float


class App:
    def __init__(self, panels: list[Panel], jobs: Jobs) -> None:
        self.panels, self.jobs = panels, jobs
        self.focus = 0
        self.paused = False
        self.speed: float = 1
        self.enlarged = False
        self.hall = Hall()
        self.theme = "dark"
        self.dialog: str | None = None  # help, settings, worlds, algorithms, lessons, files or quit.
        self.menu: list[MenuItem] = []  # The choices that the open dialog offers.
        self.highlighted = 0
        self.notice: TimedNotice | None = None
        self.offer: Notice | None = None  # Enter takes its first choice, and anything else puts it away.
        self.state_folder: Path | None = None  # Where closed windows are kept. It is None except in a real window.
        self.lesson: PlayingLesson | None = None
        self.narrator: Narrator | None = None
        self.worked = False  # Whether the user has had a hand in any learning.
        self.steps_at_start = self.steps
        self.unsaved: list[Maze] = []  # The latest version of each maze that has been edited.
        self.edited: WeakSet[World] = WeakSet()  # Every version that an edit has made.
        # The settings last used in each maze.
        self.maze_settings: WeakKeyDictionary[World, Choices] = WeakKeyDictionary()
        self.requests: list[str] = []  # What only the display can do: screenshot, record, fullscreen.
        self.finished = False
        self._waited = 0.0  # How many seconds the present wait has lasted.
        self._work: list[Work] = []
        self._working: list[Future[None]] = []
        self._pending: list[Future[str]] = []
        self._workers = ThreadPoolExecutor(2)

    @property
    def panel(self) -> Panel:
        return self.panels[self.focus]

    @property
    def visible(self) -> list[Panel]:
        """Only the hall view has room for a lesson's third panel."""
        alone = self.enlarged or self.shows_inside or (len(self.panels) > 2 and not self.in_hall)
        return [self.panel] if alone else self.panels

    @property
    def shows_inside(self) -> bool:
        """The editor needs the maze, which comes back while it is open."""
        return "inside" in self.hall.asked and self.panel.brush is None

    @property
    def in_hall(self) -> bool:
        """Menus, settings and the editor need the ordinary window, which comes back while they are open."""
        return self.hall.on and self.dialog is None and self.panel.brush is None

    @property
    def own_panels(self) -> list[Panel]:
        """The user's own panels, even while a lesson shows others."""
        return self.lesson.workspace.panels if self.lesson else self.panels

    @property
    def question(self) -> OpenQuestion | None:
        """The question that is waiting for a typed answer: a lesson's, or else one that is put to the class."""
        asked = (panel.motion.question for panel in self.visible if panel.motion.hidden)
        return (self.lesson and self.lesson.question) or next(filter(None, asked), None)

    @property
    def steps(self) -> int:
        return sum(live_run.run.steps for panel in self.own_panels for live_run in panel.live_runs)

    def say(self, text: str, is_error: bool = False) -> None:
        self.notice = TimedNotice(as_sentence(text), is_error, NOTICE_SECONDS + len(text) / 30)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows bad input, or a file that the system refuses, as a notice, and carries on."""
        try:
            yield
        except (InputError, OSError) as error:
            self.say(str(error), is_error=True)

    def announce(self, job: Future[str]) -> None:
        """Shows a job's message when it finishes. Such jobs write files, so quitting waits for them."""
        self._pending.append(job)

    def tick(self, seconds: float) -> None:
        """Lets time pass. Heavy learning is left for `start_learning`."""
        if self.notice:
            self.notice.seconds_left -= seconds
            self.notice = self.notice if self.notice.seconds_left > 0 else None
        for job in [job for job in self._pending if job.done()]:
            self._pending.remove(job)
            with self.reporting():
                self.say(job.result())
        scripted = self.lesson.tick(seconds) if self.lesson else []
        if self.narrator:
            self.narrator.follow()
        held = self.paused or (self.lesson is not None and self.lesson.moving)  # A lesson keeps its own time.
        due = (scheduler.tick(panel, seconds, self.speed, held) for panel in self.panels)
        self._work = scripted + [work for work in due if work]
        self._waited = self._waited + seconds if self._waits_for() else 0.0
        self.stage(seconds)

    @property
    def long_wait(self) -> str:
        """What the user has been kept waiting for, if anything."""
        return self._waits_for() if self._waited > SILENT_SECONDS else ""

    def _waits_for(self) -> str:
        if self.lesson and self.lesson.waits_for:
            return self.lesson.waits_for
        for panel in self.visible if self.jobs.running else ():
            live_run = panel.live_run
            if not live_run.ready:
                return f"Compiling the {panel.settings.agent} agent, for its first use…"
            if live_run.compiling and self.speed >= SPEED_THAT_NEEDS_COMPILING and not self.paused:
                return f"Compiling the {panel.settings.agent} agent. Until that is done, it learns slowly."
            if "exact" in panel.shown and panel.run.table and not (live_run.exact or panel.results.exact.problem):
                return SOLVING
        return ""

    def stage(self, seconds: float = 0.0) -> None:
        """Chooses the hall view's parts, and moves their glide on by so many seconds."""
        slow = self.paused or scheduler.step_seconds(self.panel, self.speed) >= GRID_STEP_SECONDS
        self.hall.tick(seconds, [self.panels.index(panel) for panel in self.visible], slow)

    def inspect(self, clock: float | None = None) -> None:
        """Brings the visible panels up to date for drawing.

        Given a `clock`, details that change too fast to read may lag by a few frames.
        """
        self.stage()
        for panel in self.panels:
            for live_run in panel.live_runs:
                is_shown = live_run is panel.live_run and panel in self.visible
                live_run.explaining = is_shown and not set(INSIDE).isdisjoint(self.hall.asked)
        for place, panel in enumerate(self.visible):
            hurried = panel.motion.duration < HURRIED_SECONDS and not self.paused
            panel.clock = clock + place * HURRIED_SECONDS / 2 if hurried and clock is not None else None
            panel.compared = [other for other in self.visible if other is not panel and other.same_task(panel)]
            # The hall view shows no verdict.
            panel.inspect(judging=not self.in_hall, covered=self.shows_inside and not self.in_hall)
        for panel in self.visible:
            others = [other.live_run.value_map for other in panel.compared]
            panel.live_run.value_map.share_axes(others, panel.live_run.present)

    def start_learning(self, seconds: float) -> None:
        """Each panel learns on a core of its own. Nothing may touch a run until `finish_learning`."""
        self._working = [self._workers.submit(work, seconds) for work in self._work]
        self._work = []

    def finish_learning(self) -> None:
        while self._working:
            self._working.pop().result()

    def animating(self) -> bool:
        """Whether the next frame could differ from the last, even if the user does nothing."""
        moving = any(
            panel.motion.pondering < 1
            or panel.motion.last_episode is not None
            or not (panel.live_run.value_map.current or panel.live_run.problem)
            for panel in self.visible
        )
        playing = self.lesson is not None and (self.lesson.edited or not self.lesson.waiting)
        telling = self.notice is not None or bool(self._pending)
        return self.jobs.busy() or moving or playing or telling or not self.paused or self.hall.glide < 1

    def close(self) -> None:
        """Waits for files that are being written."""
        if self.narrator:
            self.narrator.stop()
        self.finish_learning()
        self._workers.shutdown()
        while self._pending:
            job = self._pending.pop(0)
            tell(job.exception() or job.result())
