"""An app, the controls that drive it and the picture of it: one frame at a time, with or without a display."""

import io
import threading
import time
from array import array
from collections.abc import Iterable
from pathlib import Path

import pygame
from pygame import Surface
from pygame.event import Event

from sim.app.app import App
from sim.app.viewing.screen import screen_view
from sim.files import fresh_path, replacing
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.style import DESK, HALL, Style
from sim.ui.drawing.theme import THEMES
from sim.ui.input.events import UserInput
from sim.ui.video.recorder import WindowRecorder
from sim.ui.window import frame
from sim.ui.window.rendering import display_for_drawing
from sim.views.screen import HallView, WindowView

FRAME_SECONDS = 1 / 60
TIMED_FRAMES = 100_000


def blank_surface(size: tuple[int, int]) -> Surface:
    return Surface(size, 0, 32)


def save_picture(surface: Surface, path: Path) -> None:
    encoded = io.BytesIO()
    pygame.image.save(surface, encoded, path.suffix.lower())
    with replacing(path) as draft:
        draft.write_bytes(encoded.getvalue())


class Session:
    def __init__(self, app: App, surface: Surface) -> None:
        self.app, self.input = app, UserInput(app)
        self.canvas, self.density = Canvas(surface, THEMES[app.theme]), 1.0
        self.frame_seconds = array("d")  # How long each of the latest frames took to read and draw.
        self.recorder: WindowRecorder | None = None
        self._simulated_time = 0.0
        self._touched = True  # Whether the user has done anything since the last picture.
        self._naming = threading.Lock()  # Two pictures saved at once must not be given one name.

    @property
    def surface(self) -> Surface:
        return self.canvas.surface

    @property
    def _style(self) -> Style:
        return HALL if self.app.in_hall else DESK

    def view(self, beat: int | None = None) -> WindowView | HallView:
        return screen_view(self.app, self.canvas.pointed(), beat, display_for_drawing)

    def resize(self, surface: Surface, density: float = 1.0) -> None:
        hotspots, self.density = self.canvas.hotspots, density
        self.canvas = Canvas(surface, THEMES[self.app.theme], density, self._style)
        self.canvas.hotspots = hotspots  # Until the next picture, the pointer is over the old one.

    def frame(self, events: Iterable[Event] = (), seconds: float = FRAME_SECONDS) -> None:
        self.advance(events, seconds)
        self.draw()

    def advance(self, events: Iterable[Event], seconds: float) -> None:
        for event in events:
            self.input.handle(event, self.canvas, self.density)
            self._touched = True
        self.app.tick(seconds)
        self._simulated_time += seconds

    def draw(self, beat: int | None = None, whole: bool = False) -> None:
        """Reads the app and draws it.

        In a `whole` picture, as in one that answers the user, no detail lags. Given a `beat` that counts frames, the
        panels take turns to be read.
        """
        app = self.app
        began = app.jobs.clock()
        app.inspect(None if whole or self._touched else self._simulated_time)
        self._touched = False
        if self.canvas.theme is not THEMES[app.theme] or self.canvas.style is not self._style:
            self.resize(self.surface, self.density)
        self.canvas.pointer = self.input.attention(self.canvas)
        pointed = self.canvas.pointed()
        frame.draw(self.canvas, view := self.view(beat))
        if self.canvas.pointed() != pointed:  # The picture has changed under the pointer.
            frame.draw(self.canvas, view := self.view())
        if self.take_request("screenshot"):
            self._screenshot()
        self._record(view)
        self.frame_seconds.append(app.jobs.clock() - began)
        if len(self.frame_seconds) > 2 * TIMED_FRAMES:
            del self.frame_seconds[:TIMED_FRAMES]

    def animating(self) -> bool:
        return self.app.animating() or self.recorder is not None

    def take_request(self, what: str) -> bool:
        asked = what in self.app.requests
        self.app.requests = [each for each in self.app.requests if each != what]
        return asked

    def _screenshot(self) -> None:
        picture = self.surface.copy()

        def save() -> str:
            with self._naming:
                path = fresh_path(".png")
                save_picture(picture, path)
            return f"Saved {path}"

        self.app.announce(self.app.jobs.start(save))

    def _now(self) -> float:
        return self._simulated_time if self.app.jobs.simulated else time.perf_counter()

    def _record(self, view: WindowView | HallView) -> None:
        asked, now = self.take_request("record"), self._now()
        if self.recorder and (asked or self.recorder.message.done()):  # A recording that ends unasked has failed.
            self._stop_recording()
        elif asked:
            with self.app.reporting():
                self.recorder = WindowRecorder(self.surface.size, now, self.app.jobs.simulated)
        if self.recorder:
            self.recorder.capture(self.surface, now)
            frame.draw_recording(self.canvas, view, self.recorder.length(now))

    def _stop_recording(self) -> None:
        if self.recorder:
            self.recorder.stop(self._now())
            self.app.announce(self.recorder.message)
            self.recorder = None

    def close(self) -> None:
        self._stop_recording()
        self.app.close()
