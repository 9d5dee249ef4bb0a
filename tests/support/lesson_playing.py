"""Writes lessons for tests, and plays them without drawing them."""

import os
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

    caption: str
    quoted: dict
    solution: str | None  # The solution to the question in the scene before.
    values: list  # A row for each state of a finite world: the agent's values, or those of the sweeps on show.
    arrows: list  # What the arrows of exact sweeps follow.
    last: list
    returns: list  # Those of the last 100 episodes.
    means: list  # The curves over many seeds, if the scene shows them.
    visible: list

    def best(self, place=0):
        return self.values[place].max(axis=1)


def _values(panel):
    if panel.iteration:
        return panel.iteration.values[:, None].copy()
    return panel.run.table and panel.run.values(np.arange(len(panel.run.table.live)))


def pages(name, fps=1 / 60):
    """A page for each scene, as in a handout, and the panels at the end."""
    app, seen = launch_lesson(str(name), autoplay=True), []
    lesson, panels = app.lesson, app.panels
    lesson.pauses = True
    for scene in range(lesson.scenes):
        if scene:
            lesson.go_on()
        while not lesson.waiting:
            app.tick(1 / fps)
        page = Page(
            lesson.caption,
            lesson.quoted,
            lesson.last_question and lesson.last_question.solution,
            values=[_values(panel) for panel in panels],
            arrows=[panel.iteration and panel.iteration.arrows.copy() for panel in panels],
            last=[panel.run.last for panel in panels],
            returns=[panel.run.recent_episodes(100)["return"].copy() for panel in panels],
            means=[panel.mean_curves for panel in panels],
            visible=[panels.index(panel) for panel in app.visible],
        )
        seen.append(page)
    return seen, panels


def answers(seen):
    return [page.solution.removeprefix("The answer is ").strip("“”.") for page in seen if page.solution]


def write_lesson(folder, *steps, worlds=('name = "classic"',), top='title = "Test"'):
    """Each step and each world is the text of its table. A file that is written again counts as newer."""
    path = folder / "lesson.toml"
    saved = path.stat().st_mtime + 1 if path.exists() else 1
    tables = [*(f"[[world]]\n{world}" for world in worlds), *(f"[[step]]\n{step}" for step in steps)]
    path.write_text("\n".join([top, *tables, ""]), encoding="utf-8")
    os.utime(path, (saved, saved))
    return path


def maze_table(plan, settings):
    """The text of a [[world]] that holds this maze."""
    return "\n".join([f'maze = "{plan}"', *(f"{name} = {value}" for name, value in settings.items())])


def parse_lesson(text):
    """The lesson's file, without a rehearsal. Its mistakes are raised."""
    file, mistakes = check_lesson(text)
    if mistakes:
        raise report(mistakes)
    return file
