"""Finds the solution to a lesson's question, and marks the answer that was given."""

from collections.abc import Iterator
from functools import partial

from sim.app.app import App
from sim.app.lessons import caption_values
from sim.app.lessons.lesson_file import LessonStep
from sim.app.lessons.loading import panels_of
from sim.app.marking import as_solution, mark_choice, mark_number
from sim.app.questions import OpenQuestion
from sim.errors import InputError


def mark_answer(app: App, step: LessonStep, question: OpenQuestion, scene: int) -> Iterator[None]:
    """Fills in a question's solution and its mark.

    A number is read as the question's step has left it, and this yields whenever that takes another frame.
    """
    if question.choices:
        question.solution = f"The answer is “{question.choices[step.answer - 1].rstrip('.')}”."
        question.answer = mark_choice(question.given, question.choices, step.answer) if question.given else None
        return
    panel, number = caption_values.number_called(step.answer, app.panels, panels_of(app, step)[0])
    if number.finite_only:
        yield from caption_values.updating_value_map(panel)
    if (value := number.read(panel)) is None:
        raise InputError(f"the answer to scene {scene + 1}'s question, {step.answer}, does not exist yet")
    question.solution = f"The answer is {as_solution(value)}."
    if question.given:
        name, as_quoted = caption_values.without_side(step.answer), partial(caption_values.as_quoted, step.say or "")
        question.answer = mark_number(question.given, name, value, panel, as_quoted)
