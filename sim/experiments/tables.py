"""A sweep's results as rows: a ranked table to read, and tidy CSV to analyse."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sim.analysis.measures import RETURN, RMS_ERROR, STEPS, TOTAL_RETURN
from sim.csv_files import write_csv
from sim.experiments.ranking import Standing
from sim.experiments.sweep import Combination, Sweep, as_text
from sim.experiments.trials import joined
from sim.text import printable

ALWAYS_LISTED = ("agent", "rule", "alpha", "gamma", "epsilon", "lambda")
MEASURE_NAMES = {RETURN: "return", STEPS: "steps", RMS_ERROR: "RMS error", TOTAL_RETURN: "total reward"}


class RankedTable(NamedTuple):
    title: str
    rows: list[list[str]]  # The first is the heading.
    notes: list[str]


def _listed(sweep: Sweep) -> list[str]:
    """The measures that files and JSON give. The first is the one whose margin and band have the plain names."""
    first = RMS_ERROR if sweep.predicts else RETURN
    return list(dict.fromkeys([first, STEPS, sweep.measure]))


def _settings(sweep: Sweep, combination: Combination) -> dict[str, Any]:
    """The settings in force that tell one row from another."""
    settings = sweep.world.resolve(combination.choices).as_choices()
    if agent := combination.own_agent:
        settings["agent"] = getattr(agent, "__name__", str(agent))
    listed = {name: settings[name] for name in ALWAYS_LISTED} | combination.varied
    return {name: as_text(value) if isinstance(value, tuple) else value for name, value in listed.items()}


def _counts(standing: Standing) -> dict[str, Any]:
    counts = {name: getattr(standing, name) for name in ("runs", "diverged", "unfinished", "solved")}
    return counts | {"median_solved_at": standing.solved_at}


def result(sweep: Sweep, standing: Standing) -> dict[str, Any]:
    """A combination's results, as JSON gives them."""
    found = {"settings": _settings(sweep, standing.combination)} | _counts(standing)
    for place, measure in enumerate(_listed(sweep)):
        summary, margin = standing.summaries[measure], f"{measure}_margin" if place else "margin"
        found |= {f"final_{measure}": summary.final, margin: summary.final_margin, f"mean_{measure}": summary.mean}
    return found


def record(sweep: Sweep, standing: Standing) -> dict[str, Any]:
    """A combination's results as a flat record, with every measure."""
    found = _settings(sweep, standing.combination) | _counts(standing)
    for measure in sweep.measures:
        summary = standing.summaries[measure]
        found |= {f"mean_{measure}": summary.mean, f"mean_{measure}_margin": summary.mean_margin}
        found |= {f"final_{measure}": summary.final, f"final_{measure}_margin": summary.final_margin}
    return found


def ranked_table(sweep: Sweep, standings: list[Standing]) -> RankedTable:
    name, names = MEASURE_NAMES[sweep.measure], list(sweep.varied) or ["agent"]
    solvable = sweep.world.solved_return is not None and not sweep.predicts
    rows = [["rank", *names, f"final {name}", "+/- 95%", f"mean {name}", "runs", "diverged"]]
    unfinished = any(each.unfinished for each in standings)
    rows[0] += ["no episode"] if unfinished else []
    rows[0] += ["solved", "at episode"] if solvable else []
    for place, each in enumerate(standings, 1):
        settings, summary = _settings(sweep, each.combination), each.summaries[sweep.measure]
        scores = _figure(summary.final, "#.4g"), _figure(summary.final_margin, ".2g"), _figure(summary.mean, "#.4g")
        row = [place, *(as_text(settings[name]) for name in names), *scores, each.runs, each.diverged]
        row += [each.unfinished] if unfinished else []
        row += [each.solved, _figure(each.solved_at, ".0f")] if solvable else []
        rows.append(list(map(str, row)))
    title = f"{printable(sweep.world.title)}: {sweep.length.total:,} {sweep.length.unit} a run; final is the last tenth"
    notes = []
    if sweep.measure == STEPS and not sweep.asked:
        notes.append("Every exit pays the same, so the ranking is by steps per episode.")
    if unfinished:
        notes.append("Runs that finished no episode count against a row, and are left out of its means.")
    return RankedTable(title, rows, notes)


def _figure(value: float, style: str) -> str:
    """Large numbers are written out, never as 1.2e+02."""
    if math.isnan(value):
        return "-"
    text = format(value, style)
    return f"{value:.0f}" if "e+" in text else text.rstrip(".")


def run_rows(sweep: Sweep, measures: list[str]) -> Iterator[dict[str, Any]]:
    for combination in (each for each in sweep.combinations if each.trials):
        settings = {"world": sweep.world.name} | _settings(sweep, combination)
        seeds, outcomes, scores = joined(combination.trials)
        columns = {"seed": seeds} | {name: outcomes[name] for name in ("steps", "episodes", "diverged", "solved_at")}
        for measure in measures:
            columns |= {f"mean_{measure}": scores[measure].mean, f"final_{measure}": scores[measure].final}
        for values in zip(*(column.tolist() for column in columns.values()), strict=True):
            row = settings | dict(zip(columns, values, strict=True))
            yield row | {"solved_at": row["solved_at"] or None}


def write_runs(path: Path, sweep: Sweep) -> None:
    write_csv(path, _under_headings(run_rows(sweep, _listed(sweep))))


def write_curves(path: Path, sweep: Sweep, standings: list[Standing]) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for standing in standings:
            settings = {"world": sweep.world.name} | _settings(sweep, standing.combination)
            columns = {sweep.length.unit: sweep.length.edges()}
            for place, measure in enumerate(_listed(sweep)):
                name = "episode_steps" if measure == STEPS else measure
                names = (name, f"{name}_low", f"{name}_high") if place else (name, "low", "high")
                mean, margin = standing.summaries[measure].curve, standing.summaries[measure].curve_margin
                columns |= zip(names, (mean, mean - margin, mean + margin), strict=True)
            for point in zip(*columns.values(), strict=True):
                yield settings | dict(zip(columns, point, strict=True))

    write_csv(path, _under_headings(rows()))


def _under_headings(rows: Iterable[dict[str, Any]]) -> Iterator[Iterable[Any]]:
    for number, row in enumerate(rows):
        if number == 0:
            yield row.keys()
        yield row.values()
