"""The last step in words: what was chosen and why, and what else it changed."""

import math
from collections.abc import Sequence

from agents.catalog import description
from agents.values.backups import PLANNED, POLICY, REPLAYED, SUCCESSOR
from sim.app.panel import Panel
from sim.numerals import fixed, plain
from sim.run.last_step import Backup, LastStep
from sim.run.unused_settings import inapplicable
from sim.views.cards import HIDDEN, Status, Story
from sim.views.ink import Ink, Label

PROMPT = "Enter shows the answer"
STORY = {
    "before": "the value before",
    "move": "the move",
    "target": "the target",
    "error": "the TD error",
    "after": "the value after",
}


def story(panel: Panel, last: LastStep) -> Story:
    names, slipped = panel.run.layout.actions_in(panel.settings, last.state), last.move != last.action
    chose, moved = f"Chose {names[last.action]}", f", moved {names[last.move]}" * slipped
    tags = [Label("slipped", "slip")] * slipped
    tags += [Label("episode ended", "accent")] * last.terminated + [Label("timed out", "accent")] * last.truncated
    tags += map(Label, other_updates(last, names, panel.motion.hidden))
    return Story(f"{chose} ({_why(panel, last)}){moved}", chose + moved, (*tags,), _status(panel))


def _why(panel: Panel, last: LastStep) -> str:
    if last.by_hand:
        return "by hand"
    if "act" in panel.live_run.active.users_methods:
        return "your act()"
    if not last.explored:
        return description(last.algorithm).greedy_choice.format(policy=panel.settings.policy)
    # SARSA chooses before its update, after which another action may look better.
    can_explore = panel.run.epsilon > 0 or "epsilon" in inapplicable(panel.world, panel.settings)
    return "exploring" if can_explore else "chosen earlier"


def _status(panel: Panel) -> Status | None:
    motion = panel.motion
    words = STORY.get(motion.phase or "") or ("greedy run" if panel.live_run.greedy else "")
    if motion.hidden:
        words = PROMPT if motion.prompt else "a question"
    if not words and (verdict := panel.results.verdicts and panel.results.verdicts.latest):
        ink: Ink = "slip" if not verdict.converged else "accent" if verdict.states_off else "good"
        reached = plain(verdict.reached) if math.isfinite(verdict.reached) else "no value"
        tip = f"{verdict.meaning} At the start: {reached}, of {plain(verdict.goal)}"
        return Status(verdict.label, verdict.cause.words if verdict.cause else verdict.outcome, ink, tip)
    words = words or "asking the class" * motion.asking
    return Status(words, words, "soft" if motion.phase else "good") if words else None


def other_updates(last: LastStep, action_names: Sequence[str], hidden: bool) -> list[str]:
    """What else the step changed, beside the value in the equation."""
    of_policy = [each for each in last.backups if each.source == POLICY]
    of_values = [each for each in last.backups if each.source != POLICY]
    if of_values and of_values[-1].source == SUCCESSOR:
        return [f"V(S′) {_change(of_values[-1], hidden)}"]
    notes = []
    # Each backup of a policy follows one of a value.
    if (more := last.backups_made // (2 if of_policy else 1) - 1) > 0:
        kind = {PLANNED: "planned", REPLAYED: "replayed"}.get(of_values[-1].source, "more")
        kind = "more" if description(last.algorithm).waiting else kind
        bonus = " with bonus" if kind == "planned" and "kappa" in description(last.algorithm).settings else ""
        notes.append(f"and {more:,} {kind}" + (bonus or (" updates" if more > 1 else " update")))
    notes += [f"{each.formula.value}({action_names[each.column]}) {_change(each, hidden)}" for each in of_policy[:1]]
    return notes


def _change(backup: Backup, hidden: bool) -> str:
    decimals = 2 if abs(backup.after - backup.before) >= 0.01 else 3
    return f"{fixed(backup.before, decimals)} → {HIDDEN if hidden else fixed(backup.after, decimals)}"
