"""An agent that learns, as a source."""

from agents.exploration import UNDECIDED
from agents.values.backups import EXPERIENCED
from sim.analysis.value_map import step_effort
from sim.app.keys import button_for
from sim.app.sources import learned_values
from sim.app.sources.playback import Playback, read_playback
from sim.app.sources.sliders import slider, tunable_in
from sim.app.sources.source import Source, Work, legal_actions, world_head
from sim.app.sources.update_card import update_card
from sim.run.exact_values import ExactValues
from sim.run.run import Run
from sim.views.cards import Card
from sim.views.cells import CellValues
from sim.views.controls import Sliders
from sim.views.details import CellTable
from sim.views.ink import Label
from sim.views.marks import Spot
from sim.views.screen import Head

GRID_STEP_SECONDS = 0.3
QUICK_EFFORT = 20_000  # This much work is done on the spot; more is left until the frame is drawn.
SIMULATED_EFFORT = 200_000  # A frame's work, flat out, on the simulated clock.
HELD_STEPS = 4  # The most steps in one frame while an arrow key is held.


def is_quick(run: Run, steps: int) -> bool:
    """Whether these steps can be taken on the spot. There is no telling how long a user's agent will take."""
    return run.custom is None and not run.interpreted and steps * step_effort(run) <= QUICK_EFFORT


class LearnerSource(Source):
    @property
    def steps(self) -> int:
        return self.panel.live_run.active.steps

    @property
    def stopped(self) -> bool:
        return not self.panel.live_run.can_run or self.panel.live_run.active.diverged

    @property
    def real_seconds(self) -> float:
        return GRID_STEP_SECONDS if self.panel.run.table else self.panel.world.step_seconds

    def step(self) -> None:
        self.panel.live_run.running().advance(1)

    def advance(self, steps: int) -> Work | None:
        live_run, held = self.panel.live_run, self.panel.motion.held_action
        if held != UNDECIDED and live_run.greedy is None:
            for _ in range(min(steps, HELD_STEPS)):
                if live_run.can_run and not live_run.stepping:
                    live_run.drive(held)
        elif self.panel.jobs.simulated or steps == 1 or is_quick(live_run.active, steps):
            live_run.advance(min(steps, max(1, SIMULATED_EFFORT // step_effort(live_run.active))))
            self.panel.allow_for_backups()
        else:
            return lambda seconds: live_run.advance(steps, seconds=seconds)
        return None

    def back(self) -> None:
        if self.panel.live_run.ready:
            self.panel.live_run.back()

    def reset(self) -> None:
        self.panel.reset()

    @property
    def title(self) -> str:
        return f"{self.panel.run.algorithm.title} · {self.panel.world.title}"

    @property
    def progress(self) -> str:
        return "greedy run" if self.panel.live_run.greedy else f"episode {self.panel.run.episode_number:,}"

    @property
    def by_action(self) -> bool:
        return self.panel.run.algorithm.by_action

    @property
    def goal(self) -> ExactValues | None:
        return self.panel.live_run.exact

    def playback(self) -> Playback:
        return read_playback(self.panel)

    def head(self) -> Head:
        run = self.panel.run
        facts = f"episode {run.episode_number:,}", f"step {run.steps:,}", f"seed {run.settings.seed}"
        return world_head(self.panel, run.algorithm.title, facts, button_for("o", "Settings"))

    def values(self) -> CellValues:
        return learned_values.on_map(self.panel, self.playback())

    def subject(self) -> Spot:
        live_run, value_map, pinned = self.panel.live_run, self.panel.live_run.value_map, self.panel.pinned
        if pinned:
            preferences = live_run.bellman.preferences if live_run.bellman else value_map.q
            return Spot(*pinned, int(preferences[value_map.grid[pinned]].argmax()))
        state, action = live_run.present, None
        if last := live_run.last:
            newest = self.playback().newest
            backup = newest if newest and newest.source == EXPERIENCED else last.backup
            state, action = (backup or last).state, backup.column if backup and self.by_action else last.action
        cell = value_map.cell_of(state)
        legal = legal_actions(self.panel, cell)
        return Spot(*value_map.place(cell), action if action in legal else legal[0])

    def numbers(self, spot: Spot, title: str) -> CellTable:
        if not self.panel.live_run.ready:
            return CellTable(title)
        return learned_values.in_cell(self.panel, self.playback(), spot, title)

    def card(self, in_hall: bool) -> Card:
        return update_card(self.panel, in_hall)

    def controls(self) -> Sliders | Label:
        sliders = (slider(each) for each in tunable_in(self.panel).sliders if each.is_main)
        return Sliders((), (*sliders,))
