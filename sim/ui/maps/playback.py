"""A step's backups, shown one after another: which the picture has reached, and what the map held before the rest."""

from typing import NamedTuple

import numpy as np

from agents.values.backups import EXPERIENCED, POLICY
from agents.values.model import Array
from sim.app.panel import Panel
from sim.app.step_animation import turns
from sim.run.exact_values import across
from sim.run.last_step import Backup
from sim.ui.maps.shading import MapLayers


class Playback(NamedTuple):
    shown: tuple[Backup, ...] = ()
    pending: tuple[Backup, ...] = ()
    newest: Backup | None = None  # Of several that are shown in turn, the one whose turn it is.
    share: float = 1.0  # How much of its turn has passed.
    several: bool = False


def read_playback(panel: Panel) -> Playback:
    last, motion = panel.live_run.last, panel.motion
    if last is None or panel.iteration:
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
    """The value map's other estimates, with each pending backup undone."""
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


def rewound(panel: Panel, playback: Playback, layers: MapLayers) -> MapLayers:
    """Cells keep the values that they had until the picture reaches their backup."""
    if (change := not_yet_shown(panel, playback)) is None:
        return layers
    value_map = panel.live_run.value_map
    values = layers.values - value_map.on_map(change)
    if not layers.signed:
        layers = layers._replace(summary=across(np.maximum, values))
        if panel.run.algorithm.by_action:
            layers = layers._replace(preferences=values)
    if value_map.policy is not None:
        (policy,) = other_estimates(panel, playback).values()
        layers = layers._replace(chances=value_map.on_map(policy))
    layers = layers._replace(values=values)
    return _before_visits(panel, playback, layers) if playback.several else layers


def _before_visits(panel: Panel, playback: Playback, layers: MapLayers) -> MapLayers:
    """A visit counts once its backup is shown. Until then the cell has no δ, for the earlier one is not kept."""
    value_map = panel.live_run.value_map
    pending = np.array([(each.cell, each.column) for each in playback.pending if each.source == EXPERIENCED])
    if not len(pending):
        return layers
    cells, rows = np.unique(pending[:, 0], return_inverse=True)
    visits = panel.run.visits(cells).visits
    np.subtract.at(visits, (rows, pending[:, 1]), 1)
    tried, errors = value_map.tried.copy(), value_map.td_error.copy()
    tried[cells], errors[cells] = visits > 0, np.nan
    for backup in playback.shown:
        if backup.source == EXPERIENCED:
            errors[backup.cell] = backup.td_error
    return layers._replace(
        tried=value_map.on_map(tried),
        visited=value_map.on_map(across(np.logical_or, tried)),
        td_error=None if layers.td_error is None else value_map.on_map(errors),
    )
