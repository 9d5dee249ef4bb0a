"""Values over two of a world's variables, with the line where the greedy action changes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import distance_transform_edt, label, maximum_position

from agents.values.model import Array
from sim.analysis.fine_map import HUGE, Samples, value_at
from sim.analysis.greedy_boundary import boundary, greedy_actions
from sim.analysis.value_map import ValueMap
from sim.plots.colours import INK, SOFT, add_colour_bar, shades
from sim.plots.finite_values import FiniteValues, Show
from sim.run.run import Run

MOST_SHAPES = 2500  # More blocks than this are stored as an image, which keeps a vector file small.
LONGEST_LINE = 20_000  # A boundary with more pieces is noise, and would hide the values.
BUSY_LINE = 1500  # A boundary with more pieces is drawn thin and pale.
MOST_NAMED = 150  # Up to this many blocks, each has its own greedy action written in it.
LEAST_DEPTH = 0.035  # A region that is thinner than this share of the map's side has no room for a name.


def draw_continuous(ax: Axes, run: Run, show: Show) -> None:
    """Any other variable is held at the middle of its range."""
    variables, axes = run.world.variables(run.settings), run.world.map_axes
    middle = tuple((each.low + each.high) / 2 for each in variables)
    reader = ValueMap(run, axes)
    while not reader.current:
        reader.refresh(middle, None)
    samples = reader.fine.samples if reader.fine else _of_cells(reader)
    assert samples is not None and reader.bins is not None
    names = [f"{each.name} ({each.unit.strip()})" if each.unit else each.name for each in variables]
    spans = [
        value_at(reader.bins, axis, np.array([0, 1])) * variables[axis].shown_scale if axis < len(names) else (0, 1)
        for axis in axes
    ]
    _draw(ax, samples, np.array(spans), run.world.actions(run.settings), show, run.world.shows_cost)
    held = [f"{each.name} {at * each.shown_scale:.3g}{each.unit}" for at, each in zip(middle, variables, strict=True)]
    _label(ax, names, axes, held)


def draw_slice(ax: Axes, shown: FiniteValues, show: Show) -> None:
    """For a finite world with several axes. Any other is held where the agent starts."""
    shape, (across, up) = shown.world.shape, shown.world.map_axes
    assert shape is not None
    held = np.unravel_index(shown.start, shape)
    index = [np.full((shape[up], shape[across]), each) for each in held]
    index[up], index[across] = np.indices((shape[up], shape[across]))
    states = np.ravel_multi_index(index, shape)
    edges = (np.linspace(0, 1, shape[axis] + 1) for axis in (across, up))
    greedy = None if shown.greedy is None else shown.greedy[states].astype(float)
    samples = Samples(next(edges), next(edges), True, shown.values[states][..., None], greedy)
    _draw(ax, samples, np.array([(-0.5, shape[axis] - 0.5) for axis in (across, up)]), shown.actions, show, False)
    ax.invert_yaxis()
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    _label(ax, shown.axes, (across, up), [f"{name} {at}" for name, at in zip(shown.axes, held, strict=True)])


def _of_cells(reader: ValueMap) -> Samples:
    q, chances = reader.on_map(reader.q)[::-1], reader.policy
    preferences = reader.on_map(chances)[::-1] if chances is not None else q if reader.run.algorithm.by_action else None
    return Samples(np.linspace(0, 1, q.shape[1] + 1), np.linspace(0, 1, len(q) + 1), True, q, preferences)


def _draw(ax: Axes, samples: Samples, spans: Array, actions: Sequence[str], show: Show, costs: bool) -> None:
    """`spans` has the two ends of each side."""
    corner, size = spans[:, 0], spans[:, 1] - spans[:, 0]
    x, y = corner[0] + size[0] * samples.across, corner[1] + size[1] * samples.up
    if show.values:
        values = samples.values.max(axis=-1).clip(-HUGE, HUGE) * (-1 if costs else 1)
        scale = shades(values, costs)
        many = values.size > MOST_SHAPES
        shading = "flat" if samples.stepped else "gouraud"
        ax.pcolormesh(x, y, values, cmap=scale.cmap, norm=scale.norm, shading=shading, rasterized=many)  # type: ignore[arg-type]
        add_colour_bar(ax, scale, "Cost to go" if costs else "Value")
    if show.arrows and samples.preferences is not None and len(pieces := boundary(samples)) <= LONGEST_LINE:
        busy = len(pieces) > BUSY_LINE
        lines = list(corner + size * pieces)
        ax.add_collection(LineCollection(lines, colors=SOFT if busy else INK, linewidths=0.4 if busy else 1.1))
        middles = ((each[1:] + each[:-1]) / 2 if samples.stepped else each for each in (x, y))
        _name_regions(ax, greedy_actions(samples.preferences), next(middles), next(middles), actions)
    ax.set(xlim=spans[0], ylim=spans[1])
    ax.grid(False)


def _name_regions(ax: Axes, greedy: Array, x: Array, y: Array, actions: Sequence[str]) -> None:
    """An action is named deep inside each region where it alone is greedy. If all are thin, only the widest."""
    if len(x) * len(y) <= MOST_NAMED:
        for row, column in np.argwhere(greedy.any(axis=-1) & ~greedy.all(axis=-1)):
            text = " ".join(actions[action] for action in np.flatnonzero(greedy[row, column]).tolist())
            ax.text(x[column], y[row], text, ha="center", va="center", color=INK, fontsize=9)
        return
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
    alone = greedy & (greedy.sum(axis=-1, keepdims=True) == 1)
    for action in np.flatnonzero(alone.any(axis=(0, 1))).tolist():
        depth = distance_transform_edt(np.pad(alone[..., action], 1), sampling=(1 / len(y), 1 / len(x)))[1:-1, 1:-1]
        regions, _ = label(alone[..., action])
        roomy = np.unique(regions[depth >= min(LEAST_DEPTH, depth.max())])
        for row, column in maximum_position(depth, regions, roomy):
            ax.text(x[column], y[row], actions[action], ha="center", va="center", color=INK, bbox=box, parse_math=False)


def _label(ax: Axes, names: Sequence[str], axes: tuple[int, int], held: Sequence[str]) -> None:
    others = [text for axis, text in enumerate(held) if axis not in axes]
    note = "" if not others else f"\nwith {', '.join(others) if len(others) < 4 else 'the other variables held'}"
    ax.set_xlabel(names[axes[0]] + note, parse_math=False)
    if axes[1] < len(names):
        ax.set_ylabel(names[axes[1]], parse_math=False)
    else:
        ax.set_yticks([])
