"""Reads the ordinary window's formula as a person does: each symbol, with the number that stands under it."""

from typing import NamedTuple
from unittest import mock

from pygame import FRect
from reading import inside, nearest, number

from sim.ui.panels import equation_layout


class Column(NamedTuple):
    tex: str
    text: str
    colour: tuple | None

    @property
    def number(self):
        return number(self.text)


def symbols_and_marks(user):
    symbols, draw = [], equation_layout.draw_formula

    def note(canvas, terms, *more):
        area = draw(canvas, terms, *more)
        symbols.extend((term, area) for term in terms)
        return area

    with mock.patch.object(equation_layout, "draw_formula", note):
        return symbols, user.marks()


def equations(user):
    """The error's columns and the update's. Each begins with its result and its = or ≈, and has no other operators."""
    symbols, marks = symbols_and_marks(user)
    columns = [
        Column(term.tex, nearest(marks, area, 1, 0)[0].text, term.ink and user.session.canvas.colour(term.ink))
        for term, area in symbols
        if term.tex not in "+−"
    ]
    cut = next((index - 1 for index, each in enumerate(columns) if each.tex == "←"), len(columns))
    return columns[:cut], columns[cut:]


def sweep_sum(user):
    """The numbers under a sweep's formula."""
    symbols, marks = symbols_and_marks(user)
    formula = symbols[0][1]
    below = FRect(formula.x - 1, formula.bottom, user.session.canvas.area.w, 45)
    return "".join(mark.text for mark in inside(marks, below))
