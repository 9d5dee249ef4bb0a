"""What a panel's two charts show."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from pygame import FRect

from agents.catalog import AGENTS
from agents.memory.history import smoothed
from agents.values.model import Array
from sim.analysis.measures import only_speed_tells
from sim.app.app import App
from sim.app.live_run import LiveRun, variant
from sim.app.panel import Panel
from sim.numerals import fixed, precise
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.plot import Curve, Plot, extent
from sim.ui.drawing.theme import SMALL, TINY, Colour, Theme, mix
from sim.ui.drawing.zoom import zoomed
from sim.ui.panels.names import distinct_names

COMPARED = 3  # Other agents' curves kept on the chart.
Label = tuple[str, Colour]
Subject = TypeVar("Subject")
Chart = Callable[[Canvas, FRect, Subject], None]


def _enlarged_in_hall(draw: Chart[Subject]) -> Chart[Subject]:
    """There a chart's text and lines grow with the room that it is given."""

    @functools.wraps(draw)
    def enlarged(canvas: Canvas, area: FRect, subject: Subject) -> None:
        if not canvas.hall:
            return draw(canvas, area, subject)
        with zoomed(canvas, area, min(max(min(area.w / 260, area.h / 130), 1), 1.6)) as (large, room):
            return draw(large, room, subject)

    return enlarged


def agent_colour(theme: Theme, live_run: LiveRun) -> Colour:
    names, agent = list(AGENTS), live_run.run.settings.agent
    return theme.series[(names.index(agent) if agent in names else -1) % len(theme.series)]


def _heading(canvas: Canvas, area: FRect, title: str, figures: Sequence[Label]) -> FRect:
    top, rest = layout.take_top(area, 18)
    x = top.right
    for text, colour in reversed(figures):
        x = canvas.text(text, x, top.centery, SMALL, colour, RIGHT).x - 10
    canvas.text(title, top.x, top.centery, SMALL, canvas.theme.soft, room=x - top.x)
    return rest


def _key(canvas: Canvas, plot: Plot, labels: Sequence[Label]) -> None:
    x, y = plot.frame.right - 2, plot.frame.bottom - 8
    for text, colour in reversed(labels):
        width = canvas.measure(text, TINY)
        if x - width > plot.frame.x:
            canvas.box(FRect(x - width - 3, y - 6.5, width + 6, 13), canvas.theme.panel, 3)
            x = canvas.text(text, x, y, TINY, colour, RIGHT).x - 9


@_enlarged_in_hall
def draw_progress(canvas: Canvas, area: FRect, panel: Panel) -> None:
    compares = "exact" in panel.shown and panel.live_run.bellman
    (_draw_distance if compares else _draw_returns)(canvas, area, panel)


def _episodes(live_run: LiveRun, by_length: bool, colour: Colour, bold: bool) -> Curve:
    curves = live_run.run.curves
    episodes, means = (curves.lengths if by_length else curves.returns).curve()
    return Curve(episodes, smoothed(means), colour, bold, "steps" if by_length else "return")


def _by_length(canvas: Canvas, panels: Sequence[Panel]) -> bool:
    """Whether to chart the steps of each episode in place of its return."""
    state = [(panel.world, panel.run.choices, "band" in panel.shown) for panel in panels]
    return canvas.keep(
        "by length",
        state,
        lambda: all("band" not in each.shown and only_speed_tells(each.world, each.settings) for each in panels),
    )


def _versions(panels: Sequence[Panel]) -> list[object]:
    return [(each.live_run, each.live_run.changes, each.run.curves.returns.version) for each in panels]


@_enlarged_in_hall
def draw_together(canvas: Canvas, area: FRect, app: App) -> None:
    """Several panels' curves in one chart: their distance from the exact values if all show that, or their returns."""
    panels, numbers = app.visible, map(app.panels.index, app.visible)
    colours, names = canvas.theme.compared, distinct_names(panels)
    compares = all("exact" in panel.shown and panel.live_run.bellman for panel in panels)
    by_length = _by_length(canvas, panels)
    title = "Steps per episode" if by_length else panels[0].world.return_label
    rest = _heading(canvas, area, "Distance from exact values (RMS)" if compares else title, [])
    key, rest = layout.take_top(rest, 18)
    for name, colour, place in zip(names, colours, layout.columns(key, len(names), 6), strict=False):
        canvas.box(FRect(place.x, place.centery - 1.5, 12, 3), colour, 1)
        canvas.text(name, place.x + 16, place.centery, SMALL, colour, face="bold", room=place.w - 16)

    def draw() -> None:
        curves = [
            _distances(panel.live_run, colour) if compares else _episodes(panel.live_run, by_length, colour, True)
            for panel, colour in zip(panels, colours, strict=False)
        ]
        plot = Plot(canvas, rest, curves, *extent(curves, *[0] * compares), "steps" if compares else "episodes")
        for number, curve in zip(numbers, curves, strict=False):
            canvas.panel = number
            plot.draw(curve)
        canvas.panel = None

    distances = compares and [_distances_version(each.live_run) for each in panels]
    canvas.region("together", rest, (_versions(panels), by_length, distances), draw, hover=False)


def _draw_returns(canvas: Canvas, area: FRect, panel: Panel) -> None:
    theme, live_run, run = canvas.theme, panel.live_run, panel.run
    by_length = _by_length(canvas, [panel, *panel.compared])
    measure = "steps" if by_length else "return"
    colour, recent = agent_colour(theme, live_run), run.recent_episodes(100)[measure]
    greedy = [(each["episode"], each[measure]) for each in live_run.greedy_returns if each["episode"] <= run.episodes]
    figures = [(f"greedy {_mean(greedy[-1][1])}", theme.good)] if greedy else []
    if len(recent):
        figures.append(
            (_mean(recent.mean()) if greedy else f"mean of last {len(recent)}: {_mean(recent.mean())}", colour)
        )
    solved = "Solved at episode" if area.w > 280 else "Solved at"
    title = f"{solved} {run.solved_at:,}" if run.solved_at else run.world.return_label
    rest = _heading(canvas, area, "Steps per episode" if by_length else title, figures)

    band = "band" in panel.shown, id(panel.answers.seed_range)
    state = _versions([panel, *panel.compared]), by_length, greedy, band, list(panel.others)
    canvas.region("progress", rest, state, lambda: _plot_returns(canvas, rest, panel, by_length, greedy), hover=False)


def _plot_returns(
    canvas: Canvas, area: FRect, panel: Panel, by_length: bool, greedy: list[tuple[float, float]]
) -> None:
    theme, live_run, band = canvas.theme, panel.live_run, panel.answers.seed_range
    own = _episodes(live_run, by_length, agent_colour(theme, live_run), bold=True)
    curves: list[Curve] = []
    labels: list[Label] = []
    for other in [other for other in panel.others if other.run.episodes > 1][:COMPARED]:
        taken = [own.colour, *(colour for _, colour in labels)]
        colour = next(each for each in (agent_colour(theme, other), *theme.series[::-1]) if each not in taken)
        curve = _episodes(other, by_length, mix(theme.panel, colour, 0.75), bold=False)
        labels.append((_name(other, live_run), colour))
        curves.append(curve._replace(name=f"{curve.name}, {labels[-1][0]}"))
    curves.append(own)

    solved = None if by_length else panel.world.solved_return
    marks = [mean for _, mean in greedy] + ([] if solved is None else [solved])
    edges = [] if band is None else [Curve(band.episodes, edge, own.colour) for edge in (band.low, band.high)]
    framed = curves + [_episodes(other.live_run, by_length, own.colour, True) for other in panel.compared]
    plot = Plot(canvas, area, framed, *extent([*framed, *edges], *marks), "episodes")
    if band is not None:
        plot.shade(band.episodes, band.low, band.high, mix(theme.panel, own.colour, 0.22))
    if "band" in panel.shown:
        labels.append(("running 30 seeds…" if band is None else "range of 30 seeds", mix(theme.soft, own.colour, 0.5)))
    if solved is not None:
        plot.dashes(solved, theme.soft if canvas.hall else theme.faint)
    for curve in curves:
        plot.draw(curve)
    for episode, mean in greedy:
        canvas.dot(min(float(plot.x(episode)), area.right - 3), float(plot.y(mean)), 3, theme.good)
    _key(canvas, plot, labels)


def _name(other: LiveRun, shown: LiveRun) -> str:
    """What sets another agent apart from the one shown."""
    differences = [part for part in variant(other.run.settings) if part not in variant(shown.run.settings)]
    return differences[-1] if differences else other.run.algorithm.title


def _mean(value: float) -> str:
    return fixed(value, 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0)


def _measured(live_run: LiveRun) -> tuple[object, ...]:
    """Changes whenever the run's curves against steps do. Their points are measured from first to last."""
    latest = next((each for each in reversed(live_run.run.step_curves.points) if each.expected_error is not None), None)
    return latest, latest and latest.reading is None


def _known(steps: Array, values: Array, colour: Colour, name: str) -> Curve:
    return Curve(steps[np.isfinite(values)], values[np.isfinite(values)], colour, name=name)


def _present_distance(live_run: LiveRun) -> float | None:
    return live_run.bellman.distance if live_run.bellman else None


def _distances_version(live_run: LiveRun) -> tuple[object, ...]:
    return _measured(live_run), live_run.run.steps, _present_distance(live_run), live_run.value_map.current


def _distances(live_run: LiveRun, colour: Colour) -> Curve:
    """It ends at the present distance, which headings and captions quote."""
    run, present = live_run.run, _present_distance(live_run)
    steps, _, distances = run.step_curves.numbers().T
    if present is not None and live_run.value_map.current and len(steps) and run.steps > steps[-1]:
        steps, distances = np.append(steps, run.steps), np.append(distances, present)
    return _known(steps, distances, colour, "distance")


def _plot_by_step(canvas: Canvas, area: FRect, panel: Panel, read: Callable[[LiveRun], list[Curve]]) -> None:
    curves = read(panel.live_run)
    framed = curves + [curve for other in panel.compared for curve in read(other.live_run)]
    plot = Plot(canvas, area, framed, *extent(framed, 0), "steps", compared=False)
    for curve in curves:
        plot.draw(curve)


def _draw_distance(canvas: Canvas, area: FRect, panel: Panel) -> None:
    live_run = panel.live_run
    colour, distance = agent_colour(canvas.theme, live_run), _present_distance(live_run)
    title = f"Distance from exact {panel.run.algorithm.learns} (RMS)"
    rest = _heading(canvas, area, title, [] if distance is None else [(precise(distance), colour)])
    state = [_distances_version(each.live_run) for each in (panel, *panel.compared)]

    def draw() -> None:
        _plot_by_step(canvas, rest, panel, lambda each: [_distances(each, colour)])

    canvas.region("progress", rest, ("distance", state), draw, hover=False)


@_enlarged_in_hall
def draw_errors(canvas: Canvas, area: FRect, panel: Panel) -> None:
    theme, bellman = canvas.theme, panel.live_run.bellman
    live_runs = [each.live_run for each in (panel, *panel.compared)]
    hidden = [each.live_run for each in (panel, *panel.compared) if each.motion.hidden]
    state = [(each, each.changes, each.run.curves.errors.version, each in hidden) for each in live_runs]

    def read(live_run: LiveRun) -> Curve:
        steps, means = live_run.run.curves.errors.curve()
        if live_run in hidden:  # Its last point holds the answer.
            steps, means = steps[:-1], means[:-1]
        return Curve(steps, smoothed(means), theme.better, name="sampled error")

    sampled = canvas.keep("sampled", state, lambda: {each: read(each) for each in live_runs})
    figures = [("sampled " * bool(bellman) + _error(mean), theme.better) for mean in sampled[panel.live_run].y[-1:]]
    if bellman and bellman.mean_expected is not None:
        figures.append((f"expected {_error(bellman.mean_expected)}", theme.good))
    rest = _heading(canvas, area, "Mean |δ|" if area.w > 280 or not bellman else "|δ|", figures)

    def both(live_run: LiveRun) -> list[Curve]:
        steps, expected, _ = live_run.run.step_curves.numbers().T
        return [sampled[live_run], _known(steps, expected, theme.good, "expected error")]

    def draw() -> None:
        _plot_by_step(canvas, rest, panel, both)

    canvas.region("errors", rest, (state, [_measured(each) for each in live_runs]), draw, hover=False)


def _error(size: float) -> str:
    return fixed(size, 3 if size < 1 else 2 if size < 10 else 0)
