"""A sweep's picture: its learning curves, or its scores against one setting."""

import itertools
import math
import textwrap
import warnings
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from agents.values.model import Array
from sim.analysis.measures import RETURN, RMS_ERROR, STEPS, TOTAL_RETURN, cost_sign
from sim.experiments.ranking import Standing
from sim.experiments.sweep import Sweep, as_text
from sim.plots.line_styles import SYMBOLS, Key, LineStyles, is_number, label, value_label
from sim.plots.style import axes_for, styled
from sim.text import printable

MAX_LINES, MAX_COLOURS = 120, 18  # Beyond either, only the best are drawn. An ordered ramp may have more colours.
FEW_LINES = 8  # Up to so many, each has a confidence band and its own entry in the legend.
EARLY = 0.1  # The share of a curve that may run off the plot.
FAR = 1000  # A line that is so many times as large as the others may lie off it altogether.


class Line(NamedTuple):
    key: Key
    standings: list[Standing]
    y: Array
    margin: Array


def draw_sweep(sweep: Sweep, standings: list[Standing], x: str | None, measure: str, ax: Axes | None) -> Figure:
    """`standings` are in the order in which they were typed. Warns if any line is left out."""
    values = _values_along(sweep, x) if x else []
    every = _score_lines(standings, x, values, measure) if x else [_curve(sweep, each, measure) for each in standings]
    lines = _legible(every, measure)
    notes = [_summary(sweep, lines, x)]
    if len(lines) < len(every):
        notes.append(f"Only {len(lines)} of {len(every)} lines are drawn: the best of each algorithm.")
        warnings.warn(f"{notes[-1]} Vary fewer settings, or put one on the x axis.", stacklevel=3)
    with styled():
        figure, axes = axes_for(ax, (8, 4.6))
        places = _setting_axis(axes, x, values) if x else _time_axis(axes, sweep)
        _draw_lines(axes, places, lines, dotted=bool(x) or len(places) == 1)
        notes += _failures(lines, x) + _fit_height(axes, lines, measure, curves=not x)
        axes.set_ylabel(_measure_label(sweep, measure))
        caption = textwrap.wrap(" ".join(notes), 84)
        above: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        axes.annotate("\n".join(caption), (0, 1), (0, 6), fontsize=8.5, color="#555555", **above)
        title = textwrap.shorten(printable(sweep.world.title), 55)
        axes.set_title(title, loc="left", fontweight="bold", pad=12 + 11 * len(caption))
    return figure


def _curve(sweep: Sweep, standing: Standing, measure: str) -> Line:
    summary, combination = standing.summaries[measure], standing.combination
    key = tuple(combination.varied.items()) or (("rule", sweep.world.resolve(combination.choices).rule),)
    return Line(key, [standing], summary.curve, summary.curve_margin)


def _values_along(sweep: Sweep, x: str) -> list[Any]:
    return sorted(sweep.varied[x]) if all(map(is_number, sweep.varied[x])) else sweep.varied[x]


def _score_lines(standings: list[Standing], x: str, values: list[Any], measure: str) -> list[Line]:
    """A point where any run diverged is a gap: the mean of the others would flatter it."""
    lines: dict[Key, Line] = {}
    for standing in standings:
        varied, summary = standing.combination.varied, standing.summaries[measure]
        key = tuple(pair for pair in varied.items() if pair[0] != x)
        line = lines.setdefault(key, Line(key, [], *np.full((2, len(values)), np.nan)))
        line.standings.append(standing)
        if not standing.diverged:
            place = values.index(varied[x])
            line.y[place], line.margin[place] = summary.mean, summary.mean_margin
    return list(lines.values())


def _legible(lines: list[Line], measure: str) -> list[Line]:
    """All the lines, if they can be told apart. Otherwise the algorithms take turns to give their best line."""
    styles = LineStyles([line.key for line in lines])
    if len(lines) <= MAX_LINES and (styles.ramp or len(styles.colours) <= MAX_COLOURS):
        return lines

    def cost(line: Line) -> float:
        means = [cost_sign(measure) * each.summaries[measure].mean for each in line.standings if not each.diverged]
        return min((mean for mean in means if not math.isnan(mean)), default=math.inf)

    algorithms: dict[Key, list[Key]] = {}
    for line in sorted(lines, key=cost):
        algorithm = tuple(pair for pair in line.key if pair[0] in ("rule", "agent"))
        algorithms.setdefault(algorithm, []).append(line.key)
    in_turn = filter(None, itertools.chain(*itertools.zip_longest(*algorithms.values())))
    kept = set(itertools.islice(in_turn, max(MAX_COLOURS * 2 // 3, len(algorithms))))
    return [line for line in lines if line.key in kept]


def _time_axis(axes: Axes, sweep: Sweep) -> Array:
    axes.set_xlim(0, sweep.length.total)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=(1, 2, 2.5, 5, 10)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xlabel(sweep.length.unit.capitalize())
    return sweep.length.edges()


def _setting_axis(axes: Axes, x: str, values: list[Any]) -> Array:
    """The axis is logarithmic if that spaces the values more evenly, as for 1, 2, 4, 8."""
    axes.set_xlabel(SYMBOLS.get(x, x.replace("_", " ").capitalize()))
    if not all(map(is_number, values)):
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(values) > 5 else {}
        axes.set_xticks(range(len(values)), list(map(value_label, values)), **slant)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return np.arange(len(values))
    places = np.array(values, float)
    if places[0] > 0 and places[-1] >= 8 * places[0] and _widest_gap(np.log(places)) < _widest_gap(places):
        axes.set_xscale("log")
        ticks = values[:: math.ceil(len(values) / 10)]
        axes.set_xticks(ticks, [f"{tick:.4g}" if tick < 1000 else as_text(tick) for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    elif all(isinstance(value, int) for value in values):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.update_datalim([(places[0], 0), (places[-1], 0)], updatey=False)  # A gap at either end must show.
    return places


def _widest_gap(places: Array) -> float:
    return float(np.diff(places).max() / np.ptp(places))


def _draw_lines(axes: Axes, places: Array, lines: list[Line], dotted: bool) -> None:
    styles, few, entries = LineStyles([line.key for line in lines]), len(lines) <= FEW_LINES, []
    look: dict[str, Any] = {"linewidth": 1.6 if few else 1.3, "markersize": 3.5, "marker": "o" if dotted else ""}
    for line in lines:
        style = styles.of(line.key)
        if few:
            low, high = line.y - line.margin, line.y + line.margin
            axes.fill_between(places, low, high, color=style["color"], alpha=0.16, linewidth=0)
        every = 1 if dotted else max(len(places) // 10, 1)
        axes.plot(places, line.y, markevery=every, label=label(line.key), **look | style)
        lost = [f"({count:,} of {_runs(line):,} {what})" for what, count in _lost(line).items() if count]
        entries.append(("\n".join([label(line.key), *lost]).strip(), style))
    if entries := [entry for entry in (entries if few else styles.legend()) if entry[0]]:
        handles = [Line2D([], [], **look | style) for _, style in entries]
        texts, size = [text for text, _ in entries], 9 if len(entries) <= 14 else 7.5
        where: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "ncols": math.ceil(len(texts) / 24)}
        axes.legend(handles, texts, fontsize=size, handlelength=2.8, **where)


def _runs(line: Line) -> int:
    return sum(each.runs for each in line.standings)


def _lost(line: Line) -> dict[str, int]:
    return {
        "diverged": sum(each.diverged for each in line.standings),
        "finished no episode": sum(each.unfinished for each in line.standings),
    }


def _summary(sweep: Sweep, lines: list[Line], x: str | None) -> str:
    drawn = [each for line in lines for each in line.standings if not (x and each.diverged)]
    counts = [count for each in drawn if (count := each.runs - each.diverged - each.unfinished)]
    if not counts:
        return "No run has a score."
    least, most = min(counts), max(counts)
    seeds = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    summary = f"Mean of {seeds} seeds" if most > 1 else "One seed"
    summary += f" over the first {sweep.length.total:,} {sweep.length.unit}" if x else ""
    return summary + (", with 95% confidence bands." if most > 1 and len(lines) <= FEW_LINES else ".")


def _failures(lines: list[Line], x: str | None) -> list[str]:
    lost = {what: sum(_lost(line)[what] for line in lines) for what in ("diverged", "finished no episode")}
    notes = ["A line breaks where a run diverged."] if x and lost.pop("diverged") else []
    if len(lines) > FEW_LINES:  # Otherwise the legend counts them.
        notes += [
            f"Left out: {count:,} of {sum(map(_runs, lines)):,} runs {what}." for what, count in lost.items() if count
        ]
        if empty := sum(bool(np.isnan(line.y).all()) for line in lines):
            notes.append(f"{empty} of {len(lines)} lines have nothing to draw.")
    return notes


def _fit_height(axes: Axes, lines: list[Line], measure: str, curves: bool) -> list[str]:
    """Cuts the bad end of the axis if outliers there would flatten the rest, and says so."""
    sign, drawn = cost_sign(measure), [line for line in lines if np.isfinite(line.y).any()]
    if not drawn:
        return []
    costs = [sign * line.y[np.isfinite(line.y)] for line in drawn]  # Lower is better.
    best, worst = min(map(np.min, costs)), max(map(np.max, costs))
    # What must stay in view: a curve after its start, or the better half of a line of scores.
    needs = np.array(
        [each[int(EARLY * len(each)) :].max() if curves else np.sort(each)[(len(each) - 1) // 2] for each in costs]
    )
    far = (needs > FAR * max(abs(needs.min()), 1)) & (len(needs) > 1)
    need = needs[~far].max()
    span = max(need - best, abs(need) / 2)
    if not span or worst - best <= 3 * span:
        if sign > 0 and curves:
            axes.set_ylim(bottom=0)
        return []
    limit = best + 1.5 * span
    near = 0 if sign > 0 and curves else best - 0.1 * span
    axes.set_ylim(*sorted((sign * near, sign * limit)))
    hidden = [label(line.key) for line, each in zip(drawn, costs, strict=True) if each.min() > limit]
    names = "; ".join(hidden) if len(hidden) <= 3 else f"{len(hidden)} lines"
    reach = f"{sign * worst:,.0f}" if 1000 <= abs(worst) < 1e6 else f"{sign * worst:.3g}"
    return [
        f"The axis is cut: values reach {reach.replace('-', '−')}.",
        *([f"Wholly off it: {names}."] if hidden else []),
    ]


def _measure_label(sweep: Sweep, measure: str) -> str:
    kinds = {"Q" if settings.algorithm.by_action else "V" for _, _, settings in sweep.uses()}
    return {
        RETURN: f"{sweep.world.return_label} per episode",
        STEPS: "Steps per episode",
        RMS_ERROR: f"RMS error of {' or '.join(sorted(kinds))}",
        TOTAL_RETURN: "Total reward so far",
    }[measure]
