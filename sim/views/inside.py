"""The inside of a model during one update: three beats, each a card of blocks, and the code that ran."""

from typing import NamedTuple

from agents.values.model import Array
from sim.views.cards import Message, Term, TermGroup
from sim.views.ink import Ink, Label
from sim.views.scenes import WorldPicture


class Symbols(NamedTuple):
    terms: tuple[Term, ...]


class Sum(NamedTuple):
    groups: tuple[TermGroup, ...]


class Entry(NamedTuple):
    text: str
    ink: Ink = "text"
    lit: bool = False


class Sheet(NamedTuple):
    """Numbers in rows and columns. Each row starts with its name."""

    headings: tuple[Label, ...]
    rows: tuple[tuple[Entry, ...], ...]
    totalled: bool = False  # The last row is the sum of the others.
    spare: tuple[int, ...] = ()  # The columns that a narrow card leaves out, in that order.


class Measurement(NamedTuple):
    symbol: str
    value: str
    share: float  # How far along its range it lies.
    bins: int
    lit: int


class Binning(NamedTuple):
    measurements: tuple[Measurement, ...]


class Bowl(NamedTuple):
    """The loss against the estimate. Places are from −1 to 1, with the target at 0."""

    before: float
    after: float | None
    estimate: str
    target: str
    losses: str


class Heat(NamedTuple):
    """A number from −1 to 1 for each place on the map."""

    shares: Array
    blocked: Array  # Where there is no state to have a value.
    marks: tuple[tuple[float, float, Ink], ...]  # Each mark lies a share of the way down the map, and across it.
    aspect: float
    words: str
    inks: tuple[Ink, Ink] = ("worse", "better")


class MemoryStrip(NamedTuple):
    """A replay memory as a strip. Places are shares of the steps that are remembered, counted from the oldest."""

    endings: Array
    drawn: Array


class Batch(NamedTuple):
    """The guesses and targets of a network's batch, in which the real step comes last."""

    guesses: Array
    targets: Array
    ends: tuple[str, str]  # The least and the greatest of them.


class Countdown(NamedTuple):
    share: float
    words: str


class Unit(NamedTuple):
    layer: int  # The first hidden layer is 0.
    number: int


class Wiring(NamedTuple):
    """Some of a network's units, and what flows between them. Each number is from −1 to 1."""

    inputs: tuple[Label, ...]
    hidden: tuple[tuple[Unit, ...], ...]
    outputs: tuple[Label, ...]
    glows: tuple[Array, ...]  # For each layer, the inputs first.
    links: tuple[Array, ...]
    backwards: bool
    pointed: Unit | None


Block = Label | Symbols | Sum | Sheet | Binning | Bowl | Heat | MemoryStrip | Batch | Countdown | Wiring | WorldPicture


class Beat(NamedTuple):
    title: str
    aside: Label
    blocks: tuple[Block, ...]  # A low card leaves out the last of them.


class CodeLine(NamedTuple):
    text: str
    ran: bool
    value: Label | None = None
    file: str = ""  # It is given on a function's first line.


class Listing(NamedTuple):
    lines: tuple[CodeLine, ...]
    lit: int | None


class InsideView(NamedTuple):
    beats: tuple[Beat, ...] | Message
    playing: int | None  # The beat that has been reached. None if the whole update is shown at once.
    sentence: str
    code: Listing | None
