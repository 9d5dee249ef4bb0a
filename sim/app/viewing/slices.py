"""The view of a map of values over two variables."""

import math

import numpy as np

from agents.values.bins import Bins
from agents.values.model import Array
from sim.analysis.fine_map import Samples, share_of, value_at
from sim.analysis.greedy_boundary import boundary, greedy_actions
from sim.analysis.recent_path import REACH
from sim.app.panel import Panel
from sim.app.sources import colour_scales
from sim.app.viewing import step_marks
from sim.app.viewing.looking import Looking, cell_values
from sim.app.viewing.scenes import state_on_screen
from sim.numerals import plain
from sim.solver.policies import across
from sim.views.ink import Label
from sim.views.marks import Outline
from sim.views.slices import Region, Relief, SliceAxis, SliceMap, SliceView, Trajectory
from sim.worlds.world import Variable

MOST_NAMED = 5  # With more actions than this, their regions are not named.
RAW_HINT = "A flat plane cannot rise in the middle, so it struggles. X tries other features."


def shows_cells(panel: Panel) -> bool:
    return panel.live_run.value_map.bins is None or bool(panel.shown & {"q", "td"})


def slice_view(looking: Looking) -> SliceView:
    panel, live_run, value_map = looking.panel, looking.panel.live_run, looking.panel.live_run.value_map
    view = SliceView(
        map=panel.memo.once_for(panel.turn("map"), _slice_map, looking),
        changes=(),
        traces=(),
        present=None,
        trajectory=value_map.span and _trajectory(panel, value_map.span),
        pointed=looking.pointed.place if looking.pointed and value_map.bins else None,
        pinned=panel.pinned,
    )
    if not (looking.source.playback() and shows_cells(panel)):
        return view
    last, phase = live_run.last, panel.motion.phase
    state = last.state if last and phase in ("before", "error", "after") else live_run.present
    present = Outline(value_map.place(value_map.cell_of(state)), step_marks.phase_ink(phase))
    return view._replace(changes=step_marks.changes(looking), traces=step_marks.traces(panel), present=present)


def _slice_map(looking: Looking) -> SliceMap:
    panel, value_map, settings = looking.panel, looking.panel.live_run.value_map, looking.panel.settings
    values = cell_values(looking.source)
    actions, variables = panel.world.actions(settings), panel.world.variables(settings)
    relief, lines = None, [Label("recent path", "better")]
    if value_map.bins:
        samples = [_samples(each) for each in (panel, *panel.compared)]
        heights = [across(np.maximum, each.values) * (-1 if panel.world.shows_cost else 1) for each in samples]
        scale = colour_scales.for_relief(panel.world, heights)
        values = values._replace(title=values.title.replace("Q-value", "Best Q"), scale=scale)
        relief = Relief(*samples[0][:3], heights[0], _known(panel), None, ())
        # Lines would strike out the cells' numbers, so cells have arrows instead.
        if "policy" in panel.shown and not shows_cells(panel) and samples[0].preferences is not None:
            line, regions = panel.memo(_greedy_regions, samples[0], actions, panel.world.action_verb)
            relief = relief._replace(boundary=line, regions=regions if values.arrows else ())
            lines.append(Label("greedy action changes"))
    is_raw = (settings.agent, settings.features) == ("linear", "raw")
    return SliceMap(
        values=values,
        actions=actions,
        columns=panel.run.columns,
        axes=tuple(_axis(panel, variables[axis], axis) for axis in value_map.axes if axis < len(variables)),
        extent=_extent(panel),
        relief=relief,
        has_cells=shows_cells(panel),
        only_visited=value_map.only_visited,
        hint=RAW_HINT if is_raw and not looking.in_hall else "",
        lines=(*lines,),
    )


def _samples(panel: Panel) -> Samples:
    """The values to paint: those of the fine map or, failing that, those of the cells."""
    value_map = panel.live_run.value_map
    if value_map.fine and value_map.fine.samples:
        return value_map.fine.samples
    rows, columns = value_map.shape
    preferences = value_map.q if panel.run.algorithm.by_action else value_map.policy
    if preferences is not None:  # The many states in a cell of a growing table have no greedy action in common.
        preferences = None if value_map.only_visited else value_map.on_map(preferences)[::-1].copy()
    edges = np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)
    return Samples(*edges, True, value_map.on_map(value_map.q)[::-1].copy(), preferences)


def _known(panel: Panel) -> Array | bool:
    value_map = panel.live_run.value_map
    if value_map.passes and not value_map.only_visited:
        return True
    return False if value_map.fine else value_map.on_map(value_map.visited)[::-1].copy()


def _greedy_regions(samples: Samples, actions: tuple[str, ...], verb: str) -> tuple[Array, tuple[Region, ...]]:
    assert samples.preferences is not None
    best = greedy_actions(samples.preferences)
    alone = best & (across(np.add, best.astype(np.int8)) == 1)[..., None]
    names = [(f"{verb} {name}", name) if verb else (name,) for name in actions] if len(actions) <= MOST_NAMED else []
    return boundary(samples), tuple(Region(each, alone[..., action]) for action, each in enumerate(names))


def _axis(panel: Panel, variable: Variable, axis: int) -> SliceAxis:
    value_map, symbol = panel.live_run.value_map, variable.symbol
    name = symbol if " " in symbol else variable.name if symbol in variable.name else f"{variable.name} {symbol}"
    if value_map.span is None or variable.levels:
        first = math.ceil(variable.low) if value_map.span else 0
        ends = str(first), str(first + value_map.counts[axis] - 1)
        runs_down = value_map.span is None and axis == value_map.axes[1]
        return SliceAxis(name, ends[::-1] if runs_down else ends, "")
    values = (value_at(value_map.span, axis, share) * variable.shown_scale for share in (0, 1))
    low, high = (plain(round(each) if abs(each) > 9 else round(each, 3), signed=True) for each in values)
    return SliceAxis(name, (low, high), variable.unit)


def _extent(panel: Panel) -> tuple[float, float, float, float]:
    """The part of the map that the agent's cells cover.

    That is all of it, unless its axes have been widened to match another panel's.
    """
    value_map = panel.live_run.value_map
    span, bins = value_map.span, value_map.bins
    if not (span and bins) or span == bins:
        return 0, 1, 0, 1
    left, right, bottom, top = (
        share_of(span, axis, value_at(bins, axis, end)) for axis in value_map.axes for end in (0, 1)
    )
    return left, right, bottom, top


def _trajectory(panel: Panel, span: Bins) -> Trajectory:
    live_run, path, phase = panel.live_run, panel.live_run.value_map.path, panel.motion.phase
    earlier = [] if shows_cells(panel) else list(path.states)[:-1]
    states = np.array([*earlier, state_on_screen(panel)])
    places = np.full((len(states), 2), 0.5)
    for side, axis in enumerate(live_run.value_map.axes):
        if axis < states.shape[1]:
            places[:, side] = share_of(span, axis, states[:, axis])
    return Trajectory(places, np.arange(len(earlier))[::-1] / REACH, step_marks.phase_ink(phase) if phase else "text")
