"""Plays a lesson. If the user takes over, going on replays it from its seed, so that its numbers stay its own."""

import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sim.app.app import SOLVING, App, Workspace
from sim.app.hall import Hall
from sim.app.keys import button_for
from sim.app.lessons import caption_values
from sim.app.lessons.catalog import note_finished, title_of
from sim.app.lessons.lesson_file import LessonStep
from sim.app.lessons.loading import Lesson, first_mistake_shown, make_changes, panels_of, read_lesson
from sim.app.lessons.many_seeds import ManySeeds
from sim.app.lessons.solutions import mark_answer
from sim.app.lessons.step_pacing import StepPacing
from sim.app.panel import Panel
from sim.app.questions import MarkedAnswer, OpenQuestion
from sim.app.sources import source_of
from sim.app.sources.source import Work
from sim.app.step_animation import LONGEST_STEP_SECONDS, SEQUENCE
from sim.errors import InputError
from sim.speech.sound import Speech
from sim.views.controls import Button
from sim.views.screen import Notice

INSTANT = 1e-6  # So many seconds count as none, since sums of frame times are not exact.


def start_lesson(app: App, path: Path, autoplay: bool = False, scene: int = 0) -> None:
    saved, lesson = _last_saved(path), read_lesson(path)
    scenes = len(lesson.file.scene_starts)
    if not 0 <= scene < scenes:
        raise InputError(f"there is no scene {scene + 1}: this lesson has {scenes}")
    present = Workspace(app.panels, app.focus, app.paused, app.speed, app.enlarged, app.hall)
    workspace, app.hall = app.lesson.workspace if app.lesson else present, Hall(on=lesson.file.hall)
    app.lesson, app.notice = Player(app, lesson, workspace, autoplay, scene, saved), None


def _last_saved(path: Path) -> object:
    """A token that changes when the file is saved.

    It is None while the file is missing, as it may be for a moment when an editor saves it.
    """
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Player:
    """With `autoplay`, as in a video, each scene lasts its seconds. Otherwise it waits for `go_on`."""

    def __init__(
        self, app: App, lesson: Lesson, workspace: Workspace, autoplay: bool, scene: int, saved: object
    ) -> None:
        self.app, self.workspace, self.autoplay, self._saved = app, workspace, autoplay, saved
        self.answers: list[MarkedAnswer] = []
        self.pauses = not autoplay  # Whether it waits after each scene. A handout and a narrated video ask for that.
        self._load(lesson, scene)

    def _load(self, lesson: Lesson, scene: int) -> None:
        self.lesson, self.file = lesson, lesson.file
        self.next_title = title_of(lesson.following) if lesson.following else ""
        self._starts = self.file.scene_starts
        self.scenes = len(self._starts)
        self._restart(min(scene, self.scenes - 1))

    def _restart(self, scene: int) -> None:
        app = self.app
        app.panels, app.paused, app.speed = self.lesson.panels(app.jobs), True, 1
        first = self.file.step[0]  # The first step is staged at once, so that the lesson does not open with a glide.
        app.focus, app.enlarged = (first.panel or 1) - 1, bool(first.enlarge)
        self.scene, self.caption, app.hall.chosen = scene, "", self.file.view_at(self._starts[scene])
        self.speech: Speech | None = None
        self.quoted: dict[str, float | None] = {}  # The caption's numbers.
        self.waiting = self.taken_over = self.moving = self._scene_done = False
        self._asked: list[Panel] = []  # The panels whose answers the next scene shows.
        self._questions = {
            self._scene_of(index): OpenQuestion(tuple(step.choices))
            for index, step in enumerate(self.file.step)
            if step.answer is not None
        }
        self._speed = 1.0  # The speed that the lesson last set. Any other speed is the user's.
        self.waits_for = ""  # What is holding up the scene, in words for the user.
        self._clock = 0.0  # Seconds since the present step began.
        self._held: list[tuple[Panel, str]] = []
        self._work: list[tuple[Panel, Work]] = []
        self._many_seeds = ManySeeds(self.lesson)
        self._as_left = self._fingerprints()  # Any difference from these fingerprints is the user's doing.
        self._story = self._play()

    @property
    def asking(self) -> bool:
        return bool(self.question) or (not self.taken_over and any(panel.motion.hidden for panel in self._asked))

    @property
    def question(self) -> OpenQuestion | None:
        return None if self.taken_over else self._questions.get(self.scene)

    @property
    def last_question(self) -> OpenQuestion | None:
        """The question that this scene answers."""
        return None if self.taken_over else self._questions.get(self.scene - 1)

    @property
    def card(self) -> str | None:
        first, end = (*self._starts, None)[self.scene : self.scene + 2]
        return next((step.card for step in self.file.step[first:end] if step.card), None)

    def _scene_of(self, index: int) -> int:
        return bisect.bisect(self._starts, index) - 1

    @property
    def edited(self) -> bool:
        """Whether the lesson's file has been saved since it was read. A video keeps to the version that it began."""
        return not self.autoplay and _last_saved(self.lesson.path) not in (None, self._saved)

    def _reload(self) -> None:
        """Reads the lesson again. If the file now has mistakes, the version that was open plays on."""
        self._saved = _last_saved(self.lesson.path)
        with self.app.reporting(), first_mistake_shown():
            self._load(read_lesson(self.lesson.path), self.scene)
            self.app.notice = None

    # What the user can do

    def go_on(self) -> None:
        """Goes to the next scene, or back to the one in which the user took over."""
        self._notice_user()
        if self.question:
            self.question.submit()
        self.go_to(self.scene + (not self.taken_over or self._scene_done))

    def go_to(self, scene: int) -> None:
        self._notice_user()
        if scene >= self.scenes:
            self._finish()
        elif self.taken_over or scene <= self.scene:
            self._restart(scene)
        else:
            self.scene, self.waiting = scene, False

    def _finish(self) -> None:
        """Leaves the lesson and offers the next. Like the tour, that is offered only in a real window."""
        app, following = self.app, self.lesson.following
        note_finished(self.lesson.path, app.state_folder)
        self.leave()
        if following and app.state_folder and not app.in_hall:
            choices = Button("Start it", ("open", str(following)), True, "Enter"), button_for("l", "All lessons")
            app.offer, app.notice = Notice(f"Next lesson: {self.next_title}", choices=choices), None

    def leave(self) -> None:
        """Brings the user's panels back. If there were none, the lesson's stay."""
        app = self.app
        app.lesson = None
        self._reveal()
        self._show_own_curves()
        if self.workspace.panels:
            app.panels, app.focus, app.paused, app.speed, app.enlarged, app.hall = self.workspace
        else:
            app.panels, app.focus, app.hall = app.panels[:2], min(app.focus, 1), Hall()
            app.paused, app.speed = True, 1

    def _fingerprints(self) -> dict[Panel, Any]:
        return {panel: _fingerprint(panel) for panel in self.app.panels}

    def _notice_user(self) -> None:
        """Stops playing if the user has done anything to a panel's learning, or to the speed."""
        steered = self.moving and self.app.speed != self._speed
        if not self.taken_over and (steered or self._fingerprints() != self._as_left):
            self._scene_done = self.waiting
            if self.moving and not steered:
                self.app.paused, self.app.speed = True, 1
            self.waiting, self.taken_over, self.moving, self._held = True, True, False, []
            self._show_own_curves()

    # Playing

    def tick(self, seconds: float) -> list[Work]:
        """Plays on for one frame, and returns the learning that is too heavy to do on the spot."""
        if self.edited:
            self._reload()
        self._notice_user()
        self._work, self.waits_for = [], ""
        if not self.waiting:
            self._clock += 0 if self.moving and self.app.paused else seconds
            self._play_on()
            self._as_left = self._fingerprints()
        self.app.hall.footer = self.card, bool(self.question or self.last_question)
        for panel, term in self._held:
            # The app's clock adds these seconds to the motion next.
            end = LONGEST_STEP_SECONDS * (SEQUENCE.index(term) + 0.99) / len(SEQUENCE)
            elapsed = min(panel.motion.elapsed + seconds, end)
            panel.motion.duration, panel.motion.elapsed = LONGEST_STEP_SECONDS, elapsed - seconds
        return [self._noted(panel, work) for panel, work in self._work]

    def _play_on(self) -> None:
        try:
            self.waits_for = next(self._story) or ""
        except InputError as error:  # What no rehearsal can find, such as a failure inside a Gymnasium world.
            if self.autoplay:
                raise
            self.leave()
            self.app.say(str(error), is_error=True)

    def _noted(self, panel: Panel, work: Work) -> Work:
        def do(seconds: float) -> None:
            work(seconds)
            self._as_left[panel] = _fingerprint(panel)

        return do

    def _play(self) -> Iterator[str | None]:
        """Plays the whole lesson. It yields at the end of each frame, with the reason if the scene is held up."""
        steps = self.file.step
        for index, step in enumerate(steps):
            scene = self._scene_of(index)
            while scene > self.scene and self.pauses:
                self.waiting, self._clock = True, 0.0
                yield None
            self.scene = max(self.scene, scene)
            self._reveal()
            if index and steps[index - 1].answer is not None:
                yield from self._waiting_for(self._mark(steps[index - 1], scene - 1), "Working out the answer…")
            if index == self._starts[-1]:
                note_finished(self.lesson.path, self.app.state_folder)
            self._show_own_curves()
            make_changes(self.app, step)
            self.app.hall.chosen = self.file.view_at(index)
            yield from self._waiting_for(self._compiling(), "Compiling this lesson's agents, for their first use…")
            if step.hides:
                yield from self._waiting_for(self._ask(step), SOLVING)
            elif step.moves_first:
                yield from self._waiting_for(self._move_at_once(step), "Taking this scene's steps…")
            if step.say and scene == self.scene:
                if step.seeds:
                    yield from self._waiting_for(
                        self._show_mean_curves(index), f"Repeating this lesson from {step.seeds} seeds…"
                    )
                yield from self._waiting_for(self._say(step, step.say), "Working out the caption's numbers…")
            closes_scene = index + 1 in (*self._starts, len(steps))
            yield from self._run(step, scene, lingers=self.autoplay or not closes_scene)
        while True:
            self.waiting = True
            yield None

    def _waiting_for(self, task: Iterator[None], reason: str) -> Iterator[str]:
        """Waits for a task.

        A video waits between two frames, but the window keeps drawing, and the step's time starts afterwards.
        """
        for _ in task:
            if not self.app.jobs.simulated:
                yield reason
                self._clock = 0.0

    def _compiling(self) -> Iterator[None]:
        while not all(panel.live_run.ready for panel in self.app.panels):
            yield

    def _ask(self, step: LessonStep) -> Iterator[None]:
        """Makes a question's move, and hides its result.

        The move comes before the caption, which can then quote what the update is given.
        """
        self._held, self._asked = [], [panel for panel in panels_of(self.app, step) if not panel.iteration]
        for panel in panels_of(self.app, step):
            panel.inspect()  # The maps keep what they hold now until the answer.
            if panel.run.table:
                yield from caption_values.updating_value_map(panel)
        for panel in panels_of(self.app, step):
            StepPacing(panel, step).catch_up(1.0)
        for panel in self._asked:
            panel.motion.begin(LONGEST_STEP_SECONDS)
            panel.allow_for_backups()
            panel.motion.prompt = not self.autoplay
            panel.motion.hide()

    def _move_at_once(self, step: LessonStep) -> Iterator[None]:
        pacings = [StepPacing(panel, step) for panel in panels_of(self.app, step)]
        while True:
            self._work = [(pacing.panel, work) for pacing in pacings if (work := pacing.catch_up(1.0))]
            if all(pacing.finished for pacing in pacings):
                break
            yield
        for pacing in pacings:
            if pacing.total == 1 and not pacing.by_episode:  # A single step is still played term by term.
                pacing.panel.motion.begin(step.duration)
                pacing.panel.allow_for_backups()

    def _mark(self, step: LessonStep, scene: int) -> Iterator[None]:
        """Marks a question. One that is only being passed on the way to a later scene needs no solution."""
        question = self._questions[scene]
        if question.given or question is self.last_question:
            yield from mark_answer(self.app, step, question, scene)
        if question.answer:
            self.answers.append(question.answer)

    def _reveal(self) -> None:
        while self._asked:
            self._asked.pop().motion.reveal()

    def _show_mean_curves(self, index: int) -> Iterator[None]:
        many = self._many_seeds

        def cancelled() -> bool:
            return self.app.lesson is not self or self._many_seeds is not many

        playing = self.app.jobs.start(lambda: many.play_through(index, cancelled))
        while not playing.done():
            yield
        for panel, curves in zip(self.app.panels, playing.result(), strict=False):
            panel.mean_curves = curves

    def _show_own_curves(self) -> None:
        for panel in self.app.panels:
            panel.mean_curves = None

    def _say(self, step: LessonStep, caption: str) -> Iterator[None]:
        speak, quoted, panels, many = step.speak, panels_of(self.app, step)[0], self.app.panels, self._many_seeds

        def read(panel: Panel, number: caption_values.Number) -> float | None:
            return many.mean(panels.index(panel), number) if step.seeds else number.read(panel)

        wanted = caption_values.wanted(caption, self.app.panels, quoted)
        wanted |= caption_values.wanted(speak or "", self.app.panels, quoted)
        for panel in self.app.panels:
            if any(number.finite_only for owner, number in wanted.values() if owner is panel):
                yield from caption_values.updating_value_map(panel)
        reading = self.app.jobs.start(lambda: {name: read(*each) for name, each in wanted.items()})
        while not reading.done():
            yield
        self.quoted = reading.result()
        self.caption = caption_values.filled(caption, self.quoted)
        choices = self.question.choices if self.question else ()
        read_out = self.caption + "".join(f" {number}: {each.rstrip('.')}." for number, each in enumerate(choices, 1))
        words = read_out if speak is None else caption_values.filled(speak, self.quoted)
        answer = self.last_question.answer if self.last_question else None
        self.speech = Speech(self.scene, f"{answer.feedback} {words}" if answer else words)

    def _run(self, step: LessonStep, scene: int, lingers: bool) -> Iterator[str | None]:
        """Spreads the step's moves over its time. If it `lingers`, that time passes even when it has no moves."""
        app, panels = self.app, panels_of(self.app, step)
        pacings = [StepPacing(panel, step) for panel in panels] if step.moves and not step.moves_first else []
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
            yield f"Catching up to scene {self.scene + 1}…" if scene < self.scene else None
        self._clock = max(self._clock - seconds, 0.0) if self.autoplay else 0.0
        self.moving, app.paused, app.speed = False, True, 1


def _fingerprint(panel: Panel) -> Any:
    """A token that changes whenever anything is done to a panel's learning, but not when it is only looked at."""
    run, steps = panel.live_run.active, source_of(panel).steps
    return panel.live_run, run, panel.iteration, steps, run.state, run.world, run.choices, panel.motion.last_episode
