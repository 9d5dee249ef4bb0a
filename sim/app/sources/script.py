"""A student's script as a source. It is shown as a learner is, but can only be watched."""

from typing import TYPE_CHECKING

from sim.analysis.value_map import PYTHON_EFFORT
from sim.app.panel import Panel
from sim.app.sources.learner import SIMULATED_EFFORT, LearnerSource
from sim.app.sources.source import Work
from sim.errors import InputError
from sim.views.cards import Card, Message
from sim.views.ink import Label
from sim.views.screen import Head

if TYPE_CHECKING:  # Gymnasium is slow to import.
    from sim.app.live_script import LiveScript


class ScriptSource(LearnerSource):
    def __init__(self, panel: Panel, live_script: "LiveScript") -> None:
        super().__init__(panel)
        self.live_script = live_script

    def advance(self, steps: int) -> Work | None:
        if self.panel.jobs.simulated or steps == 1:
            return super().advance(min(steps, SIMULATED_EFFORT // PYTHON_EFFORT))
        return lambda seconds: self.live_script.advance(steps, seconds=seconds)

    def back(self) -> None:
        raise InputError("A script cannot be stepped back")

    def reset(self) -> None:
        raise InputError("To start the script again, close the window and run tdlab watch again")

    @property
    def title(self) -> str:
        return f"{self.live_script.runner.path.name} in {self.panel.world.title}"

    @property
    def why_no_values(self) -> str | None:
        return self.live_script.why_no_values

    def head(self) -> Head:
        return Head(self.title, (self.progress, f"step {self.steps:,}"))

    def card(self, in_hall: bool) -> Card:
        return super().card(in_hall) if self.live_script.last or in_hall else Message("No steps yet", "N takes one.")

    def controls(self) -> Label:
        status = self.live_script.status
        return (
            Label(status, "bad") if self.live_script.failure else Label(f"{status} {self.why_no_values or ''}".strip())
        )
