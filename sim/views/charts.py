"""Line charts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.numerals import round_up
from sim.views.ink import Ink, Label

LOGARITHMIC_RATIO = 30  # Curves whose lengths differ this much would hide each other on an even axis.
LENGTHS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # An axis holds still at one of these while a curve grows along it.


class Curve(NamedTuple):
    name: str
    x: Array
    y: Array
    ink: Ink
    bold: bool = True
    panel: int | None = None  # The panel that it belongs to, in a chart that several share.


class Band(NamedTuple):
    x: Array
    low: Array
    high: Array
    ink: Ink


class Axes(NamedTuple):
    """The ranges that must be shown."""

    unit: str
    longest: float
    low: float
    high: float
    logarithmic: bool = False

    def across(self, value: Array | float) -> Array:
        """How far along the chart a value lies, from 0 to 1."""
        if self.logarithmic:
            return np.minimum(np.log(np.maximum(value, 1)) / math.log(self.longest), 1)
        return np.minimum(np.divide(value, self.longest), 1)


def axes_for(unit: str, curves: Sequence[Curve], *also: float, compared: bool = False) -> Axes:
    """Axes that fit some curves, and `also` some values.

    A first plunge far below the rest of a curve is left off. If `compared` curves differ greatly in length, the axis is
    logarithmic.
    """
    drawn, lows, highs = [curve for curve in curves if len(curve.y)], list(also), list(also)
    for curve in drawn:
        later, top = float(curve.y[len(curve.y) // 8 :].min()), float(curve.y.max())
        lows.append(max(float(curve.y.min()), later - (top - later)))
        highs.append(top)
    low, high = min(lows, default=0.0), max(highs, default=1.0)
    lengths = [float(curve.x[-1]) for curve in drawn]
    longest = axis_length(max(lengths, default=0))
    logarithmic = compared and any(length * LOGARITHMIC_RATIO < longest for length in lengths)
    return Axes(unit, longest, min(low, 0.0), max(high, 0.0) if low == high else high, logarithmic)


def axis_length(last: float) -> float:
    return round_up(max(last, 10), LENGTHS)


class Lines(NamedTuple):
    axes: Axes
    curves: tuple[Curve, ...]
    band: Band | None = None
    solved: float | None = None  # The return that counts as solved.
    greedy: tuple[tuple[float, float], ...] = ()  # The episode and score of each greedy run.
    key: tuple[Label, ...] = ()


class Chart(NamedTuple):
    title: str
    short_title: str
    figures: tuple[Label, ...]  # The present numbers.
    lines: Lines
    legend: tuple[Label, ...] = ()  # The names of the panels that share it.


class WeightCurves(NamedTuple):
    """Each weight on a world's own features, against steps."""

    curves: tuple[Curve, ...]

    def first(self, count: int) -> tuple[str, Axes, list[Curve]]:
        """The unit, the axes and the curves of the first few weights.

        Weights too large for an axis to write are scaled down.
        """
        weights = np.array([curve.y for curve in self.curves[:count]])
        largest = float(np.abs(weights).max())
        power = int(math.log10(largest)) if largest >= 1e5 else 0
        weights /= 10.0**power
        axes = Axes("steps", axis_length(self.curves[0].x[-1]), min(float(weights.min()), 0), float(weights.max()))
        curves = [curve._replace(y=each) for curve, each in zip(self.curves, weights, strict=False)]
        return f"in units of 1e{power}" if power else "", axes, curves
