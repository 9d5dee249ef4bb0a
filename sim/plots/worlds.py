"""Chooses the picture that suits a world: a grid, a graph, a chain or a map of values."""

from contextlib import suppress

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from agents.values.model import Array
from sim.analysis.prediction_error import exact_values
from sim.errors import InputError
from sim.plots.chain import draw_chain, is_walk
from sim.plots.finite_values import FiniteValues, Show, learned_values
from sim.plots.fonts import fit_fonts
from sim.plots.graph import draw_graph, graph_size, laid_out_graph
from sim.plots.grid import draw_grid, grid_size
from sim.plots.style import axes_for, styled
from sim.plots.value_map import draw_continuous, draw_slice
from sim.run.run import Run
from sim.solver.solver import solve
from sim.worlds.maze.maze import Maze

# Lengths are in inches.
MAP_SIZE = 6.4, 4.6
MARGIN = 0.12
LETTERS_AN_INCH = 14


def plot_finite(shown: FiniteValues, title: str, ax: Axes | None, show: str, true: Array | None = None) -> Figure:
    """A chain also shows the `true` values."""
    world, parts = shown.world, _parts(show)
    with styled():
        if isinstance(world, Maze) and not is_walk(shown):
            figure, ax = _with_margin(ax, grid_size(world))
            draw_grid(ax, world, shown, parts)
        elif not is_walk(shown) and (graph := laid_out_graph(shown, parts)):
            figure, ax = _with_margin(ax, graph_size(graph))
            draw_graph(ax, graph, shown, parts)
        elif len(shown.axes) > 1 and not is_walk(shown):
            figure, ax = axes_for(ax, MAP_SIZE)
            draw_slice(ax, shown, parts)
        else:
            figure, ax = axes_for(ax)
            draw_chain(ax, shown, true)
        _set_title(ax, title)
        fit_fonts(figure)
    return figure


def plot_run(run: Run, ax: Axes | None, show: str) -> Figure:
    count, unit = (run.episodes, "episode") if run.episodes else (run.steps, "step")
    method = run.custom.__name__ if run.custom else run.algorithm.title
    title = f"{run.world.title}: {method}{', diverged' * run.diverged} after {count:,} {unit}{'s' * (count != 1)}"
    if run.world.shape is not None:
        shown = learned_values(run)
        return plot_finite(shown, title, ax, show, _true_values(run) if is_walk(shown) else None)
    parts = _parts(show)
    with styled():
        figure, ax = axes_for(ax, MAP_SIZE)
        draw_continuous(ax, run, parts)
        _set_title(ax, title)
    return figure


def _with_margin(given: Axes | None, size: tuple[float, float]) -> tuple[Figure, Axes]:
    """Around axes that keep their shape, the usual layout lets a title or a colour bar touch the edge."""
    figure, ax = axes_for(given, size)
    if given is None:
        figure.set_layout_engine("compressed", w_pad=MARGIN, h_pad=MARGIN)
    return figure, ax


def _true_values(run: Run) -> Array | None:
    with suppress(InputError):  # There may be no finite answer.
        if run.table is not None:
            return solve(run.table, run.settings.gamma).values if run.algorithm.by_action else exact_values(run)
    return None


def _parts(show: str) -> Show:
    words = set(str(show).replace(",", " ").split())
    if not words or not words <= set(Show._fields):
        raise InputError(f"show must be 'values', 'arrows' or 'values arrows', not {show!r}")
    return Show("values" in words, "arrows" in words)


def _set_title(ax: Axes, title: str) -> None:
    """A title that would be much wider than its panel is broken into two lines."""
    inches = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
    if len(title) > LETTERS_AN_INCH * inches:
        title = "\n".join(title.rsplit(": ", 1))
    ax.set_title(title, fontsize=11)
