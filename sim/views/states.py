"""A finite world whose states lie along one axis, as a graph, a table or a chain shows it."""

from typing import NamedTuple

from agents.values.model import Array
from sim.views.cells import CellValues, pill
from sim.views.charts import Axes, Band, Curve, WeightCurves
from sim.views.graph.layout import Diagram
from sim.views.ink import Ink, Label
from sim.views.marks import Highlight, Mark, Spot
from sim.views.maze import Direction


class StateValues(NamedTuple):
    """Arrays by state, and then by action. Where V is learned, `values`, `tried` and `errors` have one column."""

    cells: CellValues  # The same values as a map of one row.
    names: tuple[str, ...] | None
    actions: tuple[str, ...]
    by_action: bool
    errors: Array | None
    greedy: Array  # Which actions are greedy. Where a state's several actions all tie, none is.
    legal: Array
    live: Array

    @property
    def values(self) -> Array:
        return self.cells.values[0]

    @property
    def summary(self) -> Array:
        return self.cells.summary[0]

    @property
    def tried(self) -> Array:
        return self.cells.tried[0]

    @property
    def chances(self) -> Array | None:
        return None if self.cells.chances is None else self.cells.chances[0]

    def name(self, state: int) -> str:
        return self.names[state] if self.names else str(state)

    def is_wrong(self, state: int) -> bool:
        return self.cells.wrong is not None and bool(self.cells.wrong[0, state])

    def pill(self, state: int, action: int) -> Label | None:
        if self.errors is None or not self.tried[state, action]:
            return None
        return pill(self.errors[state, action], self.cells.error_ink)

    def strength(self, state: int, action: int) -> float:
        """From 0 to 1: a learned policy's chance of the action, or else whether it is greedy. A tie is weak."""
        if self.chances is not None and self.cells.arrows:
            return float(self.chances[state, action])
        return float(self.greedy[state, action]) * (1 if self.greedy[state].sum() == 1 else 0.25)


class StateMove(NamedTuple):
    state: int
    action: int
    next_state: int


class StateMarks(NamedTuple):
    """The marks of the latest step. A state is a column of the map's one row."""

    present: int  # The state that the agent is in.
    move: StateMove | None  # The move that led there.
    travel: float  # How much of that move it has made.
    taken: bool  # Whether the move is marked.
    followed: bool  # Whether its outcome is marked.
    waiting: tuple[Spot, ...] = ()
    traces: tuple[Mark, ...] = ()
    highlights: tuple[Highlight, ...] = ()
    updated: tuple[Mark, ...] = ()
    planned: tuple[Mark, ...] = ()
    successor: int | None = None


class Footing(NamedTuple):
    """The words under a graph, a table or a chain."""

    start_value: str
    trouble: str


class StatesView(NamedTuple):
    """A graph, if it has a diagram and there is room for that, and otherwise a table."""

    states: StateValues
    diagram: Diagram | None
    starts: tuple[int, ...]  # The states that are marked as starts.
    marks: StateMarks | None
    followed: Spot  # A table shows the page that holds this.
    pinned: int | None
    is_pointed_at: bool
    weights: WeightCurves | None
    footing: Footing


class ChainMarks(NamedTuple):
    agent: float
    facing: float
    traces: tuple[Mark, ...] = ()
    waiting: tuple[int, ...] = ()
    updated: tuple[Mark, ...] = ()
    newest: int | None = None  # The state that the last update was about.
    target: tuple[float, Ink] | None = None  # That update's target, with the colour of its δ.
    td_error: Label | None = None


class ChainView(NamedTuple):
    """A chart of value against state, under the row of states itself."""

    states: StateValues
    legend: tuple[Label, ...]
    distance: str
    axes: Axes
    curves: tuple[Curve, ...]
    gap: Band | None  # The band between the values and the true ones.
    faded: Array  # The states whose values nothing has been learned about.
    arrows: tuple[tuple[int, Direction, Ink], ...]
    rewards: tuple[tuple[int, str], ...]  # What each end of the row pays.
    errors: tuple[tuple[int, Label], ...]
    marks: ChainMarks | None
    pointed: tuple[int, ...]  # The states that are pointed at. The numbers shown are those of the first.
    footing: Footing
