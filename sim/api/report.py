"""The numbers that sum up a run."""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.analysis.convergence import judge
from sim.analysis.evidence import gather, greedy_value
from sim.analysis.prediction_error import rms_error
from sim.api.training import Training
from sim.errors import InputError
from sim.run.exact_values import find_exact
from sim.run.log import SOLVED_WINDOW
from sim.run.run import Run
from sim.solver.solver import goal_warning

JSON_NAMES = {"π": "policy_chances", "Q₁": "q1", "Q₂": "q2"}


def report_on(training: Training, tables: bool, note: Callable[[str], None]) -> dict[str, Any]:
    """What `train --json` prints. With `tables`, a finite world's values are included."""
    run, interrupted = training.run, training.interrupted
    returns = run.recent_episodes(SOLVED_WINDOW)["return"]
    report = {
        "world": run.world.name,
        "agent": run.settings.agent,
        "steps": run.steps,
        "episodes": run.episodes,
        "seconds": training.seconds,
        "diverged": run.diverged,
        "interrupted": interrupted,
        "solved_at": run.solved_at,
        "mean_return": returns.mean() if len(returns) else None,
        "settings": run.settings.as_choices(),
    }
    fruitless = run.steps > 0 and not (returns > 0).any() and not interrupted
    if fruitless and run.table is not None and (warning := goal_warning(run.table, run.settings.gamma)):
        note(f"warning: {warning}")
    if run.table is not None:
        report |= _compared_with_exact(run, training.earlier, note)
    if run.world.shape and tables:
        q = run.q
        report["q"] = _without_walls(run, q)
        for name in run.other_estimates:
            report[JSON_NAMES.get(name, name)] = _without_walls(run, run.values(np.arange(len(q)), name))
        report["values"] = _without_walls(run, q.max(axis=1))
    return report


def _compared_with_exact(run: Run, earlier: Array | None, note: Callable[[str], None]) -> dict[str, Any]:
    table, gamma, predicts = run.table, run.settings.gamma, run.algorithm.takes_policy
    assert table is not None
    evidence = gather(run, np.nan_to_num(run.q, neginf=-np.inf), earlier)
    report: dict[str, Any] = dict.fromkeys(("verdict", "cause", "states_off", "optimal_value"))
    report |= dict.fromkeys(("rms_error", "exact_values") if predicts else ())
    report |= {"converged": False, "greedy_value": None if run.diverged else greedy_value(evidence)}
    try:
        exact = find_exact(table, gamma, run.algorithm.by_action, run.given_preferences)
        if predicts:
            report |= {"rms_error": rms_error(run, exact.q[:, 0]), "exact_values": _without_walls(run, exact.q[:, 0])}
        if not run.diverged and (verdict := judge(evidence, exact)):
            report |= {"converged": verdict.converged, "verdict": verdict.label}
            report |= {"cause": verdict.cause and verdict.cause.words, "states_off": verdict.states_off}
        best = find_exact(table, gamma, False, None) if evidence.predicts else exact
        report["optimal_value"] = best.start_value
    except InputError as error:
        note(f"there are no exact values to compare with: {error}")
    return report


def _without_walls(run: Run, by_state: Array) -> list[Any]:
    """A list for JSON, with None for a wall and for a value that is not finite."""
    rows = np.where(np.isfinite(by_state), by_state, None).tolist()  # type: ignore[call-overload]
    for wall in () if run.table is None else np.flatnonzero(run.table.walls):
        rows[wall] = None
    return rows
