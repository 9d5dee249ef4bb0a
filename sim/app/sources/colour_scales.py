"""Which values a map's colours run between."""

import math
from collections.abc import Sequence

import numpy as np

from agents.values.model import Array
from sim.app.panel import Panel
from sim.numerals import round_up
from sim.views.cells import LARGEST, Scale
from sim.worlds.world import World


def for_cells(panel: Panel, q: Array, best: Array, tried: Array, visited: Array) -> Scale:
    """The scale of a map of cells.

    In a maze it fits each cell's best value, so that a few terrible moves do not wash out the way to the goal.
    """
    if (exits := panel.world.exit_rewards()) is None:
        return even(panel.world, q, tried)
    scale = even(panel.world, best, visited)
    # Values head for the worst exit's, and the colours should hold still meanwhile.
    if (worst := float(q.min(initial=0))) == -np.inf:  # Leaving out the actions that a state lacks is far slower.
        worst = float(q.min(where=q > -np.inf, initial=0))
    least = min(max(worst, -LARGEST), exits[0])
    if least >= scale.low - (scale.high - scale.low) / 10:
        return scale
    step = round_up((scale.high - least) / 20)
    return scale._replace(least=float(np.floor(least / step + 1e-6) * step))


def even(world: World, values: Array, tried: Array) -> Scale:
    """A linear scale, which is centred on zero in a graph and in a maze with a prize.

    Elsewhere it stretches over the values in view.
    """
    exits = world.exit_rewards()
    if exits and exits[1] > 0:
        reach = max(exits[1], round_up(min(float(values.max()), LARGEST) / 1.5))
        return Scale(-reach, reach)
    seen = values[tried] if tried.any() else values
    seen = seen[seen > -np.inf] if seen.max() > -np.inf else np.zeros(1)  # An action that a state lacks has no colour.
    low, high = np.clip((seen.min(), seen.max()), -LARGEST, LARGEST).tolist()
    if world.state_names:  # Blue is a gain and orange a loss, however the values grow.
        reach = round_up(max(-low, high) or 1.0)
        return Scale(-reach, reach)
    if low == high:
        return _around(low)
    if exits:  # These are each cell's best values. Orange is left for the moves that are far worse.
        low -= high - low
    elif (spare := abs(high) / 10 - (high - low)) > 0:  # Near ties must look alike.
        low, high = low - spare / 2, high + spare / 2
    return _rounded(low, high, parts=12, slack=0)


def for_relief(world: World, heights: Sequence[Array]) -> Scale:
    """A scale with round ends that spans all these maps. A cost's runs backwards, so that orange still means worse."""
    low, high = min(float(each.min()) for each in heights), max(float(each.max()) for each in heights)
    low, high = max(low, -LARGEST), min(high, LARGEST)
    if (world.gains_only or world.shows_cost) and high > 0:
        low = 0.0
    scale = _around(low) if high - low <= abs(high) * 1e-9 else _rounded(low, high, parts=7, slack=0.3)
    return Scale(scale.high, scale.low) if world.shows_cost else scale


def _around(value: float) -> Scale:
    reach = max(1.0, abs(value) / 1000)  # Adding 1 to a huge number would leave it as it was.
    return Scale(value - reach, value + reach)


def _rounded(low: float, high: float, parts: int, slack: float) -> Scale:
    """Widens a range to multiples of a round step, of which it holds about `parts`.

    A value may pass an end by `slack` of a step.
    """
    step = round_up(max(high - low, abs(high) / 50, 0.1) / parts)
    low = math.floor(low / step + slack) * step
    return Scale(low, max(math.ceil(high / step - slack) * step, low + step))


def shared(own: Scale, others: Sequence[Scale]) -> Scale:
    """A scale that spans all the others, so that a colour means one value in every panel."""
    ends = [end for scale in (own, *others) for end in (scale.low, scale.high)]
    low, high, least = min(ends), max(ends), min(scale.marks[0] for scale in (own, *others))
    return Scale(high, low) if own.low > own.high else Scale(low, high, least if least < low else None)
