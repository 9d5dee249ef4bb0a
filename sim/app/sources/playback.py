"""A step's backups, shown one after another: which the picture has reached, and what the map held before the rest."""

from typing import NamedTuple

import numpy as np

from agents.values.backups import POLICY
from agents.values.model import Array
from sim.app.panel import Panel
from sim.app.step_animation import turns
from sim.run.last_step import Backup


class Playback(NamedTuple):
    shown: tuple[Backup, ...] = ()
    pending: tuple[Backup, ...] = ()
    newest: Backup | None = None  # Of several that are shown in turn, the one whose turn it is.
    share: float = 1.0  # How much of its turn has passed.
    several: bool = False


def read_playback(panel: Panel) -> Playback:
    last, motion = panel.live_run.last, panel.motion
    if last is None:
        return Playback()
    if (progress := motion.backing_up) == 1:
        return Playback(last.backups)
    starts = turns(last)
    several = len(starts) > 1
    if progress is None or not starts:
        return Playback(pending=last.backups, share=0.0, several=several)
    turn, share = divmod(progress * len(starts), 1)
    cut = [*starts, len(last.backups)][int(turn) + 1]
    return Playback(last.backups[:cut], last.backups[cut:], last.backups[starts[int(turn)]], share, several)


def _rewinds(panel: Panel, playback: Playback) -> bool:
    """While a question is open the value map is not read, so it has nothing to undo."""
    return bool(playback.pending) and panel.live_run.value_map.bins is None and not panel.motion.hidden


def not_yet_shown(panel: Panel, playback: Playback) -> Array | None:
    """The part of the last step's change to the value map that the picture has still to reach."""
    value_map, algorithm = panel.live_run.value_map, panel.run.algorithm
    if not _rewinds(panel, playback) or panel.live_run.greedy:
        return None
    change = np.zeros_like(value_map.q)
    averaged = 1 if algorithm.learns_policy else len(algorithm.formulas)
    for backup in playback.pending:
        if backup.source != POLICY:
            change[backup.cell, backup.column] += (backup.after - backup.before) / averaged
    if value_map.change is None:
        return change
    # Traces and shared weights also change values that no backup names.
    reached = np.zeros(change.shape, bool)
    for backup in playback.shown:
        if backup.source != POLICY:
            reached[backup.cell, backup.column] = True
    return np.where(reached, change, value_map.change)


def other_estimates(panel: Panel, playback: Playback) -> dict[str, Array]:
    """The value map's other estimates, with each backup that has not yet been shown undone."""
    value_map = panel.live_run.value_map
    if not _rewinds(panel, playback):
        return value_map.others
    estimates = {name: estimate.copy() for name, estimate in value_map.others.items()}
    for backup in reversed(playback.pending):
        if backup.formula.value in estimates:
            row = estimates[backup.formula.value][backup.cell]
            if backup.source == POLICY and row[backup.column] < 1:  # The other chances share what is left.
                row *= (1 - backup.before) / (1 - row[backup.column])
            row[backup.column] = backup.before
    return estimates
