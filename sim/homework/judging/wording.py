"""Puts a wrong update into a student's words."""

from typing import NamedTuple

from sim.homework.judging.update import Update
from sim.homework.recording.records import Place, RecordedStep, RecordedWorld


class Mistake(NamedTuple):
    update: Update | None  # The first wrong one, if the mistake is in an update.
    fault: str
    message: str
    place: Place | None = None


def number(value: float, digits: int = 4) -> str:
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def state_words(state: object) -> str:
    if isinstance(state, tuple):
        return state_words(state[0]) if len(state) == 1 else f"({', '.join(map(state_words, state))})"
    return number(state, 2) if isinstance(state, float) else str(state)


def step_words(update: Update) -> str:
    state = "" if update.state is None else f", state {state_words(update.state)}"
    action = "" if update.action_name == "None" else f", action {update.action_name or update.action}"
    return f"Step {update.step}{state}{action}"


def bare_update(step: RecordedStep, world: RecordedWorld) -> Update:
    """An update that holds only enough for a message to name the step."""
    name = world.action_names[int(step.action)] if step.action in range(len(world.action_names)) else str(step.action)
    return Update(step.number, step.state, 0, step.reward, [0.0], [0.0], 0.0, False, False, action_name=name)


def mistake(update: Update, should: float, fault: str, sentence: str) -> Mistake:
    digits = next((d for d in range(4, 9) if number(should, d) != number(update.after, d)), 4)
    before, wanted, after = (number(value, digits) for value in (update.before, should, update.after))
    due = f"stay at {before}" if wanted == before else f"go from {before} to {wanted}"
    done = f"went to {after}" if update.change else "did not change"
    probed = " (The checker had put test values in the table.)" if update.probed else ""
    return Mistake(update, fault, f"{step_words(update)}: Q should {due}, but {done}. {sentence}{probed}", update.place)
