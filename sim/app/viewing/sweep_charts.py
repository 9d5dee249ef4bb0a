"""The charts of exact sweeps, which have no episodes and no TD errors to chart."""

from collections.abc import Mapping

import numpy as np

from agents.values.model import Array
from sim.app.exact_sweeps import Iteration
from sim.numerals import fixed, precise
from sim.views.charts import Chart, Curve, Lines, axes_for
from sim.views.ink import Ink, Label

MOST_POINTS = 500
START_VALUE = "Value of the start"


def _history(iteration: Iteration) -> Array:
    """Rows of sweeps, the start's values and the largest changes. A long history is thinned, and keeps its end."""
    count = len(iteration.history)
    sweeps = np.linspace(1, count, min(count, MOST_POINTS)).round().astype(int).tolist()
    return np.array([(sweep, *iteration.history[sweep - 1]) for sweep in sweeps]).reshape(-1, 3).T


def _start_values(iteration: Iteration, ink: Ink) -> Curve:
    """The start's value after each sweep. Every value is 0 before the first."""
    sweeps, values, _ = _history(iteration)
    return Curve("start value", np.append(0, sweeps), np.append(0, values), ink)


def _lines(*curves: Curve) -> Lines:
    return Lines(axes_for("sweeps", curves, 0), curves)


def start_value_chart(iteration: Iteration, ink: Ink) -> Chart:
    curve = _start_values(iteration, ink)
    return Chart(START_VALUE, "Start", (Label(precise(curve.y[-1]), ink),), _lines(curve))


def shared_chart(iterations: Mapping[int, Iteration], legend: tuple[Label, ...]) -> Chart:
    curves = (
        _start_values(iteration, label.ink)._replace(panel=number)
        for (number, iteration), label in zip(iterations.items(), legend, strict=True)
    )
    return Chart(START_VALUE, START_VALUE, (), _lines(*curves), legend)


def change_chart(iteration: Iteration) -> Chart:
    sweeps, _, changes = _history(iteration)
    figures = tuple(Label(fixed(change, 4), "better") for change in changes[-1:])
    return Chart("Largest change", "Change", figures, _lines(Curve("largest change", sweeps, changes, "better")))
