"""A picture of each kind of model. A new kind registers its own here."""

import functools

import numpy as np

from agents.values.bins import Bins
from agents.values.features.fourier import Fourier
from agents.values.features.tiles import Tiles
from agents.values.growing_table import CAPACITY, GrowingTable
from agents.values.linear import Linear
from agents.values.model import Array, fraction
from agents.values.network.network import Network
from agents.values.table import Table
from agents.values.users_linear import UsersLinear
from sim.analysis.fine_map import value_at
from sim.analysis.fourier_waves import scaled, waves_in_slice
from sim.analysis.named_weights import named_weights
from sim.app.panel import Panel
from sim.app.viewing.looking import Looking
from sim.app.viewing.slices import shows_cells
from sim.app.viewing.step_marks import changed_cells
from sim.inside.models.features import users_name
from sim.numerals import count, few_digits, fixed
from sim.views.cells import LARGEST, Scale, shares
from sim.views.models import Growth, Layers, LitBins, LitTiles, ModelView, Waves, WeightBlocks, WeightTable

MOST_WEIGHTS = 4096  # With more weights than this for each action, an even sample of them is shown.
MOST_TILES = 16
MOST_UNITS = 10  # At most so many units are shown in each layer of a network.
MOST_WAVES = 6
SHARES = np.linspace(0, 1, 41)
WITHHELD = ModelView("The weights", "They appear with the answer.")  # The weights would give a question's answer away.


def model_view(looking: Looking) -> ModelView:
    panel = looking.panel
    view = _picture(panel.run.model, looking)
    if looking.lingering and shows_cells(panel) and not panel.motion.hidden and (changed := len(changed_cells(panel))):
        view = view._replace(title=f"{changed} cell{'s' * (changed > 1)} changed", aside="")
    has_variants = panel.settings.agent in ("linear", "binned") and not panel.settings.has_users_features
    return view._replace(has_variants=has_variants, stretches=panel.settings.agent != "linear")


@functools.singledispatch
def _picture(model: object, looking: Looking) -> ModelView:
    return ModelView("Your agent", "The map shows what its values() returns.")


@_picture.register
def _table(model: Table, looking: Looking) -> ModelView:
    panel, bins = looking.panel, model.rows
    if not isinstance(bins, Bins):
        return ModelView("A table", f"{len(model.q):,} rows, one for each state.")
    observation, variables = panel.run.model_input(panel.live_run.present), panel.world.variables(panel.settings)
    lit = ((each.symbol, bins.counts[at], bins.bin(at, observation[at])) for at, each in enumerate(variables))
    rows = f"{len(model.q):,} rows"
    picture = LitBins((*lit,), f"{rows}, each shared by all the states in its bin.", f"{rows}, one for each bin.")
    return ModelView(f"{' × '.join(map(str, bins.counts))} bins", picture)


@_picture.register
def _growing_table(model: GrowingTable, looking: Looking) -> ModelView:
    """How full the table is. The hall also lists the states just left, newest first, with their values."""
    panel, (rows, new, repeated) = looking.panel, (int(model.census[name][0]) for name in ("rows", "new", "repeated"))
    words = f"Of {count(new + repeated)} updates, {count(repeated)} found a row already there."
    words += " It is full, and forgets old rows." if new > rows > 0.9 * CAPACITY else ""
    words += "" if looking.in_hall else " Each cell shows its newest row."
    variables, latest = panel.world.variables(panel.settings), []
    if looking.in_hall and len(states := np.array(panel.live_run.value_map.path.updated)):
        decimals = [2 if each.shown_scale > 1 else 3 for each in variables]
        shown = states * [each.shown_scale for each in variables]
        for state, values in zip(shown, panel.run.values(states), strict=True):
            latest.append((*map(fixed, state, decimals), *map(few_digits, values)))
    headings = (*(each.name for each in variables), *_value_names(panel))
    return ModelView(f"{rows:,} rows", Growth(rows / CAPACITY, words, headings, len(variables), (*latest,)))


@_picture.register
def _linear(model: Linear, looking: Looking) -> ModelView:
    panel = looking.panel
    if panel.motion.hidden:
        return WITHHELD
    if isinstance(model.features, Fourier) and _is_mapped(panel):
        return _titled(panel, _waves(panel, model.features, model.weights))
    if panel.settings.features == "raw":
        names = (*(each.symbol[:3] for each in panel.world.variables(panel.settings)), "b")
        return _titled(panel, WeightTable(_columns(panel), _updated(panel), names, np.vstack((model.W, model.b))))
    return _titled(panel, _blocks(panel, model.W))


@_picture.register
def _tiles(model: Tiles, looking: Looking) -> ModelView:
    panel, tilings = looking.panel, len(model.shifts)
    if not _is_mapped(panel):
        return _titled(panel, _blocks(panel, model.W - panel.settings.initial_q / tilings))
    present = panel.run.model_input(panel.live_run.present)
    axes = [min(axis, len(present) - 1) for axis in _sides(panel)[0]]
    x, y = (model.across * fraction(present[axis], model.low[axis], model.high[axis]) for axis in axes)
    shifts = model.shifts[:: -(-tilings // MOST_TILES), axes]
    words = f"A state lights {tilings} tile{'s' * (tilings > 1)}. Its value is their sum."
    corners = np.floor(np.add((x, y), shifts)) - shifts
    return _titled(panel, LitTiles(words, model.across, (x, y), corners, panel.live_run.value_map.is_grid))


@_picture.register
def _users_linear(model: UsersLinear, looking: Looking) -> ModelView:
    panel, weights = looking.panel, named_weights(looking.panel.run)
    if panel.motion.hidden:
        return WITHHELD
    names = tuple(map(users_name, weights))
    table = WeightTable(_columns(panel), _updated(panel), names, np.array(list(weights.values())))
    return ModelView(f"Your {len(names):,} feature{'s' * (len(names) != 1)}", table if names else "")


@_picture.register
def _network(model: Network, looking: Looking) -> ModelView:
    panel = looking.panel
    if panel.motion.hidden:
        return WITHHELD
    activations = model.activations(panel.run.model_input(panel.live_run.present))
    shown = [np.linspace(0, len(each) - 1, min(len(each), MOST_UNITS)).astype(int) for each in activations]
    glows = [*(shares(np.abs(each)) for each in activations[:-1]), activations[-1] == activations[-1].max()]
    between = zip(activations, model.layer_weights(), shown, shown[1:], strict=False)
    variables, names = panel.world.variables(panel.settings), _value_names(panel)
    layers = Layers(
        inputs=tuple((variables[at].name, variables[at].symbol[:1]) for at in shown[0]),
        outputs=tuple((names[at], _columns(panel)[at][:2]) for at in shown[-1]),
        glows=tuple(each[units] for each, units in zip(glows, shown, strict=True)),
        links=tuple(shares(below[rows, None] * weights[np.ix_(rows, to)]) for below, weights, rows, to in between),
    )
    sizes = [len(each) for each in activations]
    return ModelView("Network " + "–".join(map(str, sizes)), layers, ", drawn in part" * (max(sizes) > MOST_UNITS))


def _titled(panel: Panel, picture: Waves | LitTiles | WeightBlocks | WeightTable | str) -> ModelView:
    """Each action has a weight for every feature, so the title gives the product."""
    columns = panel.run.columns
    weights = f"{columns} × " * (columns > 1) + count(panel.run.model.parameters().size // columns)
    return ModelView(f"{panel.settings.features.title()}: {weights} weights", picture)


def _columns(panel: Panel) -> tuple[str, ...]:
    return panel.world.actions(panel.settings) if panel.run.algorithm.by_action else ("V",)


def _value_names(panel: Panel) -> list[str]:
    return [f"Q {name}" if panel.run.algorithm.by_action else name for name in _columns(panel)]


def _updated(panel: Panel) -> int | None:
    last = panel.run.last
    return None if last is None or panel.live_run.greedy else panel.run.algorithm.column(last.action)


def _is_mapped(panel: Panel) -> bool:
    return panel.live_run.value_map.bins is not None or panel.live_run.value_map.is_grid


def _sides(panel: Panel) -> tuple[tuple[int, int], list[Array]]:
    """The variables that run across the map and up it, and their values along those sides."""
    value_map = panel.live_run.value_map
    if bins := value_map.bins:
        return value_map.axes, [value_at(bins, min(axis, len(bins.low) - 1), SHARES) for axis in value_map.axes]
    return (1, 0), [2 * SHARES - 1, 1 - 2 * SHARES]  # A maze's columns, and its rows, which run downwards.


def _waves(panel: Panel, basis: Fourier, weights: Array) -> Waves | str:
    """The strongest of the waves that add up to the last action's value."""
    if not np.abs(weights).max() < LARGEST:
        return ""
    axes, sides = _sides(panel)
    waves = waves_in_slice(basis, weights[-1], panel.run.model_input(panel.live_run.present), axes)
    name = f"Q(s, {_columns(panel)[-1]})" if panel.run.algorithm.by_action else "V(s)"
    words = f"{name}{' here' * (len(basis.low) > 2)} is a sum of {len(waves)} such waves."
    strongest = sorted(waves, key=lambda wave: (-wave.weight, wave.across + wave.up))[:MOST_WAVES]
    across, up = (
        scaled(basis, axis, each) if axis < len(basis.low) else SHARES for axis, each in zip(axes, sides, strict=True)
    )
    return Waves(words, (*strongest,), across, up)


def _blocks(panel: Panel, weights: Array) -> WeightBlocks:
    weights = weights[:: -(-len(weights) // MOST_WEIGHTS)]
    reach = max(float(np.abs(weights).max()), 1e-12)
    levels = Scale(-1, 1).levels(np.sign(weights) * np.sqrt(np.abs(weights) / reach))
    return WeightBlocks(_columns(panel), _updated(panel), levels)
