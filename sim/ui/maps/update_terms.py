"""Which values on a map the last update is made of. The hall view gives them the colours of the formula's terms."""

from typing import NamedTuple

import numpy as np

from agents.values.backups import EXPERIENCED, PLANNED
from sim.app.panel import Panel
from sim.app.step_animation import is_notable
from sim.run.last_step import Backup, LastStep
from sim.ui.drawing.theme import Colour, Theme
from sim.ui.maps.playback import Playback


class Term(NamedTuple):
    cell: int
    columns: tuple[int, ...]  # Several if they tie. None if no one value is the term, as with an expectation.
    colour: Colour


def read_terms(theme: Theme, panel: Panel, playback: Playback) -> list[Term]:
    """The successor's value, if there is one yet, and then the estimate that is updated."""
    last = panel.live_run.last
    if last is None or panel.iteration or panel.live_run.greedy or (backup := playback.newest or last.backup) is None:
        return []
    if is_outshone(panel) or (_only_planning_tells(last) and not panel.motion.hidden and not is_notable(backup)):
        return []
    updated = Term(backup.cell, (backup.column,), theme.better)
    if backup.terminated or backup.source != EXPERIENCED or not backup.discount or not panel.motion.reached("target"):
        return [updated]
    cell = panel.live_run.value_map.cell_of(last.next_state)
    return [Term(cell, _bootstrapped(panel, last, backup, cell), theme.good), updated]


def is_outshone(panel: Panel) -> bool:
    """In the hall view, a state that is pointed at must stand out more than wherever the run happened to stop."""
    return panel.pinned is not None and panel.motion.resting


def _only_planning_tells(last: LastStep) -> bool:
    return last.backups[-1].source == PLANNED and not is_notable(last.backups[0])


def _bootstrapped(panel: Panel, last: LastStep, backup: Backup, cell: int) -> tuple[int, ...]:
    """The columns that held the target's value before this step changed anything."""
    value_map = panel.live_run.value_map
    if not panel.run.algorithm.by_action:
        return (0,)
    if value_map.others:
        return ()
    held = value_map.q[cell].copy()
    if value_map.change is not None and not panel.motion.hidden:  # Under a question, the map is a step behind.
        held -= value_map.change[cell]
    else:
        for each in reversed(last.backups):
            if each.cell == cell:
                held[each.column] = each.before
    return tuple(np.flatnonzero(np.isclose(held, backup.next_value, rtol=1e-9, atol=1e-12)).tolist())
