"""What `tdlab train` says about a run, in words."""

import math
from typing import Any

from agents.description import TargetPolicy
from sim.run.log import SOLVED_WINDOW
from sim.run.run import Run
from sim.text import printable

OFF_POLICY = "Off-policy learning with shared weights can diverge at any α."
NOT_FINITE = (
    "Stopped: a TD error was infinite or not a number, so nothing was learned from it. Either a value has overflowed, "
    "or a target used an action that its state lacks, which is worth −∞."
)


def describe(run: Run, report: dict[str, Any]) -> str:
    settings = run.settings
    model = f"linear ({settings.features})" if settings.agent == "linear" else settings.agent
    follows_one = run.algorithm.takes_policy and not run.algorithm.two_policies
    rule = run.algorithm.title + f", {settings.policy} policy" * follows_one
    lines = [
        f"{printable(run.world.title)}: {run.custom.__name__ if run.custom else model}, {rule}, seed {settings.seed}",
        f"{run.steps:,} steps and {run.episodes:,} episodes; {report['seconds']:.3f} s of learning",
    ]
    if report["mean_return"] is not None:
        lines.append(f"Mean return of the last {min(run.episodes, SOLVED_WINDOW)}: {report['mean_return']:.4g}")
    if report.get("rms_error") is not None:
        lines.append(f"RMS error against the exact values: {report['rms_error']:.4g}")
    if report.get("greedy_value") is not None and report["optimal_value"] is not None:
        whose = "its policy" if run.algorithm.predicts else "the greedy policy"
        verdict = report["verdict"] or "not converged, as its values are still changing"
        # A random policy is not trying to be the best, so the gap would only look like a failure to learn.
        best = None if settings.follows("random") else report["optimal_value"]
        lines.append(
            f"{verdict[0].upper()}{verdict[1:]}: from the start, {whose} {_worth(report['greedy_value'], best)}"
        )
    if run.solved_at:
        lines.append(f"Solved at episode {run.solved_at:,}")
    if run.diverged:
        lines.append(NOT_FINITE if run.met_non_finite_error else f"Stopped: the values diverged. {_advice(run)}")
    if report["interrupted"]:
        lines.append("Stopped early.")
    return "\n".join(lines)


def _advice(run: Run) -> str:
    algorithm, smaller = run.algorithm, "Try a smaller --alpha or --gamma."
    if run.settings.agent not in ("linear", "neural"):
        return smaller
    if algorithm.two_policies:
        return OFF_POLICY
    return f"{OFF_POLICY} {smaller}" if algorithm.target_policy is TargetPolicy.GREEDY else smaller


def _worth(value: float, best: float | None) -> str:
    """At γ 1, a policy that never finishes may have no value."""
    if math.isfinite(value):
        return f"is worth {value:.4g}" + ("" if best is None else f", and the best {best:.4g}")
    total = "swings and never settles" if math.isnan(value) else f"{'rises' if value > 0 else 'falls'} without limit"
    said = f"has no value, since it can loop for ever, and at γ 1 its total reward then {total}"
    return said + ("" if best is None else f". The best is worth {best:.4g}")
