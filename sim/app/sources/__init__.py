"""What a panel plays: a learner, exact sweeps or a student's script. `source.py` has their one interface."""

from sim.app.panel import Panel
from sim.app.sources.learner import Learner
from sim.app.sources.script import Script
from sim.app.sources.source import Source
from sim.app.sources.sweeps import Sweeps

__all__ = ["Source", "source_of"]


def source_of(panel: Panel) -> Source:
    if panel.iteration:
        return Sweeps(panel, panel.iteration)
    return Script(panel, panel.script) if panel.script else Learner(panel)
