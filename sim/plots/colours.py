"""The colours of a world's picture. They are made for white paper, so they are not those of the window's themes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from agents.values.model import Array
from sim.analysis.fine_map import HUGE
from sim.plots.style import COLOURS

INK, SOFT, FAINT, WALL = "#1c2430", "#5d6775", "#c5cbd3", "#4a5361"
BLUE, ORANGE = COLOURS[:2]
LOW, ZERO, HIGH = "#ee9140", "#f9f8f5", "#58a6dc"  # Light enough to carry dark text.


def shades(values: Array, costs: bool = False) -> ScalarMappable:
    """Blue for gains and orange for losses. Values of one sign use the whole of their colour."""
    finite = values[np.isfinite(values)].clip(-HUGE, HUGE)
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    loss, gain = (HIGH, LOW) if costs else (LOW, HIGH)
    if low < 0 < high or low == high:
        most = max(-low, abs(high)) or 1.0
        low, high = (-most, most) if low == high else (low, high)
        both = LinearSegmentedColormap.from_list("both", [loss, ZERO, gain])
        colours: Any = both(0.5 + np.linspace(low / most, high / most, 256) / 2)
    else:
        colours = [ZERO, gain] if high > 0 else [loss, ZERO]
    return ScalarMappable(Normalize(low, high), LinearSegmentedColormap.from_list("values", colours))


def add_colour_bar(ax: Axes, scale: ScalarMappable, label: str) -> None:
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, 0, 0.035, 1)), label=label)
    bar.ax.spines[:].set_visible(False)
