"""What the graph, the table and the chain all show: a finite world's numbers, by state."""

import functools
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.app.panel import Panel
from sim.run.exact_values import across
from sim.run.last_step import Backup
from sim.ui.drawing.theme import Colour, Theme
from sim.ui.maps import shading
from sim.ui.maps.playback import read_playback, rewound
from sim.ui.maps.shading import LEVELS, MapLayers


class StateValues(NamedTuple):
    """Arrays by state, and then by action. Where V is learned, `values`, `tried` and the errors have one column."""

    layers: MapLayers
    shown: set[str]
    by_action: bool
    values: Array
    summary: Array
    tried: Array
    td_error: Array | None
    expected: Array | None
    chances: Array | None
    greedy: Array  # Where a state's several actions all tie, none is.
    wrong: Array
    legal: Array
    live: Array
    backups: tuple[Backup, ...]  # Those to mark: the ones shown so far, or else the one about to be.

    def colour(self, theme: Theme, value: float, tried: bool) -> Colour:
        level = _level(self.layers.scale, float(value)) if "q" in self.shown else LEVELS // 2
        return shading.colours(theme)[(shading.TRIED if tried else shading.UNTRIED) * LEVELS + level]


@functools.lru_cache(maxsize=1024)
def _level(scale: shading.Scale, value: float) -> int:
    return int(scale.levels(np.array([value]))[0])


def state_name(panel: Panel, state: int) -> str:
    return panel.world.state_names[state] if panel.world.state_names else str(state)


def read_states(panel: Panel) -> StateValues:
    """For a world whose map is one row. Until a slow update reaches its last phase, values are as they were."""
    playback, run, live_run = read_playback(panel), panel.run, panel.live_run
    layers = rewound(panel, playback, shading.read_layers(panel))
    value_map, table, shown = live_run.value_map, run.table, shading.overlays(panel, layers)
    values, summary, count = layers.values[0], layers.summary[0], len(value_map.q)
    legal = table.legal if table and table.legal is not None else np.ones((count, run.actions), bool)
    live = table.live if table else np.ones(count, bool)
    preferences = np.zeros(legal.shape) if layers.preferences is None else layers.preferences[0]

    preferences = np.where(legal, preferences, -np.inf)
    greedy = legal & (preferences == across(np.maximum, preferences)[:, None])
    decided = across(np.logical_or, greedy != legal) | (legal.sum(axis=1) == 1)
    greedy &= (decided & live & ("policy" in shown))[:, None]
    return StateValues(
        layers=layers,
        shown=shown,
        by_action=values.shape[1] == run.actions and (run.algorithm.by_action or panel.iteration is not None),
        values=values,
        summary=summary,
        tried=layers.tried[0],
        td_error=None if layers.td_error is None or panel.motion.hidden else run.visits().td_error,
        expected=live_run.bellman.expected if live_run.bellman and layers.expected is not None else None,
        chances=None if layers.chances is None else layers.chances[0],
        greedy=greedy,
        wrong=np.zeros(count, bool) if layers.wrong is None else layers.wrong[0],
        legal=legal,
        live=live,
        backups=playback.shown or playback.pending[: not playback.several],
    )
