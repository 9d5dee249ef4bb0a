"""A user at a headless window: presses keys and moves the mouse through the real event path."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pygame
from pygame import FRect
from pygame.event import Event

from sim.app.launch import launch
from sim.ui.drawing import sprites
from sim.ui.drawing.canvas import Canvas
from sim.ui.input.events import key_events
from sim.ui.window.session import Session, blank_surface

EXAMPLE_AGENT = str(Path(__file__).parents[2] / "assets" / "example_agent.py")


class Mark(NamedTuple):
    kind: str  # "text", "pill", "icon" or "dot"
    text: str  # An icon's is its name.
    area: FRect
    colour: tuple | None


class User:
    def __init__(self, *worlds, agents=(), size=(1280, 720), density=1.0, paused=True, drawn=True, **choices):
        """A window that is not `drawn` takes keys and dropped files, but has nothing to read or to click."""
        self.app = launch(worlds, agents, choices)
        self.app.paused = paused
        self.session = Session(self.app, blank_surface(size))
        if not drawn:
            self.session.draw = self.app.inspect
        self.session.resize(self.session.surface, density)
        self.session.draw()

    @property
    def panel(self):
        return self.app.panel

    @property
    def run(self):
        return self.app.panel.run

    def start_drawing(self):
        del self.session.draw
        self.session.draw()
        return self

    def resize(self, size, density=1.0):
        self.session.resize(blank_surface(size), density)
        self.session.draw()

    def press(self, keys):
        for key in keys.split():
            self.session.frame(key_events(key))
        return self

    def wait(self, frames):
        for _ in range(frames):
            self.session.frame()
        return self

    def rest(self):
        """While paused, lets the last step play to its end in a single frame."""
        self.session.frame(seconds=10)
        return self

    def learn(self, steps):
        for panel in self.app.panels:
            panel.live_run.advance(steps)
        return self.wait(1)

    def mouse(self, kind, point):
        """`point` is in the layout's points."""
        k = self.session.canvas.scale / self.session.density
        self.session.frame([Event(kind, pos=(round(point[0] * k), round(point[1] * k)), button=1)])

    def drag(self, *points):
        self.mouse(pygame.MOUSEBUTTONDOWN, points[0])
        for point in points[1:]:
            self.mouse(pygame.MOUSEMOTION, point)
        self.mouse(pygame.MOUSEBUTTONUP, points[-1])
        return self

    def click(self, words):
        return self.drag(self.find(words).center)

    def drop(self, path):
        self.session.frame([Event(pygame.DROPFILE, file=str(path))])
        return self

    def hover(self, point):
        self.mouse(pygame.MOUSEMOTION, point)
        return self

    @property
    def view(self):
        """That of the focused panel."""
        return next(panel for panel in self.session.view().panels if panel.number == self.app.focus)

    def marks(self):
        """Every text, pill, icon and dot in a freshly drawn frame."""
        found, pills = [], {}
        write, stamp, icon, dot, badge = Canvas.text, Canvas.stamp, Canvas.icon, Canvas.dot, sprites.badge

        def note(kind, text, x, y, size, colour):
            found.append(Mark(kind, text, FRect(x - size / 2, y - size / 2, size, size), colour))

        def note_text(canvas, text, *arguments, **options):
            found.append(Mark("text", text, write(canvas, text, *arguments, **options), None))
            return found[-1].area

        def note_badge(text, pixels, colour, ground):
            sprite = badge(text, pixels, colour, ground)
            pills[sprite] = text, colour
            return sprite

        def note_stamp(canvas, sprite, x, y):
            if sprite in pills:
                note("pill", pills[sprite][0], x, y, sprite.height / canvas.scale, pills[sprite][1])
            stamp(canvas, sprite, x, y)

        def note_icon(canvas, name, x, y, size, colour):
            note("icon", name, x, y, size, colour)
            icon(canvas, name, x, y, size, colour)

        def note_dot(canvas, x, y, radius, colour, *more):
            note("dot", "", x, y, 2 * radius, colour)
            dot(canvas, x, y, radius, colour, *more)

        spies = {"text": note_text, "stamp": note_stamp, "icon": note_icon, "dot": note_dot}
        with mock.patch.multiple(Canvas, **spies), mock.patch.object(sprites, "badge", note_badge):
            self.resize(self.session.surface.size, self.session.density)
        return [mark for mark in found if mark.text or mark.kind != "text"]

    def texts(self):
        """Every piece of text in a freshly drawn frame, with where it is."""
        return [(mark.text, mark.area) for mark in self.marks() if mark.kind == "text"]

    def pixels(self, area):
        """The colours now on screen in an area, by row and column."""
        return pygame.surfarray.array3d(self.session.surface.subsurface(self.session.canvas.pixels(area))).swapaxes(
            0, 1
        )

    @property
    def theme(self):
        return self.session.canvas.theme

    def reads(self):
        return " | ".join(text for text, _ in self.texts())

    def find(self, words):
        return next(area for text, area in self.texts() if text == words)

    def grid(self):
        """The focused maze's area, found as a user finds it: it is the largest thing there that can be dragged on."""
        spots = [spot for spot in self.session.canvas.hotspots if spot.drag and spot.panel == self.app.focus]
        return max((spot.area for spot in spots), key=lambda area: area.w * area.h)

    def map_shape(self):
        """The rows and columns that a user would count."""
        return self.panel.live_run.value_map.shape

    def square(self, row, column):
        area, (rows, columns) = self.grid(), self.map_shape()
        return FRect(area.x + area.w * column / columns, area.y + area.h * row / rows, area.w / columns, area.h / rows)

    def cell(self, row, column, within=0.5):
        square = self.square(row, column)
        return square.x + square.w * within, square.y + square.h * within

    def paint(self, tool, row, column):
        return self.press("m").click(tool).drag(self.cell(row, column)).press("m")

    def point_at_curve(self):
        """That brings out the focused panel's sliders."""
        spots = self.session.canvas.hotspots
        return self.hover(
            next(s.area for s in spots if (s.panel, s.zone) == (self.app.focus, "curve")).inflate(-40, 0).midleft
        )

    def slide(self, label, share):
        name = self.point_at_curve().find(label)
        track = self.session.canvas.under((name.x + 5, name.centery + 13)).area
        return self.drag(track.center, (track.x + track.w * share, track.centery))


def bytes_of(array):
    """On records, NumPy's own `tobytes` may leave rubbish between the fields."""
    return array.view(np.uint8).tobytes()


def same_memory(one, other):
    mine, theirs = one.snapshot(), other.snapshot()
    assert mine.arrays.keys() == theirs.arrays.keys()
    return all(bytes_of(array) == bytes_of(theirs.arrays[name]) for name, array in mine.arrays.items())


def overwrite_weights(path, numbers):
    """Fills the model in a saved run with these numbers, over and over."""
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    arrays = {name: np.load(io.BytesIO(data)) for name, data in entries.items() if name.startswith("model.")}
    weights = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
    assert weights
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in entries.items():
            with archive.open(name, "w") as entry:
                if name in weights:
                    most = 1e15 if weights[name].dtype == np.float32 else np.inf  # A network's products must fit.
                    np.save(entry, np.resize(np.clip(numbers, -most, most), weights[name].shape))
                else:
                    entry.write(data)
