"""The interface that a learner, exact sweeps and a script share: they advance, step back, reset and give views."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from agents.values.model import Array
from sim.app.keys import BINDINGS, button_for
from sim.app.panel import Panel
from sim.app.sources.playback import Playback
from sim.numerals import few_digits, plain
from sim.run.exact_values import ExactValues
from sim.views.cards import Card
from sim.views.cells import CellValues
from sim.views.controls import Button, Sliders
from sim.views.details import CellTable, Column
from sim.views.ink import Label
from sim.views.marks import Spot
from sim.views.screen import Head

AGENT_KEYS = {"1": "Tabular", "2": "Binned", "3": "Linear", "4": "Neural", "5": "Yours"}
Work = Callable[[float], None]  # Learns for up to so many seconds.


class Source(ABC):
    """A source holds nothing of its own, so one can be made whenever it is needed."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel

    # Time

    @property
    @abstractmethod
    def steps(self) -> int:
        """How many steps, or sweeps, it has made."""

    @property
    @abstractmethod
    def stopped(self) -> bool: ...

    @property
    @abstractmethod
    def real_seconds(self) -> float:
        """How long one step lasts at speed ×1."""

    @abstractmethod
    def step(self) -> None:
        """Takes one step now, or says why it cannot."""

    @abstractmethod
    def advance(self, steps: int) -> Work | None:
        """Takes as many of these steps as suit one frame, or returns them as work if they would hold it up."""

    @abstractmethod
    def back(self) -> None: ...

    @abstractmethod
    def reset(self) -> None: ...

    # Views

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def progress(self) -> str:
        """How far it has got in words, such as "episode 12"."""

    @property
    def why_no_values(self) -> str | None:
        return None

    @property
    @abstractmethod
    def by_action(self) -> bool:
        """Whether it has a value for each action, or one for each state."""

    @property
    @abstractmethod
    def goal(self) -> ExactValues | None:
        """The exact values that it is heading for, if they are known."""

    @abstractmethod
    def playback(self) -> Playback | None:
        """How far the picture of the agent's last step has got. None if there is no agent."""

    @abstractmethod
    def head(self) -> Head: ...

    @abstractmethod
    def values(self) -> CellValues:
        """The numbers on its map. The arrays may be the source's own, which change."""

    @abstractmethod
    def subject(self) -> Spot:
        """The cell to show in full: the pinned one, or else the one last updated."""

    @abstractmethod
    def numbers(self, spot: Spot, title: str) -> CellTable:
        """The table of one cell in which the agent can act."""

    @abstractmethod
    def card(self, in_hall: bool) -> Card: ...

    @abstractmethod
    def controls(self) -> Sliders | Label: ...


def cell_name(panel: Panel, at: int) -> str:
    """A cell's name in words. `at` is its place in the value map's arrays, which in a finite world is its state."""
    value_map = panel.live_run.value_map
    if value_map.is_grid:
        row, column = value_map.place(at)
        return f"Row {row + 1}, column {column + 1}"
    if panel.world.state_names:
        return panel.world.state_names[at]
    variables, state = panel.world.variables(panel.settings), value_map.states[at]
    if value_map.bins is None:
        state = np.unravel_index(state, value_map.counts)
    shown = [(variables[axis], state[axis]) for axis in value_map.axes if axis < len(variables)]
    return ", ".join(
        f"{each.symbol} {value if value_map.bins is None else plain(round(value * each.shown_scale, 3))}{each.unit}"
        for each, value in shown
    )


def legal_actions(panel: Panel, state: int) -> list[int]:
    table, every = panel.run.table, list(range(panel.run.actions))
    return every if table is None or table.legal is None else np.flatnonzero(table.legal[state]).tolist() or every


def action_rows(panel: Panel, state: int, chosen: int) -> tuple[Label, ...]:
    names, actions = panel.run.layout.actions_in(panel.settings, state), legal_actions(panel, state)
    return tuple(Label(names[action], "accent" if action == chosen else "text") for action in actions)


def column(heading: str, numbers: Array, known: Array | bool = True, signed: bool = False) -> Column:
    pairs = zip(numbers.tolist(), np.broadcast_to(known, numbers.shape).tolist(), strict=True)
    return Column(heading, tuple(few_digits(number, signed) if seen else "–" for number, seen in pairs))


def world_head(panel: Panel, method: str, facts: tuple[str, ...], more: Button) -> Head:
    """The top of a panel: its world, how far it has got, and the choice of algorithm and agent."""
    agents = (
        button_for(key, name, BINDINGS[key].command[1] == panel.settings.agent)
        for key, name in AGENT_KEYS.items()
        if panel.custom or name != "Yours"
    )
    return Head(panel.world.title, facts, button_for("w"), button_for("u", method), (*agents,), more)
