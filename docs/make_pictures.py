"""Makes the manual's pictures from the product. Each label is placed by finding its mark in the window's layout.

    python -m docs.make_pictures [NAME ...]

With no name it makes everything in docs/pictures. The name `figures` makes the book's figures, which takes minutes.
"""

import argparse
import contextlib
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pygame
from PIL import Image
from pygame import FRect, Surface

from sim.app.launch import launch_lesson
from sim.cli.handout import scene_ends
from sim.figures.catalog import SCRIPTS, script_path
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import LEFT, RIGHT, Canvas
from sim.ui.drawing.plot import Plot
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import THEMES, Colour
from sim.ui.maps.grid import Grid
from sim.ui.window.session import Session, blank_surface
from sim.views.maze import MazeMarks
from tests.support.user import User

DOCS = Path(__file__).resolve().parent
PICTURES = DOCS / "pictures"
WINDOW, SCALE = (1920, 1080), 1.5  # A labelled window's size in pixels, and the pixels in one point of its layout.
MARGIN, TYPE_SIZE, LINE = 205, 15, 19  # The room for labels on each side of a picture, and their type, in points.
THEME = THEMES["dark"]
LEADER = THEME.series[3]  # None of the marks that are labelled has this pink.
MOST_STEPS = 3000

Wanted = Callable[[MazeMarks], object]


class Label(NamedTuple):
    words: str
    target: Point  # In the window's points.


# Labelled pictures


def maze_panel() -> Surface:
    user = User("classic", "cartpole", size=WINDOW).learn(170)
    step_until(user, lambda marks: marks.slip and marks.slip.place == (2, 2) and marks.agent.at == (2, 3))
    grid, cells, panel = grid_of(user), user.view.world.cells.values, panel_area(user)
    untried = np.argwhere(~cells.tried & grid.plan.live[..., None])[0]
    arrow = next(call[1:3] for call in calls(user, Canvas, "arrow") if grid.square(2, 0).collidepoint(call[1:3]))
    pill = next(mark.area for mark in user.marks() if mark.kind == "pill" and grid.square(2, 0).contains(mark.area))
    slip = next(mark.area for mark in user.marks() if mark.kind == "dot" and mark.colour == THEME.slip)
    equation = layout.rooms(panel).equation
    left = [
        Label("Choose the algorithm", user.find("Q-learning").move(-10, 0).midleft),
        Label("A wedge is the Q of one move. Blue is high, and orange is low", grid.centre(-0.46, 1.72)),
        Label("A faded Q belongs to an untried move", grid.corner(*untried)),
        Label("The cell's latest TD error δ", pill.move(0, -2).midtop),
        Label("The arrow is the greedy action", (arrow[0] - 13, arrow[1])),
        Label("How δ was worked out", (equation.left + 4, equation.bottom - 30)),
        Label("The return of each episode, as a trailing mean", user.find("Return").move(-6, 0).midleft),
    ]
    right = [
        Label("Choose the agent, which stores the values", user.find("Neural").move(10, 0).midright),
        Label("The numbers of the last cell, or one that you point at", user.find("visits").move(6, 0).midright),
        Label("A slip: the hollow move was chosen, and the solid one happened", slip.move(2, 4).midright),
        Label("How δ moved the estimate", (equation.right - 4, equation.bottom - 30)),
        Label("The size of δ, as sampled and as expected", text_in(user, "expected", layout.rooms(panel).rest)),
    ]
    return labelled(user, left, right, panel)


def cartpole_panel() -> Surface:
    user = User("classic", "cartpole", size=WINDOW).press("tab").learn(12_150).rest()
    chart, rooms = user.grid(), layout.rooms(panel_area(user))
    plot, solved, _ = calls(user, Plot, "dashes")[-1]
    strip = FRect(chart.x + 0.2 * chart.w, chart.y, 2, chart.h)  # This misses the tags, which are white too.
    left = [
        Label("The four numbers of the state", user.find("θ").move(-6, 0).midleft),
        Label("The greedy action changes at this line", coloured(user, strip, THEME.text)),
        Label("Click an axis to show another variable", user.find("spin ω").move(-6, 0).midleft),
        Label("The greedy action on this side", user.find("push ←").move(-6, 0).midleft),
        Label("The dashed line is the mark for “solved”", (plot.frame.x + 10, float(plot.y(solved)))),
    ]
    right = [
        Label("The strongest waves that the features add up to", text_in(user, "Fourier", rooms.world)),
        Label("The colour is the best Q in each state", chart.move(-20, -20).bottomright),
        Label("The episode's latest steps", coloured(user, chart, THEME.better)),
        Label("This model moves its weights w along the features x", rooms.equation.move(-4, -30).bottomright),
    ]
    return labelled(user, left, right, panel_area(user))


def graph_panel() -> Surface:
    user = User("commute", "classic", size=WINDOW).learn(300).press("n").rest()
    world, home = layout.rooms(panel_area(user)).world, user.find("home")
    to_station = FRect(user.find("r −1").right + 10, world.y, 2, world.h)  # One bold curve crosses this strip.
    to_work = user.find("67%, r −2").move(0, -16).inflate(0, 4)
    left = [
        Label("An outcome's chance and reward", user.find("33%, r −1").move(-6, 0).midleft),
        Label("The greedy action's curves are bold", coloured(user, to_station, THEME.text)),
        Label("A state, with its best Q", home.move(-10, 6).midleft),
        Label("An action, with its Q and latest δ", user.find("drive").move(-24, 14).midleft),
    ]
    right = [
        Label("The blue band is the step just taken", coloured(user, to_work, THEME.text)),
        Label("A terminal state", user.find("work").move(9, 6).midright),
    ]
    return labelled(user, left, right, world.inflate(16, 0))


def marks() -> Surface:
    """One small maze for each algorithm that has marks of its own."""
    tiles = [
        tile(
            "--lambda 0.9",
            "Green dots are traces, and outlines are the cells that changed.",
            lambda marks: len({trace.spot.place for trace in marks.traces}) > 3,
        ),
        tile(
            "--rule monte-carlo",
            "The green line joins the steps that wait for their return.",
            lambda marks: marks.path and len({dot.place for dot in marks.path.dots}) > 3 and not marks.path.carried,
        ),
        tile(
            "--rule sarsa --n-step 3",
            "The n steps lead from the outlined wedge to the green cell.",
            lambda marks: marks.path and len({tag.at for tag in marks.path.counts} - {marks.updated.spot.place}) == 3,
        ),
        tile(
            "--rule dyna-q",
            "Diamonds are planned updates. The grey ones changed little.",
            lambda marks: len(marks.planning.changed) > 3 and marks.planning.unchanged,
        ),
        tile("--rule dyna-q-plus", "Green bars are the bonuses of moves that have long been untried."),
        tile(
            "--rule prioritized-sweeping",
            "Round numbers are the queue of updates to plan next.",
            lambda marks: len(marks.planning.queued) > 2,
            steps=0,
        ),
        tile("--rule double-q", "Q₁ is teal and Q₂ is pink. A wedge's colour is their mean.", steps=1500),
        tile("--rule actor-critic", "Each arrow's area is the chance of that move.", steps=600),
        tile(
            "--rule prediction --policy lookahead",
            "The agent tries each move for its r + γV(s′). The best is green.",
            lambda marks: marks.lookahead and len(marks.lookahead.worth) == 4,
        ),
    ]
    width, height = tiles[0].size
    sheet = blank_surface((3 * width, 3 * height))
    sheet.blits([(each, (index % 3 * width, index // 3 * height)) for index, each in enumerate(tiles)])
    return sheet


def tile(flags: str, words: str, wanted: Wanted = bool, steps: int = 200) -> Surface:
    settings = {name.replace("-", "_"): value for name, value in re.findall(r"--(\S+) (\S+)", flags)}
    user = User("classic", "classic", size=WINDOW, slip=0, **settings).learn(steps)
    step_until(user, wanted)
    area = user.grid().inflate(8, 8)
    canvas = new_canvas(area.w + 16, area.h + 100)
    canvas.text(flags, 12, 24, TYPE_SIZE + 2, LEADER, face="mono")
    canvas.surface.blit(cut(user, area), canvas.pixels(FRect(8, 38, 0, 0)))
    canvas.paragraph(words, FRect(12, area.h + 40, area.w - 8, 50), TYPE_SIZE + 3)
    return canvas.surface


def labelled(user: User, left: Sequence[Label], right: Sequence[Label], area: FRect) -> Surface:
    """That area of the window, with each label in a margin and a line from it to its mark."""
    canvas = new_canvas(area.w + 2 * MARGIN, area.h + 20)
    canvas.surface.blit(cut(user, area), canvas.pixels(FRect(MARGIN, 10, 0, 0)))
    for labels, edge, outwards, align in (left, MARGIN, -1, RIGHT), (right, MARGIN + area.w, 1, LEFT):
        free = 8.0  # The labels above reach down to here.
        for words, (x, y) in sorted(labels, key=lambda label: label.target[1]):
            x, y, lines = x - area.x + MARGIN, y - area.y + 10, canvas.wrap(words, MARGIN - 34, TYPE_SIZE)
            top = max(y - len(lines) * LINE / 2, free)
            free = top + (len(lines) + 0.6) * LINE
            for number, line in enumerate(lines):
                canvas.text(line, edge + 24 * outwards, top + (number + 0.5) * LINE, TYPE_SIZE, align=align)
            canvas.path([(edge + 18 * outwards, top + len(lines) * LINE / 2), (edge, y), (x, y)], LEADER, 1.3)
            canvas.dot(x, y, 3.5, LEADER)
    return canvas.surface


def new_canvas(width: float, height: float) -> Canvas:
    canvas = Canvas(blank_surface((round(width * SCALE), round(height * SCALE))), THEME)
    canvas.scale = SCALE
    canvas.surface.fill(THEME.backdrop)
    return canvas


def cut(user: User, area: FRect) -> Surface:
    return user.session.surface.subsurface(user.session.canvas.pixels(area))


# Finding things in the window


def step_until(user: User, wanted: Wanted) -> None:
    """Takes single steps until the maze has the marks that a picture needs."""
    for _ in range(MOST_STEPS):
        if wanted(user.press("n").rest().view.world.marks):
            return
    raise SystemExit(f"The marks that a picture needs did not appear in {MOST_STEPS} steps.")


def panel_area(user: User) -> FRect:
    return layout.screen(user.session.canvas.area, len(user.app.panels), captioned=False).panels[user.app.focus]


def grid_of(user: User) -> Grid:
    """The grid on which the first panel's maze is drawn."""
    return calls(user, Grid, "centre")[0][0]


def text_in(user: User, start: str, room: FRect) -> Point:
    """The point just after the text in that room which starts so."""
    return (
        next(area for text, area in user.texts() if text.startswith(start) and room.colliderect(area))
        .move(7, 0)
        .midright
    )


def coloured(user: User, area: FRect, colour: Colour) -> Point:
    """The point of that area whose colour is nearest."""
    distances = np.abs(user.pixels(area).astype(int) - colour).sum(axis=2)
    row, column = np.unravel_index(distances.argmin(), distances.shape)
    return area.x + column / SCALE, area.y + row / SCALE


def calls(user: User, owner: type, method: str) -> list[tuple[Any, ...]]:
    """The arguments of each call to a drawing method, while the window is drawn afresh."""
    with mock.patch.object(owner, method, autospec=True, side_effect=getattr(owner, method)) as spy:
        user.resize(WINDOW)
    return [call.args for call in spy.call_args_list]


# Pictures of the whole window


def after_learning(world: str, steps: int, keys: str = "n", **settings: str) -> Surface:
    return User(world, **settings).learn(steps).press(keys).rest().session.surface


def handout_page(lesson: str, scene: int) -> Surface:
    app = launch_lesson(lesson, autoplay=True, scene=scene - 1)
    app.theme = "light"
    return next(scene_ends(Session(app, blank_surface((1280, 720)))))[0]


# Pictures that a command writes


def tdlab(command: str, picture: Path) -> None:
    """Runs a command, with the picture's path as its last argument."""
    subprocess.run([sys.executable, DOCS.parent / "main.py", *shlex.split(command), picture], check=True)


def copy_example(page: str, language: str, name: str) -> None:
    """Writes a page's first example in that language to the working folder."""
    text = (DOCS / page).read_text(encoding="utf-8")
    Path(name).write_text(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)[0], encoding="utf-8")


def figures() -> None:
    for name in SCRIPTS:
        tdlab(f"figure {name}", picture := DOCS / "figures" / script_path(name).with_suffix(".png").name)
        shrink(picture, times=2)  # The gallery shows them side by side.


def shrink(picture: Path, times: int = 1) -> None:
    """A palette makes the file about a third of the size."""
    colours = Image.open(picture).convert("RGB").reduce(times)
    colours.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(picture, optimize=True)


EXAMPLES = [
    ("homework.md", "python", "lake.py"),
    ("writing-lessons.md", "toml", "detour.toml"),
    ("features.md", "python", "near.py"),
    ("mazes.md", "maze", "risky.txt"),
    ("graphs.md", "csv", "repair.txt"),
]
DRAWN = {
    "maze-panel.png": maze_panel,
    "cartpole-panel.png": cartpole_panel,
    "graph-panel.png": graph_panel,
    "marks.png": marks,
    "steering.png": partial(after_learning, "classic", 1500, "c o"),
    "inside.png": partial(after_learning, "cartpole", 300, "y n n n", agent="linear", features="raw"),
    "inside-network.png": partial(after_learning, "cartpole", 3000, "y n n n", agent="neural"),
    "features.png": partial(after_learning, "classic", 30_000, features="near.py"),
    "gymnasium.png": partial(after_learning, "gym:MountainCar-v0", 20_000),
    "handout.png": partial(handout_page, "cliff", 6),
}
WRITTEN = {
    "demo.gif": "record --size 960x540 --fps 10 --seconds 10",
    "lesson.png": "--lesson update --scene 8 --headless --frames 300 --screenshot",
    "detour.png": "--lesson detour.toml --scene 3 --headless --frames 60 --screenshot",
    "watch.png": "watch lake.py --headless --speed 256 --frames 500 --screenshot",
    "train.png": "train --world classic --steps 20000 --plot",
    "sweep.png": "sweep --world cliff --seeds 30 --episodes 200 --rule q-learning,sarsa --plot",
    "maze.png": "solve --world risky.txt --plot",
    "graph.png": "solve --world repair.txt --plot",
}


def make(name: str) -> None:
    picture = PICTURES / name
    if name in DRAWN:
        pygame.image.save(DRAWN[name](), picture)
    else:
        tdlab(WRITTEN[name], picture)
    if picture.suffix == ".png":
        shrink(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*DRAWN, *WRITTEN, "figures"]))
    names = parser.parse_args().names or [*DRAWN, *WRITTEN]
    if unknown := set(names) - {*DRAWN, *WRITTEN, "figures"}:
        parser.error(f"there is no picture called {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for example in EXAMPLES:
            copy_example(*example)
        for name in names:
            print(name, flush=True)
            if name == "figures":
                figures()
            else:
                make(name)


if __name__ == "__main__":
    main()
