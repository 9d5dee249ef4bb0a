"""Value against state, for a world whose states lie in one row."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from agents.values.model import Array
from sim.analysis.fine_map import HUGE
from sim.plots.colours import BLUE, ORANGE
from sim.plots.finite_values import FiniteValues
from sim.worlds.maze.maze import Maze

MOST_MARKED = 30


def is_walk(shown: FiniteValues) -> bool:
    """A chain, or a short row in which a given policy is valued, as in the textbook's five-state walk."""
    world = shown.world
    return world.is_chain or (isinstance(world, Maze) and len(world.cells) == 1 and shown.predicts)


def draw_chain(ax: Axes, shown: FiniteValues, true_values: Array | None) -> None:
    """A walk's states are counted from 1, as the textbook counts them."""
    states = np.arange(len(shown.values)) if shown.table is None else np.flatnonzero(shown.table.live)
    places = np.arange(len(states)) + 1 if is_walk(shown) or shown.world.state_names else states
    few = len(states) <= MOST_MARKED
    if true_values is not None:
        ax.plot(places, true_values[states], "--", color=ORANGE, marker="s" if few else "", label="True value")
    line = "-" if is_walk(shown) else ""  # Elsewhere, states with neighbouring numbers need not be neighbours.
    marker = "o" if few else "" if line else "."
    values = shown.values[states].clip(-HUGE, HUGE)
    ax.plot(places, values, linestyle=line, color=BLUE, marker=marker, label="Learned value")
    if true_values is not None:
        ax.legend()
    if few and (names := shown.world.state_names):
        ax.set_xticks(places, [names[state] for state in states], parse_math=False, rotation=45, ha="right")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="State", ylabel="Value")
