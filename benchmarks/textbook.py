"""Runs the scripts of `tdlab figure`, and prints their numbers beside the expected ones.

python -m benchmarks.textbook [NAME ...] [--share 0.1]

The expected values are the printed ones of Sutton and Barto's second edition, or else from separate implementations
of its experiments.
"""

import argparse
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.figures.catalog import SCRIPTS, load_script


class Expected(NamedTuple):
    column: str
    at: float  # In the first column of the figure's data, or in a grid the number of a cell.
    value: float
    spread: float  # The standard deviation of one run, roughly.
    rounding: float  # How far off `value` may be itself, from its last digit and its own sampling.


class Result(NamedTuple):
    case: str
    expected: float
    measured: float
    margin: float

    @property
    def agrees(self) -> bool:
        return abs(float(self.measured) - self.expected) <= self.margin


def top_row(column: str, *values: float) -> list[Expected]:
    return [Expected(column, cell, value, 0, 0.05) for cell, value in enumerate(values)]


def curve(column: str, points: Mapping[float, tuple[float, float]], rounding: float) -> list[Expected]:
    """`points` gives a value and its spread at each place."""
    return [Expected(column, at, value, spread, rounding) for at, (value, spread) in points.items()]


def shares(column: str, points: Mapping[int, float]) -> list[Expected]:
    return [Expected(column, at, share, math.sqrt(share * (1 - share)), 0.01) for at, share in points.items()]


def maze_steps(planning: int, values: Iterable[float], spreads: Iterable[float]) -> list[Expected]:
    points = zip((2, 5, 10, 50), values, spreads, strict=True)
    return [Expected(f"{planning} planning steps", at, value, each, 0.5 + 0.08 * value) for at, value, each in points]


def few_runs(column: str, at: int, value: float, spread: float, runs: int) -> Expected:
    """Read from a plot of so few runs that its own standard error counts, twice over."""
    return Expected(column, at, value, spread, 5 + 2 * spread / math.sqrt(runs))


def traces(kind: str, values: Iterable[float], spread: float) -> list[Expected]:
    points = zip((0.8, 0.9, 0.95), (0.3, 0.4, 0.2), values, strict=True)
    return [Expected(f"{kind}, λ = {lambda_}", alpha, value, spread, 0.004) for lambda_, alpha, value in points]


N_STEP_ERRORS = (1, 0.8, 0.346), (2, 0.6, 0.278), (4, 0.4, 0.263), (8, 0.2, 0.280), (16, 0.1, 0.321), (64, 0.1, 0.446)
LAMBDA_RETURN_ERRORS = (0.4, 0.8, 0.293), (0.8, 0.4, 0.263), (0.95, 0.2, 0.325)
ACCUMULATING = traces("accumulating", (0.262, 0.397, 0.381), 0.1)
EXPECTED = {
    "3.2": top_row("value", 3.3, 8.8, 4.4, 5.3, 1.5),
    "3.5": top_row("value", 22.0, 24.4, 22.0, 19.4, 17.5),
    "4.1": top_row("k = 3", 0, -2.4, -2.9, -3.0) + top_row("k = ∞", 0, -14, -20, -22),
    "example-6.2": [
        *(Expected(f"TD, α = {a}", 100, rms, 0.03, 0.004) for a, rms in ((0.05, 0.036), (0.1, 0.056), (0.15, 0.071))),
        *(Expected(f"MC, α = {a}", 100, rms, 0.05, 0.002) for a, rms in ((0.01, 0.097), (0.02, 0.081), (0.04, 0.108))),
    ],
    "example-6.5": [Expected("time step", 170, 8200, 300, 50)],
    "example-6.6": [Expected("SARSA", 500, -27, 30, 1), Expected("Q-learning", 500, -50, 70, 1)],
    "6.2": [
        *curve("TD", {10: (0.120, 0.06), 25: (0.076, 0.04), 100: (0.037, 0.02)}, 0.002),
        *curve("MC", {10: (0.175, 0.09), 25: (0.112, 0.06), 100: (0.056, 0.03)}, 0.003),
    ],
    "6.3": [
        *curve("Q-learning, interim", {0.1: (-150, 8), 0.5: (-81, 8), 1: (-75, 8)}, 1),
        *curve("SARSA, interim", {0.1: (-140, 8), 0.5: (-71, 8), 1: (-72, 15)}, 1),
        *curve("Expected SARSA, interim", {0.1: (-135, 8), 0.5: (-56, 5), 1: (-44, 5)}, 1),
    ],
    "6.5": [
        *shares("Q-learning", {20: 0.94, 50: 0.83, 100: 0.45, 300: 0.12}),
        *shares("Double Q-learning", {50: 0.14, 100: 0.09, 300: 0.07}),
    ],
    "7.2": [Expected(f"n = {n}", alpha, error, 0.06, 0.004) for n, alpha, error in N_STEP_ERRORS],
    "8.2": [
        *maze_steps(0, (724, 257, 131, 18), (700, 250, 130, 4)),
        *maze_steps(5, (155, 23, 17, 17), (200, 15, 3, 3)),
        *maze_steps(50, (39, 17, 17, 17), (30, 3, 3, 3)),
    ],
    "8.4": [few_runs("Dyna-Q", 3000, 75, 45, 20), few_runs("Dyna-Q+", 3000, 130, 25, 20)],
    "8.5": [few_runs("Dyna-Q", 6000, 295, 35, 5), few_runs("Dyna-Q+", 6000, 365, 35, 5)],
    # Rough values that follow the book's plot. No separate implementation has checked them.
    "9.1": [
        *(Expected("true value", at, value, 0, 0.02) for at, value in ((1, -0.92), (500, 0), (1000, 0.92))),
        *curve("approximate value", {50: (-0.82, 0.01), 450: (-0.08, 0.01), 950: (0.82, 0.01)}, 0.02),
        Expected("distribution", 500, 0.0137, 0, 0.0002),
    ],
    "12.3": [Expected(f"λ = {lambda_}", alpha, error, 0.06, 0.004) for lambda_, alpha, error in LAMBDA_RETURN_ERRORS],
    "12.6": ACCUMULATING + traces("replacing", (0.293, 0.257, 0.317), 0.06),
    "12.8": ACCUMULATING + traces("true-online", (0.267, 0.291, 0.317), 0.06),
}


def compared(name: str, data: Mapping[str, Array], runs: int) -> Iterator[Result]:
    along, places = next(iter(data.items()))
    if along == "row":
        along, places = "cell", np.arange(len(places))
    for each in EXPECTED.get(name, []):
        measured = data[each.column][np.isclose(places, each.at)].item()
        margin = 3 * each.spread / math.sqrt(runs) + each.rounding
        yield Result(f"{name}, {each.column}, {along} {each.at}", each.value, measured, margin)
    if name == "11.2":
        for method in "TD", "DP":
            start, middle, end = data[f"{method}, w8"][::500]
            yield Result(f"{name}, {method}, w8 grows ever faster", True, end - middle > middle - start > 0, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(SCRIPTS))
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of runs")
    given = parser.parse_args()
    for name in given.names or SCRIPTS:
        script = load_script(name)
        runs = math.ceil(getattr(script, "RUNS", 1) * given.share)
        began, cpu = time.perf_counter(), time.process_time()
        data = script.experiment(runs) if hasattr(script, "RUNS") else script.experiment()
        print(f"{name}: {runs:,} runs in {time.perf_counter() - began:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
        for each in compared(name, data, runs):
            figures = f"{each.expected:8.4g} ± {each.margin:<8.2g} {each.measured:9.4g}"
            print(f"  {each.case:50} {figures} {'' if each.agrees else 'DIFFERS'}", flush=True)


if __name__ == "__main__":
    main()
