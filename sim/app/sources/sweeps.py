"""Exact sweeps as a source. They have no agent, no episodes and no TD errors."""

import numpy as np

from sim.app.exact_sweeps import METHODS, Iteration
from sim.app.keys import button_for
from sim.app.panel import Panel
from sim.app.sources import colour_scales
from sim.app.sources.sliders import slider, tunable_in
from sim.app.sources.source import Source, action_rows, column, legal_actions, world_head
from sim.app.sources.sweep_equation import sweep_card
from sim.errors import InputError
from sim.run.exact_values import ExactValues
from sim.views.cards import Card, Message
from sim.views.cells import CellValues
from sim.views.controls import Button, Sliders
from sim.views.details import CellTable
from sim.views.marks import Spot
from sim.views.screen import Head

SWEEP_SECONDS = 0.8
FRAME_SWEEPS, FRAME_STATES = 20, 60_000  # The most sweeps, and the most states backed up, in one frame.
STEP_BACK_STATES = 20e6  # Stepping back sweeps again from the start, through at most so many.


class SweepsSource(Source):
    real_seconds = SWEEP_SECONDS
    by_action = True

    def __init__(self, panel: Panel, iteration: Iteration) -> None:
        super().__init__(panel)
        self.iteration = iteration

    @property
    def steps(self) -> int:
        return self.iteration.sweeps

    @property
    def stopped(self) -> bool:
        return self.iteration.finished

    def step(self) -> None:
        self.iteration.sweep()

    def advance(self, steps: int) -> None:
        self.iteration.sweep(min(steps, FRAME_SWEEPS, max(1, FRAME_STATES // len(self.iteration.q))))

    def back(self) -> None:
        sweeps = self.steps - 1
        if sweeps * len(self.iteration.q) > STEP_BACK_STATES:
            raise InputError("That is too many sweeps to go back through. R starts again")
        self.reset()
        self.iteration.sweep(sweeps)

    def reset(self) -> None:
        self.iteration.restart()

    @property
    def title(self) -> str:
        return f"{self.iteration.title} · {self.panel.world.title}"

    @property
    def progress(self) -> str:
        return f"sweep {self.steps:,}"

    @property
    def goal(self) -> ExactValues | None:
        same_task = (self.iteration.method == "evaluation") == self.panel.run.algorithm.predicts
        return self.panel.live_run.exact if same_task else None

    def playback(self) -> None:
        return None

    def head(self) -> Head:
        return world_head(self.panel, self.iteration.title, (self.progress,), button_for("i", "Back to the agent"))

    def values(self) -> CellValues:
        iteration, on_map = self.iteration, self.panel.live_run.value_map.on_map
        q, best = on_map(iteration.q), on_map(iteration.values)
        known = np.ones(q.shape, bool)
        scale, title = colour_scales.for_cells(self.panel, q, best, known, known[..., 0]), iteration.title.lower()
        return CellValues(f"Q by {title}", scale, q, best, on_map(iteration.arrows), known, known[..., 0])

    def subject(self) -> Spot:
        value_map = self.panel.live_run.value_map
        place = self.panel.pinned or value_map.place(self.iteration.most_changed)
        return Spot(*place, int(self.iteration.q[value_map.grid[place]].argmax()))

    def numbers(self, spot: Spot, title: str) -> CellTable:
        state = int(self.panel.live_run.value_map.grid[spot.place])
        actions = legal_actions(self.panel, state)
        columns = [column("Q", self.iteration.q[state, actions])]
        if self.goal is not None and self.panel.run.algorithm.by_action:
            columns.append(column("exact", self.goal.q[state, actions]))
        return CellTable(title, "", action_rows(self.panel, state, spot.action), (*columns,), (True,) * len(actions))

    def card(self, in_hall: bool) -> Card:
        if self.steps or in_hall:
            return sweep_card(self.panel, self.iteration)
        keys = "N sweeps once, Space runs, X changes the method, and I returns."
        return Message(self.iteration.title, f"{METHODS[self.iteration.method].summary}. {keys}")

    def controls(self) -> Sliders:
        """Of the agent's settings, sweeps use only γ."""
        methods = (
            Button(each.title, ("iterate", name), name == self.iteration.method) for name, each in METHODS.items()
        )
        discount = (slider(each) for each in tunable_in(self.panel).sliders if each.name == "gamma")
        return Sliders((*methods,), (*discount,))
