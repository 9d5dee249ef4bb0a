"""A panel's two charts: its progress, and its TD errors."""

from collections.abc import Mapping, Sequence

import numpy as np

from agents.catalog import AGENTS
from agents.memory.history import History, smoothed
from agents.values.model import Array
from sim.analysis.measures import only_speed_tells
from sim.app.live_run import LiveRun, variant
from sim.app.panel import Panel
from sim.app.viewing import sweep_charts
from sim.app.viewing.names import distinct_names
from sim.numerals import few_digits, precise
from sim.run.step_curves import StepCurves
from sim.views.charts import Band, Chart, Curve, Lines, axes_for
from sim.views.ink import COMPARED, SERIES, Blend, Ink, Label

MOST_OTHERS = 3  # Other agents' curves kept on the chart.


def panel_ink(panel: Panel) -> Ink:
    """The colour of a panel's own curve in every chart, whichever other panels are shown."""
    return _agent_ink(panel.live_run) if panel.place is None else COMPARED[panel.place]


def progress_chart(panel: Panel) -> Chart:
    if panel.iteration:
        return sweep_charts.start_value_chart(panel.iteration, panel_ink(panel))
    if panel.mean_curves:
        return _mean_chart([panel, *panel.compared], {None: panel_ink(panel)})
    return _distance_chart(panel) if _compares(panel) else _returns_chart(panel)


def shared_chart(panels: Mapping[int, Panel]) -> Chart:
    """Several panels' curves in one chart: their distance from the exact values if all show that, or their returns."""
    # Sweeps take no steps, so they cannot share an axis with a learner.
    panels = {number: panel for number, panel in panels.items() if not panel.iteration} or panels
    shown, inks = list(panels.values()), [panel_ink(panel) for panel in panels.values()]
    legend = tuple(map(Label, distinct_names(shown), inks))
    iterations = {number: panel.iteration for number, panel in panels.items() if panel.iteration}
    if iterations:
        return sweep_charts.shared_chart(iterations, legend)
    if all(panel.mean_curves for panel in shown):
        return _mean_chart(shown, dict(zip(panels, inks, strict=True)))._replace(legend=legend)
    compares, by_length = all(map(_compares, shown)), _by_length(shown)
    curves = tuple(
        (_distances(panel.live_run, ink) if compares else _episodes(panel.live_run, by_length, ink))._replace(
            panel=number
        )
        for (number, panel), ink in zip(panels.items(), inks, strict=True)
    )
    title = _shared_title(shown[0], compares, by_length)
    axes = axes_for("steps" if compares else "episodes", curves, *[0] * compares, compared=True)
    return Chart(title, title, (), Lines(axes, curves), legend)


def _shared_title(panel: Panel, compares: bool, by_length: bool) -> str:
    if compares:
        return "Distance from exact values (RMS)"
    return "Steps per episode" if by_length else panel.world.return_label


def _mean_chart(panels: Sequence[Panel], inks: Mapping[int | None, Ink]) -> Chart:
    """A chart of means over seeds. The first panels are drawn, one for each ink, and the axes have room for all."""
    compares, by_length = all(map(_compares, panels)), _by_length(panels)
    means = [panel.mean_curves for panel in panels if panel.mean_curves]
    in_episodes = not compares or all(each.distances.episodes is not None for each in means)
    name = f"{'distance' if compares else 'steps' if by_length else 'return'}, mean of {means[0].seeds} seeds"
    curves = []
    for mean in means:
        steps, episodes, distances = mean.distances
        distance = (episodes if in_episodes and episodes is not None else steps), distances
        curves.append(Curve(name, *(distance if compares else mean.lengths if by_length else mean.returns), "text"))
    axes = axes_for("episodes" if in_episodes else "steps", curves, *[0] * compares, compared=True)
    drawn = (curve._replace(ink=ink, panel=number) for curve, (number, ink) in zip(curves, inks.items(), strict=False))
    title = _shared_title(panels[0], compares, by_length)
    return Chart(title, title, (Label(f"mean of {means[0].seeds} seeds"),), Lines(axes, (*drawn,)))


def _compares(panel: Panel) -> bool:
    return "exact" in panel.shown and panel.live_run.bellman is not None


def _by_length(panels: Sequence[Panel]) -> bool:
    """Whether to chart the steps of each episode in place of its return."""
    return all("band" not in each.shown and each.memo(only_speed_tells, each.world, each.settings) for each in panels)


def _agent_ink(live_run: LiveRun) -> Ink:
    names, agent = list(AGENTS), live_run.run.settings.agent
    return SERIES[names.index(agent) if agent in names else -1]


def _smoothed_curve(history: History, without_last: bool = False) -> tuple[Array, Array]:
    places, means = (each[:-1] if without_last else each for each in history.curve())
    return places, smoothed(means)


def _episodes(live_run: LiveRun, by_length: bool, ink: Ink) -> Curve:
    history = live_run.run.curves.lengths if by_length else live_run.run.curves.returns
    points = live_run.memo.once_for((by_length, live_run.changes, history.version), _smoothed_curve, history)
    return Curve("steps" if by_length else "return", *points, ink)


def _returns_chart(panel: Panel) -> Chart:
    live_run, run, by_length = panel.live_run, panel.run, _by_length([panel, *panel.compared])
    measure, ink = "steps" if by_length else "return", panel_ink(panel)
    greedy = tuple(
        (each["episode"], each[measure]) for each in live_run.greedy_returns if each["episode"] <= run.episodes
    )
    figures = [Label(f"greedy {few_digits(greedy[-1][1])}", "good")] if greedy else []
    if len(recent := run.recent_episodes(100)[measure]):
        figures.append(Label(f"mean of last {len(recent)}: " * (not greedy) + few_digits(recent.mean()), ink))
    titles = ["Steps per episode" if by_length else run.world.return_label] * 2
    if run.solved_at and not by_length:
        titles = [f"Solved at episode {run.solved_at:,}", f"Solved at {run.solved_at:,}"]
    return Chart(titles[0], titles[1], (*figures,), _return_lines(panel, by_length, greedy))


def _return_lines(panel: Panel, by_length: bool, greedy: tuple[tuple[float, float], ...]) -> Lines:
    own, seeds = _episodes(panel.live_run, by_length, panel_ink(panel)), panel.results.seed_range
    curves: list[Curve] = []
    key: list[Label] = []
    for other in [other for other in panel.others if other.run.episodes > 1][:MOST_OTHERS]:
        taken = [own.ink, *(label.ink for label in key)]
        ink = next(each for each in (_agent_ink(other), *SERIES[::-1]) if each not in taken)
        key.append(Label(_name(other, panel.live_run), ink))
        curve = _episodes(other, by_length, Blend("panel", ink, 0.75))
        curves.append(curve._replace(name=f"{curve.name}, {key[-1].text}", bold=False))
    curves.append(own)
    if "band" in panel.shown:
        key.append(Label("running 30 seeds…" if seeds is None else "range of 30 seeds", Blend("soft", own.ink, 0.5)))

    solved = None if by_length else panel.world.solved_return
    framed = curves + [_episodes(other.live_run, by_length, own.ink) for other in panel.compared]
    marks = [score for _, score in greedy] + ([] if solved is None else [solved])
    axes, band = axes_for("episodes", framed, *marks, compared=True), None
    if seeds is not None:  # The seeds run ahead of the live curve, and set only the chart's height.
        band = Band(seeds.episodes, seeds.low, seeds.high, Blend("panel", own.ink, 0.22))
        edges = [own._replace(x=band.x, y=edge) for edge in (band.low, band.high)]
        taller = axes_for("episodes", framed + edges, *marks)
        axes = axes._replace(low=taller.low, high=taller.high)
    return Lines(axes, (*curves,), band, solved, greedy, (*key,))


def _name(other: LiveRun, shown: LiveRun) -> str:
    """What sets another agent apart from the one shown."""
    differences = [part for part in variant(other.run.settings) if part not in variant(shown.run.settings)]
    return differences[-1] if differences else other.run.algorithm.title


def _by_step(live_run: LiveRun) -> Array:
    """The steps, expected errors and distances of the run's points.

    Points are measured from first to last, so the arrays stand until the latest measured point changes.
    """
    curves = live_run.run.step_curves
    latest = next((each for each in reversed(curves.points) if each.expected_error is not None), None)
    return live_run.memo.once_for((curves, latest, latest and latest.reading is None), StepCurves.numbers, curves).T


def _known(name: str, steps: Array, values: Array, ink: Ink) -> Curve:
    return Curve(name, steps[np.isfinite(values)], values[np.isfinite(values)], ink)


def _distance(live_run: LiveRun) -> float | None:
    return live_run.bellman.distance if live_run.bellman else None


def _distances(live_run: LiveRun, ink: Ink) -> Curve:
    """The curve of distance from the exact values.

    It ends at the present distance, which headings and captions quote.
    """
    run, present = live_run.run, _distance(live_run)
    steps, _, distances = _by_step(live_run)
    if present is not None and live_run.value_map.current and len(steps) and run.steps > steps[-1]:
        steps, distances = np.append(steps, run.steps), np.append(distances, present)
    return _known("distance", steps, distances, ink)


def _distance_chart(panel: Panel) -> Chart:
    ink, present = panel_ink(panel), _distance(panel.live_run)
    curves = [_distances(each.live_run, ink) for each in (panel, *panel.compared)]
    title, figures = f"Distance from exact {panel.run.algorithm.learns} (RMS)", []
    if present is not None:
        figures.append(Label(precise(present), ink))
    return Chart(title, title, (*figures,), Lines(axes_for("steps", curves, 0), (curves[0],)))


def _sampled_errors(panel: Panel) -> Curve:
    """The curve of sampled δ. Under a question it leaves out its last point, which would hold the answer."""
    return Curve("sampled error", *_smoothed_curve(panel.run.curves.errors, panel.motion.hidden), "better")


def _error_curves(panel: Panel) -> tuple[Curve, Curve]:
    live_run, (steps, expected, _) = panel.live_run, _by_step(panel.live_run)
    occasion = live_run.changes, panel.run.curves.errors.version, panel.motion.hidden
    return live_run.memo.once_for(occasion, _sampled_errors, panel), _known("expected error", steps, expected, "good")


def errors_chart(panel: Panel) -> Chart:
    if panel.iteration:
        return sweep_charts.change_chart(panel.iteration)
    curves, bellman = _error_curves(panel), panel.live_run.bellman
    figures = [Label("sampled " * bool(bellman) + precise(mean), "better") for mean in curves[0].y[-1:]]
    if bellman and bellman.mean_expected is not None:
        figures.append(Label(f"expected {precise(bellman.mean_expected)}", "good"))
    framed = [*curves, *(curve for other in panel.compared for curve in _error_curves(other))]
    return Chart("Mean |δ|", "|δ|" if bellman else "Mean |δ|", (*figures,), Lines(axes_for("steps", framed, 0), curves))
