"""The marks of the latest steps that several kinds of map show."""

import numpy as np

from agents.values.backups import EXPERIENCED, PLANNED
from sim.app.panel import Panel
from sim.app.sources.playback import Playback
from sim.app.step_animation import is_notable
from sim.app.viewing.looking import Looking
from sim.run.last_step import Backup, LastStep
from sim.views.ink import Ink, sign_ink
from sim.views.marks import Highlight, Mark, Outline, Place, Spot

FAINTEST = 0.03  # A weaker trace is not shown.
MOST_MARKS = 60
UNCHANGED = 1e-12
MOST_OUTLINES = 600
PHASE_INKS: dict[str | None, Ink] = {"move": "slip", "target": "good", "error": "text"}


def phase_ink(phase: str | None) -> Ink:
    """The ink that ties a term of a slow update to its cell."""
    return PHASE_INKS.get(phase, "better")


def spot_of(panel: Panel, cell: int, column: int) -> Spot:
    return Spot(*panel.live_run.value_map.place(cell), column)


def by_td_error(panel: Panel, backup: Backup) -> Mark:
    return Mark(spot_of(panel, backup.cell, backup.column), sign_ink(backup.td_error))


def updated(looking: Looking, backup: Backup) -> Mark:
    """The mark on an updated value.

    In the hall it has the colour of its term in the formula. Elsewhere it has that of δ, once δ is shown.
    """
    mark = by_td_error(looking.panel, backup)
    return mark._replace(
        ink="better" if looking.in_hall else mark.ink if looking.panel.motion.reached("error") else "text"
    )


def traces(panel: Panel, most: int = MOST_MARKS) -> tuple[Mark, ...]:
    """A mark for each trace, newest first."""
    trail = () if panel.live_run.greedy else panel.run.trail(most)
    return tuple(Mark(spot_of(panel, *each[:2]), "good", each.strength) for each in trail if each.strength >= FAINTEST)


def changed_cells(panel: Panel) -> dict[Place, float]:
    """Each cell that the last step changed, with its largest change.

    It is empty where a step changes only one entry.
    """
    value_map = panel.live_run.value_map
    moves_others = panel.settings.has_traces or panel.run.algorithm.moves_successor
    if value_map.change is None or (panel.settings.agent == "tabular" and not moves_others):
        return {}
    change = value_map.on_map(value_map.change)
    largest = np.take_along_axis(change, np.abs(change).argmax(axis=2)[..., None], axis=2)[..., 0]
    return {(row, column): largest[row, column] for row, column in np.argwhere(np.abs(largest) > UNCHANGED).tolist()}


def changes(looking: Looking) -> tuple[Outline, ...]:
    """An outline for each cell that the last step changed. The largest changes come last."""
    panel = looking.panel
    if panel.live_run.greedy or "exact" in panel.shown or not (looking.lingering and panel.motion.reached("after")):
        return ()
    largest = sorted(changed_cells(panel).items(), key=lambda item: abs(item[1]))[-MOST_OUTLINES:]
    return tuple(Outline(place, sign_ink(change), abs(change / largest[-1][1])) for place, change in largest)


def highlights(looking: Looking, playback: Playback) -> tuple[Highlight, ...]:
    """The values that the hall picks out: the successor's, if there is one yet, and then the one that is updated."""
    panel, last = looking.panel, looking.panel.live_run.last
    if not (looking.in_hall and looking.steps_are_seen) or panel.live_run.greedy or is_outshone(looking):
        return ()
    if last is None or (backup := playback.newest or last.backup) is None:
        return ()
    only_planning_tells = last.backups[-1].source == PLANNED and not is_notable(last.backups[0])
    if only_planning_tells and not panel.motion.hidden and not is_notable(backup):
        return ()
    value_map = panel.live_run.value_map
    estimate = Highlight(value_map.place(backup.cell), (backup.column,), "better")
    if backup.terminated or backup.source != EXPERIENCED or not backup.discount or not panel.motion.reached("target"):
        return (estimate,)
    if last.looked_to is None:
        return (estimate,)
    cell = value_map.cell_of(last.next_state)
    return Highlight(value_map.place(cell), _bootstrapped(panel, last, backup, cell), "good"), estimate


def is_outshone(looking: Looking) -> bool:
    """Whether the last step's marks give way.

    In the hall, a state that is pointed at must stand out more than wherever the run happened to stop.
    """
    return looking.in_hall and looking.panel.pinned is not None and looking.panel.motion.resting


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
