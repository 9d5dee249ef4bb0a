"""One cell in full, and what else may stand beside a map."""

from typing import NamedTuple

from sim.views.cells import ColourKey
from sim.views.ink import Ink, Label
from sim.views.models import ModelView


class Column(NamedTuple):
    heading: str
    numbers: tuple[str, ...]
    ink: Ink = "soft"


class Bar(NamedTuple):
    label: str
    share: float
    number: str


class CellTable(NamedTuple):
    title: str
    note: str = ""  # Why the cell has no values.
    rows: tuple[Label, ...] = ()  # A line for each action. V's has no name, and a learned policy's come under it.
    columns: tuple[Column, ...] = ()  # The first holds the values.
    tried: tuple[bool, ...] = ()
    chances: tuple[Bar, ...] = ()
    errors: tuple[Label, Label] | None = None  # Sampled δ and expected δ.


class Outcomes(NamedTuple):
    title: str
    bars: tuple[Bar, ...]


class StartValue(NamedTuple):
    """What the greedy policy is really worth, beside the best one."""

    lines: tuple[tuple[str, Label], ...]


class Queue(NamedTuple):
    bars: tuple[Bar, ...]


class Guide(NamedTuple):
    """How to read a cell."""

    letter: str
    by_action: bool
    sentences: tuple[Label, ...]


class Details(NamedTuple):
    cell: CellTable | None
    more: Outcomes | StartValue | Queue | Guide | ModelView | None
    key: ColourKey | None = None
