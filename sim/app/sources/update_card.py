"""What the card says of an agent: its last update, or why there is none."""

from agents.catalog import description
from agents.values.backups import POLICY
from sim.app.panel import Panel
from sim.app.sources.step_story import PROMPT, other_updates, story
from sim.app.sources.update_equations import successor_rule, update_equations
from sim.app.step_animation import WATCHABLE_SECONDS
from sim.run.last_step import Backup, LastStep
from sim.views.cards import Card, Message, UpdateCard, WorkedCard, Working


def update_card(panel: Panel, in_hall: bool) -> Card:
    """The card for an agent. A class cannot press keys, so the hall's messages name none."""
    live_run, last = panel.live_run, panel.live_run.last
    mistake = None if live_run.greedy else live_run.first_mistake()
    if live_run.problem:
        return Message("An error has stopped it. R starts again", live_run.problem, "bad")
    if live_run.active.diverged:
        words = "Its values grew without limit, so it has stopped."
        words += "" if in_hall else " Lower α or γ, then press R to reset it."
        return Message(f"Diverged at step {live_run.active.steps + 1:,}", mistake.message if mistake else words, "bad")
    if not live_run.ready:
        title = f"Compiling the {panel.settings.agent} agent ({panel.run.algorithm.title})…"
        return Message(title, "This takes a few seconds the first time. Later starts reuse the result.")
    if last is None:
        title = "Greedy run, not learning" if live_run.greedy else "No steps yet"
        keys = "N takes one step now, and the arrow keys let you choose the move."
        return Message(panel.run.algorithm.title, f"{title}.") if in_hall else Message(title, keys)
    if in_hall:
        return _worked(panel, last, last.backup) if last.backup else Message(panel.run.algorithm.title, _why_not(last))
    readable = panel.motion.duration >= WATCHABLE_SECONDS
    working = last.backup and Working(update_equations(panel, last, last.backup, readable), panel.motion.phase)
    return UpdateCard(story(panel, last), mistake.message if mistake else "", working or _why_not(last))


def _why_not(last: LastStep) -> str:
    words = description(last.algorithm).waiting
    return f"There is no update yet. {words}." if words else "This step made no update."


def _worked(panel: Panel, last: LastStep, backup: Backup) -> WorkedCard:
    motion = panel.motion
    working = Working(update_equations(panel, last, backup, readable=True), motion.phase)
    prompt = PROMPT if motion.hidden and motion.prompt else ""
    if panel.live_run.greedy:
        return WorkedCard(working, prompt, "", "", ("not learning",))
    policy_rule = next((each.formula.rule for each in last.backups[:2] if each.source == POLICY), "")
    notes = other_updates(last, panel.run.layout.actions_in(panel.settings, last.state), motion.hidden)
    return WorkedCard(working, prompt, successor_rule(panel, backup), policy_rule, (*notes,))
