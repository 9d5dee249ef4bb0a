"""What `tdlab train` says about a run, in words."""

from typing import Any

from sim.run.log import SOLVED_WINDOW
from sim.run.run import Run
from sim.text import printable


def describe(run: Run, report: dict[str, Any]) -> str:
    settings = run.settings
    model = f"linear ({settings.features})" if settings.agent == "linear" else settings.agent
    follows_one = "policy" in run.algorithm.settings and not run.algorithm.two_policies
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
        best = "" if settings.follows("random") else f", and the best {report['optimal_value']:.4g}"
        lines.append(f"{verdict.capitalize()}: from the start, {whose} is worth {report['greedy_value']:.4g}{best}")
    if run.solved_at:
        lines.append(f"Solved at episode {run.solved_at:,}")
    if run.diverged:
        shared = run.algorithm.two_policies and settings.agent in ("linear", "neural")
        advice = (
            "Off-policy, with shared weights, they can at any α." if shared else "Try a smaller --alpha or --gamma."
        )
        lines.append(f"Stopped: the values diverged. {advice}")
    if report["interrupted"]:
        lines.append("Stopped early.")
    return "\n".join(lines)
