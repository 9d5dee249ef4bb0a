"""What `tdlab train` says about a run, to people and to programs."""

from typing import Any

import numpy as np

from agents.model import Array
from sim.cli.output import printable
from sim.cli.preparing import note
from sim.errors import InputError
from sim.learning.log import SOLVED_WINDOW
from sim.learning.prediction import exact_values, rms_error
from sim.learning.run import Run
from sim.worlds.solver import goal_warning


def report_on(run: Run, seconds: float, interrupted: bool, tables: bool) -> dict[str, Any]:
    """With `tables`, a finite world's values are included."""
    returns = run.recent_episodes(SOLVED_WINDOW)["return"]
    report = {
        "world": run.world.name,
        "agent": run.settings.agent,
        "steps": run.steps,
        "episodes": run.episodes,
        "seconds": seconds,
        "diverged": run.diverged,
        "interrupted": interrupted,
        "solved_at": run.solved_at,
        "mean_return": returns.mean() if len(returns) else None,
        "settings": run.settings.as_choices(),
    }
    fruitless = run.steps > 0 and not (returns > 0).any() and not interrupted
    if fruitless and run.table is not None and (warning := goal_warning(run.table, run.settings.gamma)):
        note(f"warning: {warning}")
    if run.settings.predicts and run.table is not None:
        try:
            exact = exact_values(run)
        except InputError as error:
            note(f"there are no exact values to compare with: {error}")
            exact = None
        report["rms_error"] = None if exact is None else rms_error(run, exact)
        report["exact_values"] = None if exact is None else _without_walls(run, exact)
    if run.world.shape and tables:
        q = run.q
        report["q"] = _without_walls(run, run.world.reported(q))
        report["values"] = _without_walls(run, q.max(axis=1))
    return report


def _without_walls(run: Run, by_state: Array) -> list[Any]:
    rows = np.where(np.isfinite(by_state), by_state, None).tolist()  # type: ignore[call-overload]
    for wall in () if run.table is None else np.flatnonzero(run.table.walls):
        rows[wall] = None
    return rows


def describe(run: Run, report: dict[str, Any]) -> str:
    settings = run.settings
    model = f"linear ({settings.features})" if settings.agent == "linear" else settings.agent
    rule = f"prediction of the {settings.policy} policy" if settings.predicts else settings.rule
    lines = [
        f"{printable(run.world.title)}: {run.custom.__name__ if run.custom else model}, {rule}, seed {settings.seed}",
        f"{run.steps:,} steps and {run.episodes:,} episodes; {report['seconds']:.3f} s of learning",
    ]
    if report["mean_return"] is not None:
        lines.append(f"Mean return of the last {min(run.episodes, SOLVED_WINDOW)}: {report['mean_return']:.4g}")
    if report.get("rms_error") is not None:
        lines.append(f"RMS error against the exact values: {report['rms_error']:.4g}")
    if run.solved_at:
        lines.append(f"Solved at episode {run.solved_at:,}")
    if run.diverged:
        lines.append("Stopped: the values diverged. Try a smaller --alpha or --gamma.")
    if report["interrupted"]:
        lines.append("Stopped early by Ctrl+C.")
    return "\n".join(lines)
