"""Plays lessons for tests, without drawing them."""

from typing import NamedTuple

import numpy as np

from sim.app.launch import launch_lesson
from sim.app.lessons.lesson_file import check_lesson, report


def scenes(name, fps=1):
    """Each scene's caption and numbers, as a video shows them, and the app at the end."""
    app, seen = launch_lesson(str(name), autoplay=True), {}
    app.tick(0)
    while not app.lesson.waiting:
        seen[app.lesson.scene] = app.lesson.caption, app.lesson.quoted
        app.tick(1 / fps)
    return list(seen.values()), app


class Page(NamedTuple):
    """A scene as it ends. The lists have an entry for each panel."""

    quoted: dict
    solution: str | None  # Of the question in the scene before.
    values: list  # A row for each state of a finite world.
    last: list
    means: list  # The curves over many seeds, if the scene shows them.


def pages(name):
    """A page for each scene, as in a handout, and the panels at the end."""
    app, seen = launch_lesson(str(name), autoplay=True), []
    lesson, panels = app.lesson, app.panels
    lesson.pauses = True
    for scene in range(lesson.scenes):
        if scene:
            lesson.go_to(scene)
        while not lesson.waiting:
            lesson.tick(60)
        runs, question = [panel.run for panel in panels], lesson.last_question
        values = [run.table and run.values(np.arange(len(run.table.live))) for run in runs]
        last, means = [run.last for run in runs], [panel.mean_curves for panel in panels]
        seen.append(Page(lesson.quoted, question and question.solution, values, last, means))
    return seen, panels


def answers(seen):
    return [page.solution.removeprefix("The answer is ").strip("“”.") for page in seen if page.solution]


def parse_lesson(text):
    """The lesson's file, without a rehearsal. Its mistakes are raised."""
    file, mistakes = check_lesson(text)
    if mistakes:
        raise report(mistakes)
    return file
