"""Reads a frame as a person does: by what stands under, beside or inside what, and never by a fixed position."""

import itertools
import re

import numpy as np
from pygame import FRect
from user import User

from sim import api

NUMBER = re.compile(r"[+−-]?\d*\.?\d+(?:e\d+)?")
SIDES = "←↓→↑"


def opened(learner, folder, **options):
    """A window that shows this run."""
    learner.save(folder / "shown.tdlab")
    return User("classic", drawn=False, **options).drop(folder / "shown.tdlab").start_drawing()


def wanderer(world="classic", **settings):
    """It has tried every move, and its values are still rough. It stands on an exit, where it hides no number."""
    exploring = {} if settings.get("rule") == "prediction" else {"epsilon": 1}
    return api.make(world, **exploring | {"alpha": 0.5} | settings).train(episodes=80)


def maze_file(folder, text):
    (folder / "maze.txt").write_text(text, encoding="utf-8")
    return str(folder / "maze.txt")


def numbers(text):
    return [float(each.replace("−", "-")) for each in NUMBER.findall(text)]


def number(text):
    (only,) = numbers(text)
    return only


def starting(marks, words):
    return next(mark for mark in marks if mark.text.startswith(words))


def inside(marks, area, kind="text"):
    return [mark for mark in marks if mark.kind == kind and area.collidepoint(mark.area.center)]


def nearest(marks, area, down, right):
    """The texts in one direction from an area, nearest first."""
    far = 10_000
    beam = FRect(area.x, area.centery + min(down, 0) * far, area.w, far)
    if right:
        beam = FRect(area.centerx + min(right, 0) * far, area.y, far, area.h)
    found = [mark for mark in marks if mark.kind == "text" and mark.area != area and beam.colliderect(mark.area)]
    return sorted(found, key=lambda mark: down * mark.area.centery + right * mark.area.centerx)


def labelled(marks, label):
    return next(mark.area for mark in marks if mark.text == label)


def beside(marks, label):
    return nearest(marks, labelled(marks, label), 0, 1)[0].text


def slider_value(marks, label):
    """It stands after the words on what the setting does."""
    return number(nearest(marks, labelled(marks, label), 0, 1)[1].text)


def above(marks, label):
    return nearest(marks, starting(marks, label).area, -1, 0)[0].text


def column(marks, heading):
    """The inspector's numbers for ←, ↓, → and ↑."""
    row = labelled(marks, "visits" if any(mark.text == "visits" for mark in marks) else "exact")
    top = next(mark.area for mark in marks if mark.text == heading and mark.area.centery == row.centery)
    return [number(mark.text) for mark in nearest(marks, top, 1, 0)[:4]]


def side_of(square, point):
    right, down = point[0] - square.centerx, point[1] - square.centery
    return ("←" if right < 0 else "→") if abs(right) > abs(down) else "↑" if down < 0 else "↓"


def towards(square, side, reach=0.35, aside=0.0):
    """A point on one side of a cell."""
    right, down = {"←": (-1, 0), "↓": (0, 1), "→": (1, 0), "↑": (0, -1)}[side]
    x, y = right * reach + down * aside, down * reach - right * aside
    return square.centerx + x * square.w, square.centery + y * square.h


def four_numbers(marks, square):
    """Those on a cell's left, lower, right and upper sides."""
    found = {side_of(square, mark.area.center): number(mark.text) for mark in inside(marks, square)}
    return [found[side] for side in SIDES]


def commonest_colour(pixels):
    colours, counts = np.unique(pixels.reshape(-1, 3), axis=0, return_counts=True)
    return colours[counts.argmax()].astype(int)


def wedge_colour(user, square, side):
    patch = FRect(0, 0, square.w / 4, square.h / 4)
    patch.center = towards(square, side, 0.33)
    return commonest_colour(user.pixels(patch))


def blueness(colour):
    return int(colour[2]) - int(colour[0])


def arrow_direction(ink):
    """An arrow is longer than it is wide, and its head holds more ink than its tail."""
    rows, columns = np.nonzero(ink > ink.max() / 4)
    ink = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    along, sides = (ink.sum(axis=0), "←→") if ink.shape[1] > ink.shape[0] else (ink.sum(axis=1), "↑↓")
    return sides[int(np.average(np.linspace(-1, 1, len(along)), weights=along) > 0)]


def arrows(user, cells):
    """Where each cell's arrow points. An arrow is whatever the A key takes away."""
    squares = [user.square(*cell) for cell in cells]
    shown = [user.pixels(square).astype(int) for square in squares]
    user.press("a")
    inks = [np.abs(before - user.pixels(square)).sum(axis=2) for before, square in zip(shown, squares, strict=True)]
    user.press("a")
    return [arrow_direction(ink) if ink.any() else None for ink in inks]


def overlapping(texts):
    """The pairs of texts that touch, out of some that are each given with an area."""
    pairs = itertools.combinations(texts, 2)
    return [(one, other) for (one, first), (other, second) in pairs if first.inflate(-1, -1).colliderect(second)]
