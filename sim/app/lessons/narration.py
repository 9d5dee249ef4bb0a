"""Speaks a lesson's scenes: aloud in the window, or into a video, whose scenes wait for their speech."""

import threading
import time
from concurrent.futures import Future
from typing import Protocol

from agents.values.model import Array
from sim.app.app import App, PlayingLesson
from sim.app.lessons.lesson_file import THINKING_SECONDS
from sim.speech.sound import RATE, Speech, Voice, joined

PAUSE_SECONDS = 0.5  # Between the end of a scene's speech and the next scene.


class Loudspeaker(Protocol):
    def play(self, sound: Array) -> None: ...
    def stop(self) -> None: ...


def _present_speech(lesson: PlayingLesson | None) -> Speech | None:
    """The speech of the scene on screen, or None while a new scene waits for its caption.

    A scene that is played again has another object.
    """
    return lesson.speech if lesson and lesson.speech and lesson.speech.scene == lesson.scene else None


class WindowNarrator:
    """Speaks each scene as it appears. The voice works on another thread, so no frame waits for it."""

    def __init__(self, app: App, voice: Voice, loudspeaker: Loudspeaker, only_this_lesson: bool) -> None:
        self._app, self._voice, self._loudspeaker = app, voice, loudspeaker
        self._only = app.lesson.lesson.path if app.lesson and only_this_lesson else None
        self._speech: Speech | None = None
        self._job: Future[None] | None = None
        self._stopped = threading.Event()
        self._lock = threading.Lock()  # A sentence must not begin just after its scene has been stopped.

    def follow(self) -> None:
        lesson = self._app.lesson
        speech = _present_speech(lesson) if lesson and self._only in (None, lesson.lesson.path) else None
        if speech is not self._speech:
            self.stop()
            self._speech, self._stopped = speech, (stopped := threading.Event())
            self._job = speech and self._app.jobs.start(lambda: self._speak(speech, stopped))
        if self._job and self._job.done():
            job, self._job = self._job, None
            with self._app.reporting():
                job.result()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            self._loudspeaker.stop()

    def _speak(self, speech: Speech, stopped: threading.Event) -> None:
        ends = 0.0
        for sound in self._voice.say(speech):
            stopped.wait(ends - time.monotonic())
            with self._lock:
                if stopped.is_set():
                    return
                self._loudspeaker.play(sound)
            ends = time.monotonic() + len(sound) / RATE


class VideoNarrator:
    """Gives a video its sound, and holds each scene until its speech is over. Times are the video's, in seconds."""

    def __init__(self, app: App, voice: Voice) -> None:
        assert app.lesson
        self._app, self._voice = app, voice
        self._speech: Speech | None = None
        self._ends = 0.0  # When the present scene may end.
        app.lesson.pauses = True

    def new_sound(self, now: float) -> Array | None:
        """The sound that begins with this frame, in place of any other."""
        lesson = self._app.lesson
        if (speech := _present_speech(lesson)) is self._speech:
            return None
        self._speech, sound = speech, joined(self._voice.say(speech) if speech else ())
        pause = THINKING_SECONDS if lesson and lesson.asking else PAUSE_SECONDS
        self._ends = now + len(sound) / RATE + pause if len(sound) else now
        return sound

    def holds(self, now: float) -> bool:
        return now < self._ends

    def move_on(self, now: float) -> bool:
        """Goes to the next scene if this one and its speech are over. Returns False when there is no next."""
        lesson = self._app.lesson
        if lesson and lesson.waiting and not self.holds(now):
            if lesson.scene + 1 == lesson.scenes:
                return False
            lesson.go_to(lesson.scene + 1)
        return lesson is not None
