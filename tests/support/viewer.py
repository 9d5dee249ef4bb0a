"""Gives an app commands and reads its views, with no window and no pixels."""

from sim.app.commands import COMMANDS
from sim.app.launch import launch
from sim.app.step_animation import SEQUENCE
from sim.app.viewing.screen import screen_view
from sim.views.marks import Spot
from sim.views.screen import Pointed

LEFT, DOWN, RIGHT, UP = range(4)
SLOW_SECONDS = 4


class Viewer:
    def __init__(self, *worlds, agents=(), **choices):
        self.app = launch(worlds, agents, choices)
        self.app.paused = True
        self.app.inspect()

    @property
    def panel(self):
        return self.app.panel

    @property
    def run(self):
        return self.app.panel.run

    def do(self, command, *arguments):
        COMMANDS[command](self.app, *arguments)
        self.app.inspect()
        return self

    def drive(self, arrows):
        """The last move has been played to its end."""
        for arrow in arrows:
            self.do("drive", arrow).do("release")
        self.panel.motion.begin(0)
        return self

    def learn(self, steps):
        for panel in self.app.panels:
            panel.live_run.advance(steps)
        self.app.inspect()
        return self

    def during(self, phase, share=0.5):
        """Plays the last step slowly, as far as this share of one of its phases."""
        self.panel.motion.begin(SLOW_SECONDS)
        self.panel.motion.elapsed = SLOW_SECONDS * (SEQUENCE.index(phase) + share) / len(SEQUENCE)
        return self

    def screen(self, pointed=None):
        self.app.inspect()
        return screen_view(self.app, pointed)

    @property
    def view(self):
        return self.screen().panels[self.app.focus]

    @property
    def world(self):
        return self.view.world

    def pointing_at(self, row, column, action=0):
        """The details that this brings out."""
        return self.screen(Pointed(self.app.focus, Spot(row, column, action))).panels[self.app.focus].side


def columns(details):
    return {each.heading: list(each.numbers) for each in details.cell.columns}
