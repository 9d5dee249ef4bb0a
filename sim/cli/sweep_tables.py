"""A sweep's results as rows: a ranked table to read, and tidy CSV to analyse."""

import csv
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sim.cli.output import printable
from sim.files import replacing
from sim.learning.ranking import Standing
from sim.learning.sweep import Combination, Sweep

ALWAYS_LISTED = ("agent", "rule", "alpha", "gamma", "epsilon", "lambda")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def measure(sweep: Sweep) -> str:
    return "rms_error" if sweep.predicts else "return"


def _settings(sweep: Sweep, combination: Combination) -> dict[str, Any]:
    """The settings in force that tell one row from another."""
    settings = sweep.world.resolve(combination.choices).as_choices()
    if combination.agent_file:
        settings["agent"] = str(combination.agent_file)
    listed = {name: settings[name] for name in (*ALWAYS_LISTED, *sweep.varied)}
    return {name: "x".join(map(str, value)) if isinstance(value, tuple) else value for name, value in listed.items()}


def result(sweep: Sweep, standing: Standing) -> dict[str, Any]:
    return {
        "settings": _settings(sweep, standing.combination),
        "runs": standing.runs,
        "diverged": standing.diverged,
        "solved": standing.solved,
        "median_solved_at": standing.solved_at,
        f"final_{measure(sweep)}": standing.final,
        "margin": standing.final_margin,
        f"mean_{measure(sweep)}": standing.mean,
    }


def ranked_table(sweep: Sweep, standings: list[Standing]) -> str:
    name, names = "RMS error" if sweep.predicts else "return", sweep.varied or ["agent"]
    solvable = sweep.world.solved_return is not None and not sweep.predicts
    rows = [["rank", *names, f"final {name}", "+/- 95%", f"mean {name}", "runs", "diverged"]]
    rows[0] += ["solved", "at episode"] if solvable else []
    for place, each in enumerate(standings, 1):
        settings = _settings(sweep, each.combination) | each.combination.varied
        scores = _figure(each.final, "#.4g"), _figure(each.final_margin, ".2g"), _figure(each.mean, "#.4g")
        row = [place, *(settings[name] for name in names), *scores, each.runs, each.diverged]
        rows.append(list(map(str, row + ([each.solved, _figure(each.solved_at, ".0f")] if solvable else []))))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    title = f"{printable(sweep.world.title)}: {sweep.length.total:,} {sweep.length.unit} a run; final is the last tenth"
    return "\n".join([title, *("  ".join(map(str.rjust, row, widths)) for row in rows)])


def _figure(value: float, style: str) -> str:
    """Large numbers are written out, never as 1.2e+02."""
    return (
        "-"
        if math.isnan(value)
        else f"{value:.0f}"
        if "e+" in format(value, style)
        else format(value, style).rstrip(".")
    )


def write_runs(path: Path, sweep: Sweep) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for combination in sweep.combinations:
            settings = {"world": sweep.world.name} | _settings(sweep, combination)
            for trial in combination.trials:
                counts = {name: getattr(trial, name) for name in ("seed", "steps", "episodes", "diverged", "solved_at")}
                yield settings | counts | {f"mean_{measure(sweep)}": trial.mean, f"final_{measure(sweep)}": trial.final}

    _write(path, rows())


def write_curves(path: Path, sweep: Sweep, standings: list[Standing]) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for standing in standings:
            settings = {"world": sweep.world.name} | _settings(sweep, standing.combination)
            for edge, mean, margin in zip(sweep.length.edges(), standing.curve, standing.curve_margin, strict=True):
                point = {sweep.length.unit: edge, measure(sweep): mean, "low": mean - margin, "high": mean + margin}
                yield settings | point

    _write(path, rows())


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.writer(file, lineterminator="\n")
        for number, row in enumerate(rows):
            if number == 0:
                writer.writerow(row)
            writer.writerow(map(_cell, row.values()))


def _cell(value: Any) -> Any:
    """A missing number is an empty cell, and a spreadsheet must not take a file's name for a formula."""
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
