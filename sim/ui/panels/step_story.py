"""The last step in words: what was chosen and why, and what else it changed."""

import math
from collections.abc import Sequence

from pygame import FRect

from agents.catalog import description
from agents.values.backups import PLANNED, POLICY, REPLAYED
from sim.app.panel import Panel
from sim.numerals import fixed, plain
from sim.run.last_step import LastStep
from sim.run.unused_settings import inapplicable
from sim.ui.drawing import widgets
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import SMALL
from sim.ui.panels.terms import HIDDEN

VERDICT_SHARE = 0.6  # Of the line. A verdict that is any longer gives only its cause.
PROMPT = "Enter shows the answer"
STORY = {
    "before": "the value before",
    "move": "the move",
    "target": "the target",
    "error": "the TD error",
    "after": "the value after",
}


def draw_story(canvas: Canvas, area: FRect, panel: Panel, last: LastStep) -> None:
    theme, live_run, settings = canvas.theme, panel.live_run, panel.settings
    names = panel.world.actions(settings)
    usual = description(last.algorithm).greedy_choice.format(policy=settings.policy)
    # SARSA chooses before its update, after which another action may look better.
    can_explore = panel.run.epsilon > 0 or "epsilon" in inapplicable(panel.world, settings)
    why = (
        "by hand" if last.by_hand else usual if not last.explored else "exploring" if can_explore else "chosen earlier"
    )
    if "act" in live_run.active.users_methods and not last.by_hand:
        why = "your act()"
    slipped = last.move != last.action
    story = f"Chose {names[last.action]} ({why})" + (f", moved {names[last.move]}" if slipped else "")
    tags = {
        "slipped": theme.slip if slipped else None,
        "episode ended": theme.accent if last.terminated else None,
        "timed out": theme.accent if last.truncated else None,
    }
    right = area.right
    status = STORY.get(panel.motion.phase or "") or ("greedy run" if live_run.greedy else "")
    if panel.motion.hidden:
        status = PROMPT if panel.motion.prompt else "a question"
    ink, tip = theme.soft if panel.motion.phase else theme.good, None
    if not status and (verdict := panel.answers.verdicts and panel.answers.verdicts.latest):
        labels = verdict.label, verdict.cause.words if verdict.cause else verdict.outcome
        status = labels[canvas.measure(verdict.label, SMALL) > VERDICT_SHARE * area.width]
        ink = theme.slip if not verdict.converged else theme.accent if verdict.states_off else theme.good
        reached = plain(verdict.reached) if math.isfinite(verdict.reached) else "no value"
        tip = f"{verdict.meaning} At the start: {reached}, of {plain(verdict.goal)}"
    if not status and panel.motion.asking:
        status = "asking the class"
    if status:
        right -= canvas.measure(status, SMALL) + 16
        spot = widgets.tag(canvas, right, area.centery, status, ink, theme.card)
        if tip:
            canvas.hotspot(spot, tip=tip)
    # Where there is no room for them all, those on what was learned are kept.
    lit = [(label, colour) for label, colour in tags.items() if colour]
    lit += [(label, theme.text) for label in other_updates(last, names, panel.motion.hidden)]
    short = story.replace(f" ({why})", "")
    while True:
        room = right - area.x - sum(canvas.measure(label, SMALL) + 22 for label, _ in lit) - 10
        if len(lit) < 2 or canvas.measure(short) * 0.9 <= room:
            break
        del lit[0]
    story = story if canvas.measure(story) * 0.9 <= room else short
    x = canvas.text(story, area.x, area.centery, room=room).right + 10
    for label, colour in lit:
        x = widgets.tag(canvas, x, area.centery, label, colour, theme.card).right + 6


def other_updates(last: LastStep, action_names: Sequence[str], hidden: bool) -> list[str]:
    """What else the step changed, beside the value in the equation."""
    of_policy = [each for each in last.backups if each.source == POLICY]
    of_values = [each for each in last.backups if each.source != POLICY]
    notes = []
    # Each backup of a policy follows one of a value.
    if (more := last.backups_made // (2 if of_policy else 1) - 1) > 0:
        kind = {PLANNED: "planned", REPLAYED: "replayed"}.get(of_values[-1].source, "more")
        bonus = " with bonus" if kind == "planned" and "kappa" in description(last.algorithm).settings else ""
        notes.append(f"and {more:,} {kind}" + (bonus or (" updates" if more > 1 else " update")))
    for each in of_policy[:1]:
        decimals = 2 if abs(each.after - each.before) >= 0.01 else 3
        change = f"{fixed(each.before, decimals)} → {HIDDEN if hidden else fixed(each.after, decimals)}"
        notes.append(f"{each.formula.value}({action_names[each.column]}) {change}")
    return notes
