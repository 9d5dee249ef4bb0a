"""What a panel plays: a learner, exact sweeps or a student's script. `source.py` has their one interface."""

from sim.app.panel import Panel
from sim.app.sources.learner import LearnerSource
from sim.app.sources.script import ScriptSource
from sim.app.sources.source import Source
from sim.app.sources.sweeps import SweepsSource

__all__ = ["Source", "source_of"]


def source_of(panel: Panel) -> Source:
    if panel.iteration:
        return SweepsSource(panel, panel.iteration)
    return ScriptSource(panel, panel.script) if panel.script else LearnerSource(panel)
