"""A user at a headless window: presses keys and moves the mouse through the real event path."""

import pygame
from pygame.event import Event

from sim.app.launch import launch
from sim.ui.canvas import Canvas
from sim.ui.events import key_events
from sim.ui.session import Session, blank_surface


class User:
    def __init__(self, *worlds, agents=(), size=(1280, 720), density=1.0, paused=True, **choices):
        self.app = launch(worlds, agents, choices)
        self.app.paused, self.app.greeting = paused, False
        self.session = Session(self.app, blank_surface(size))
        self.resize(size, density)

    @property
    def panel(self):
        return self.app.panel

    @property
    def run(self):
        return self.app.panel.run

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

    def learn(self, steps):
        for panel in self.app.panels:
            panel.learner.advance(steps)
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

    def texts(self):
        """Every piece of text in a freshly drawn frame, with where it is."""
        found, write = [], Canvas.text

        def note(canvas, text, *arguments, **options):
            found.append((text, write(canvas, text, *arguments, **options)))
            return found[-1][1]

        Canvas.text = note
        try:
            self.resize(self.session.surface.size, self.session.density)
        finally:
            Canvas.text = write
        return found

    def reads(self):
        return " | ".join(text for text, _ in self.texts())

    def find(self, words):
        return next(area for text, area in self.texts() if text == words)

    def grid(self):
        """The focused maze's area, found as a user finds it: it is the largest thing there that can be dragged on."""
        spots = [spot for spot in self.session.canvas.hotspots if spot.drag and spot.panel == self.app.focus]
        return max((spot.area for spot in spots), key=lambda area: area.w * area.h)

    def cell(self, row, column, within=0.5):
        area, (rows, columns) = self.grid(), self.panel.learner.survey.shape
        return area.x + area.w * (column + within) / columns, area.y + area.h * (row + within) / rows

    def slide(self, label, share):
        name = self.find(label)
        track = next(
            spot.area
            for spot in reversed(self.session.canvas.hotspots)
            if spot.area.collidepoint(name.x + 5, name.centery + 17)
        )
        return self.drag(track.center, (track.x + track.w * share, track.centery))


def same_memory(one, other):
    mine, theirs = one.snapshot(), other.snapshot()
    assert mine.arrays.keys() == theirs.arrays.keys()
    return all(mine.arrays[name].tobytes() == theirs.arrays[name].tobytes() for name in mine.arrays)
