"""What a panel's two charts show."""

from collections.abc import Sequence

import numpy as np
from pygame import FRect

from agents.catalog import AGENTS
from agents.model import Array
from sim.app.learner import Learner, variant
from sim.app.panel import Panel
from sim.learning.history import smoothed
from sim.ui import layout
from sim.ui.canvas import RIGHT, Canvas
from sim.ui.numerals import fixed, precise
from sim.ui.plot import Curve, Plot, extent
from sim.ui.theme import SMALL, TINY, Colour, Theme, mix
from sim.worlds.maze import Cell, Maze

COMPARED = 3  # Other agents' curves kept on the chart.
Label = tuple[str, Colour]


def agent_colour(theme: Theme, learner: Learner) -> Colour:
    names, agent = list(AGENTS), learner.run.settings.agent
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


def draw_progress(canvas: Canvas, area: FRect, panel: Panel) -> None:
    learner = panel.learner
    if "exact" in panel.shown and learner.audit:
        state: object = "distance", learner, learner.survey.passes
        canvas.region("progress", area, state, lambda: _draw_distance(canvas, area, panel), hover=False)
    else:
        greedy = learner.greedy_returns[-1] if learner.greedy_returns else None
        state = (
            learner,
            learner.run.episodes,
            learner.changes,
            greedy,
            id(panel.answers.band),
            "band" in panel.shown,
            len(panel.others),
        )
        canvas.region("progress", area, state, lambda: _draw_returns(canvas, area, panel), hover=False)


def _only_speed_tells(panel: Panel) -> bool:
    """Where every way out pays the same, return is flat however well the agent does."""
    maze = panel.world
    if not isinstance(maze, Maze) or panel.settings.living_reward or "band" in panel.shown:
        return False
    return len(np.unique(maze.rewards[maze.cells == Cell.EXIT])) == 1 and not (maze.cells == Cell.CLIFF).any()


def _episodes(learner: Learner, by_length: bool, colour: Colour, bold: bool) -> Curve:
    log = learner.run.log
    episodes, means = (log.lengths if by_length else log.returns).curve()
    return Curve(episodes, smoothed(means), colour, bold)


def _draw_returns(canvas: Canvas, area: FRect, panel: Panel) -> None:
    theme, learner, run = canvas.theme, panel.learner, panel.run
    by_length = _only_speed_tells(panel)
    measure = "steps" if by_length else "return"
    colour, recent = agent_colour(theme, learner), run.recent_episodes(100)[measure]
    others = [other for other in panel.others if other.run.episodes > 1][:COMPARED]
    shades = [colour]
    for other in others:  # Its agent's own colour, unless a curve has that already.
        shades.append(next(each for each in (agent_colour(theme, other), *theme.series[::-1]) if each not in shades))
    del shades[0]
    curves = [
        _episodes(other, by_length, mix(theme.panel, shade, 0.75), False)
        for other, shade in zip(others, shades, strict=True)
    ]
    curves.append(_episodes(learner, by_length, colour, True))
    labels = [(_name(other, learner), shade) for other, shade in zip(others, shades, strict=True)]

    greedy = [
        (point["episode"], point[measure]) for point in learner.greedy_returns if point["episode"] <= run.episodes
    ]
    figures = [(f"greedy {_mean(greedy[-1][1])}", theme.good)] if greedy else []
    if len(recent):
        figures.append((_mean(recent.mean()) if greedy else f"last {len(recent)}: {_mean(recent.mean())}", colour))
    title = f"Solved at episode {run.solved_at:,}" if run.solved_at else run.world.return_label
    title = "Steps per episode" if by_length else title
    solved, band = None if by_length else run.world.solved_return, panel.answers.band
    marks = [mean for _, mean in greedy] + ([] if solved is None else [solved])
    edges = (
        []
        if band is None
        else [Curve(band.episodes, y[band.episodes <= max(run.episodes, 10)], colour) for y in (band.low, band.high)]
    )
    low, high = extent([*curves, *(edge._replace(y=edge.y[np.isfinite(edge.y)]) for edge in edges)], *marks)
    lengths = [each.run.episodes for each in (*others, learner)]
    plot = Plot(canvas, _heading(canvas, area, title, figures), lengths, low, high, "episodes")

    if band is not None:
        plot.shade(band.episodes, band.low, band.high, mix(theme.panel, colour, 0.22))
    if "band" in panel.shown:
        labels.append(("running 30 seeds…" if band is None else "range of 30 seeds", mix(theme.soft, colour, 0.5)))
    if solved is not None:
        plot.dashes(solved, theme.faint)
    for curve in curves:
        plot.draw(curve)
    for episode, mean in greedy:
        canvas.dot(min(float(plot.x(episode)), area.right - 3), float(plot.y(mean)), 3, theme.good)
    _key(canvas, plot, labels)


def _name(other: Learner, shown: Learner) -> str:
    """What sets another agent apart from the one shown."""
    differences = [part for part in variant(other.run.settings) if part not in variant(shown.run.settings)]
    return differences[-1] if differences else other.run.settings.rule


def _mean(value: float) -> str:
    return fixed(value, 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0)


def _audited(learner: Learner, column: int, colour: Colour) -> Curve:
    points: Array = np.array(learner.audit.points if learner.audit else []).reshape(-1, 3)
    points = points[np.isfinite(points[:, column])]
    return Curve(points[:, 0], points[:, column], colour)


def _draw_distance(canvas: Canvas, area: FRect, panel: Panel) -> None:
    learner = panel.learner
    colour = agent_colour(canvas.theme, learner)
    curve = _audited(learner, 2, colour)
    known = learner.audit and learner.audit.distance is not None
    title = f"Distance from exact {'V' if panel.settings.predicts else 'Q'} (RMS)"
    rest = _heading(canvas, area, title, [(precise(curve.y[-1]), colour)] if known and len(curve.y) else [])
    Plot(canvas, rest, [learner.run.steps], *extent([curve], 0), "steps").draw(curve)


def draw_errors(canvas: Canvas, area: FRect, panel: Panel) -> None:
    learner = panel.learner
    state = learner, learner.run.steps, learner.changes, learner.survey.passes
    canvas.region("errors", area, state, lambda: _draw_errors(canvas, area, learner), hover=False)


def _draw_errors(canvas: Canvas, area: FRect, learner: Learner) -> None:
    theme, audit = canvas.theme, learner.audit
    steps, means = learner.run.log.errors.curve()
    curves = [Curve(steps, smoothed(means), theme.better)]
    figures = [(("sampled " if audit else "") + _error(curves[0].y[-1]), theme.better)] if len(steps) else []
    if audit and audit.mean_expected is not None:
        curves.append(_audited(learner, 1, theme.good))
        figures.append((f"expected {_error(audit.mean_expected)}", theme.good))
    title = "Mean |δ|" if area.w > 280 or not audit else "|δ|"
    plot = Plot(canvas, _heading(canvas, area, title, figures), [learner.run.steps], *extent(curves, 0), "steps")
    for curve in curves:
        plot.draw(curve)


def _error(size: float) -> str:
    return fixed(size, 3 if size < 1 else 2 if size < 10 else 0)
