"""Plays a lesson. If the user takes over, going on replays it from its seed, so that its numbers stay its own."""

import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sim.app.app import App, Workspace
from sim.app.hall import Hall
from sim.app.lessons import caption_values
from sim.app.lessons.loading import Lesson, cast, make_changes, read_lesson
from sim.app.lessons.script import Step
from sim.app.lessons.step_pacing import StepPacing
from sim.app.panel import Panel
from sim.app.sources import source_of
from sim.app.sources.source import Work
from sim.app.step_animation import LONGEST_STEP_SECONDS, SEQUENCE
from sim.errors import InputError
from sim.speech.sound import Speech

INSTANT = 1e-6  # Seconds. Sums of frame times are not exact.


def start_lesson(app: App, path: Path, autoplay: bool = False) -> None:
    lesson = read_lesson(path)
    present = Workspace(app.panels, app.focus, app.paused, app.speed, app.enlarged, app.hall)
    workspace, app.hall = app.lesson.workspace if app.lesson else present, Hall(on=lesson.script.hall)
    app.lesson, app.notice = Player(app, lesson, workspace, autoplay), None


class Player:
    """With `autoplay`, as in a video, each scene lasts its seconds. Otherwise it waits for `go_on`."""

    def __init__(self, app: App, lesson: Lesson, workspace: Workspace, autoplay: bool) -> None:
        self.app, self.lesson, self.script, self.workspace, self.autoplay = (
            app,
            lesson,
            lesson.script,
            workspace,
            autoplay,
        )
        self.pauses = not autoplay  # Whether it waits after each scene. A handout and a narrated video ask for that.
        self._starts = self.script.scene_starts
        self.scenes = len(self._starts)
        self._restart(0)

    def _restart(self, scene: int) -> None:
        app = self.app
        app.panels, app.paused, app.speed = self.lesson.panels(app.jobs), True, 1
        first = self.script.step[0]  # Staged at once, so that the lesson does not open with a glide.
        app.focus, app.enlarged = (first.panel or 1) - 1, bool(first.enlarge)
        self.scene, self.caption, app.hall.chosen = scene, "", self.script.view_at(self._starts[scene])
        self.speech: Speech | None = None
        self.quoted: dict[str, float | None] = {}  # The caption's numbers.
        self.waiting = self.taken_over = self.moving = self._scene_done = False
        self._asked: list[Panel] = []  # Those whose answers the next scene shows.
        self._speed = 1.0  # As last shown. Any other is the user's.
        self._clock = 0.0  # Seconds since the present step began.
        self._held: list[tuple[Panel, str]] = []
        self._work: list[tuple[Panel, Work]] = []
        self._left = self._traces()
        self._story = self._play()

    @property
    def asking(self) -> bool:
        return not self.taken_over and any(panel.motion.hidden for panel in self._asked)

    # What the user can do

    def go_on(self) -> None:
        """To the next scene, or back to the one that the user broke into."""
        self._notice_user()
        self.go_to(self.scene + (not self.taken_over or self._scene_done))

    def go_to(self, scene: int) -> None:
        self._notice_user()
        if scene >= self.scenes:
            self.leave()
        elif self.taken_over or scene <= self.scene:
            self._restart(scene)
        else:
            self.scene, self.waiting = scene, False

    def leave(self) -> None:
        """Brings the user's panels back. If there were none, the lesson's stay."""
        app = self.app
        app.lesson = None
        self._answer()
        if self.workspace.panels:
            app.panels, app.focus, app.paused, app.speed, app.enlarged, app.hall = self.workspace
        else:
            app.panels, app.focus, app.hall = app.panels[:2], min(app.focus, 1), Hall()
            app.paused, app.speed = True, 1

    def _traces(self) -> dict[Panel, Any]:
        return {panel: _trace(panel) for panel in self.app.panels}

    def _notice_user(self) -> None:
        steered = self.moving and self.app.speed != self._speed
        if not self.taken_over and (steered or self._traces() != self._left):
            self._scene_done = self.waiting
            if self.moving and not steered:
                self.app.paused, self.app.speed = True, 1
            self.waiting, self.taken_over, self.moving, self._held = True, True, False, []

    # Playing

    def tick(self, seconds: float) -> list[Work]:
        """Returns the learning that is too heavy to do on the spot."""
        self._notice_user()
        self._work = []
        if not self.waiting:
            self._clock += 0 if self.moving and self.app.paused else seconds
            self._play_on()
            self._left = self._traces()
        for panel, term in self._held:
            # The app's clock adds these seconds to the motion next.
            end = LONGEST_STEP_SECONDS * (SEQUENCE.index(term) + 0.99) / len(SEQUENCE)
            elapsed = min(panel.motion.elapsed + seconds, end)
            panel.motion.duration, panel.motion.elapsed = LONGEST_STEP_SECONDS, elapsed - seconds
        return [self._noted(panel, work) for panel, work in self._work]

    def _play_on(self) -> None:
        try:
            next(self._story)
        except InputError as error:  # What no rehearsal can find, such as a failure inside a Gymnasium world.
            if self.autoplay:
                raise
            self.leave()
            self.app.say(str(error), is_error=True)

    def _noted(self, panel: Panel, work: Work) -> Work:
        def do(seconds: float) -> None:
            work(seconds)
            self._left[panel] = _trace(panel)

        return do

    def _play(self) -> Iterator[None]:
        """Yields at the end of each frame's share."""
        steps = self.script.step
        for index, step in enumerate(steps):
            scene = bisect.bisect(self._starts, index) - 1
            while scene > self.scene and self.pauses:
                self.waiting, self._clock = True, 0.0
                yield
            self.scene = max(self.scene, scene)
            self._answer()
            make_changes(self.app, step)
            self.app.hall.chosen = self.script.view_at(index)
            yield from self._waiting_for(self._compiling())
            if step.ask:
                yield from self._waiting_for(self._ask(step))
            if step.say and scene == self.scene:
                yield from self._waiting_for(self._say(step.say, step.speak, cast(self.app, step)[0]))
            closes_scene = index + 1 in (*self._starts, len(steps))
            yield from self._run(step, scene, lingers=self.autoplay or not closes_scene)
        while True:
            self.waiting = True
            yield

    def _waiting_for(self, task: Iterator[None]) -> Iterator[None]:
        """A video waits between frames. The window keeps drawing, and the step's time starts afterwards."""
        for _ in task:
            if not self.app.jobs.simulated:
                yield
                self._clock = 0.0

    def _compiling(self) -> Iterator[None]:
        while not all(panel.live_run.ready for panel in self.app.panels):
            yield

    def _ask(self, step: Step) -> Iterator[None]:
        """The move comes before the caption, which can then quote what the update is given."""
        self._held, self._asked = [], [panel for panel in cast(self.app, step) if not panel.iteration]
        for panel in cast(self.app, step):
            panel.inspect()  # The maps keep what they hold now until the answer.
            if panel.run.table:
                yield from caption_values.updating_value_map(panel)
        for panel in cast(self.app, step):
            StepPacing(panel, step).catch_up(1.0)
        for panel in self._asked:
            panel.motion.begin(LONGEST_STEP_SECONDS)
            panel.allow_for_backups()
            panel.motion.prompt = not self.autoplay
            panel.motion.hide()

    def _answer(self) -> None:
        while self._asked:
            self._asked.pop().motion.reveal()

    def _say(self, caption: str, speak: str | None, quoted: Panel) -> Iterator[None]:
        wanted = caption_values.wanted(caption, self.app.panels, quoted)
        wanted |= caption_values.wanted(speak or "", self.app.panels, quoted)
        for panel in self.app.panels:
            if any(number.finite_only for owner, number in wanted.values() if owner is panel):
                yield from caption_values.updating_value_map(panel)
        reading = self.app.jobs.start(lambda: {name: number.read(panel) for name, (panel, number) in wanted.items()})
        while not reading.done():
            yield
        self.quoted = reading.result()
        self.caption = caption_values.filled(caption, self.quoted)
        self.speech = Speech(self.scene, self.caption if speak is None else caption_values.filled(speak, self.quoted))

    def _run(self, step: Step, scene: int, lingers: bool) -> Iterator[None]:
        app, panels = self.app, cast(self.app, step)
        pacings = [StepPacing(panel, step) for panel in panels] if step.moves and not step.ask else []
        self._held = [(panel, step.term) for panel in panels] if step.term else []
        seconds = step.duration if lingers or (pacings and not step.term) else 0.0
        self.moving, app.paused = bool(pacings), not pacings
        while True:
            over = scene < self.scene or self._clock >= seconds - INSTANT
            if not app.paused or over:
                due = ((pacing.panel, pacing.catch_up(1.0 if over else self._clock / seconds)) for pacing in pacings)
                self._work = [(panel, work) for panel, work in due if work]
            if over and all(pacing.finished for pacing in pacings):
                break
            if pacings:
                app.speed = self._speed = float(f"{pacings[0].speed:.1g}")
            yield
        self._clock = max(self._clock - seconds, 0.0) if self.autoplay else 0.0
        self.moving, app.paused, app.speed = False, True, 1


def _trace(panel: Panel) -> Any:
    """Changes whenever anything is done to a panel's learning, but not when it is only looked at."""
    run, steps = panel.live_run.active, source_of(panel).steps
    return panel.live_run, run, panel.iteration, steps, run.state, run.world, run.choices, panel.motion.last_episode
