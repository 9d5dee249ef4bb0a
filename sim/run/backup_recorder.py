"""Steps a run so that every backup is recorded, however many one step brings."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.memory.path import LONGEST
from agents.values.backups import BACKUP, KEPT, BackupLog
from agents.values.model import Array
from sim.run.run import Run


@compiled
class LongBackupLog(NamedTuple):
    """Takes the place of an estimate's `BackupLog`, and shares its counts."""

    counts: Array
    latest: Array
    states: Array
    usual: BackupLog

    def is_finite(self, td_error: float) -> bool:
        return self.usual.is_finite(td_error)

    def claim_row(self) -> int:
        self.usual.claim_row()
        made = self.counts[0]["made"]
        return made - 1 if made <= len(self.latest) else -1


class BackupRecorder:
    """Make this before the run is compiled, since a run whose steps can outgrow the usual log needs its own kernel."""

    def __init__(self, run: Run) -> None:
        self.run, settings, usual = run, run.settings, run.log.backups
        waiting = min(settings.step_limit, LONGEST) + 1 if run.algorithm.waiting else 1
        planned = settings.planning if "planning" in run.algorithm.settings else 0
        # Each estimate may back up every waiting step, and replay repeats each of those backups.
        most = len(run.algorithm.formulas) * waiting * (settings.batch if settings.replay else 1) + planned
        most = run.cells.size if run.algorithm.most_states else most
        self._log: BackupLog | LongBackupLog = usual
        if most > KEPT:
            states = np.zeros((most, usual.states.shape[1]))
            self._log = LongBackupLog(usual.counts, np.zeros(most, BACKUP), states, usual)
            run.agent.main = run.agent.main._replace(backups=self._log)  # type: ignore[arg-type]
            run.retune(run.choices)

    def step(self) -> tuple[Array, Array]:
        """Takes one step, and returns its backups and their packed states."""
        log, usual = self._log, self.run.log.backups
        self.run.advance(1)
        made = int(log.counts["made"][0])
        if log is not usual:
            kept = min(made, KEPT)
            usual.latest[:kept], usual.states[:kept] = log.latest[:kept], log.states[:kept]
        assert made <= len(log.latest)
        return log.latest[:made], log.states[:made]
