"""Things that can be clicked, each with the command that it gives."""

from typing import Any, NamedTuple

Command = tuple[Any, ...]  # A command's name, then its arguments.


class Button(NamedTuple):
    label: str
    command: Command
    lit: bool = False
    key: str = ""  # The key that does the same.
    tip: str | None = None


class Track(NamedTuple):
    """The values along a slider."""

    low: float
    high: float
    decimals: int
    curve: float = 1  # Above 1, small values get more of the track.

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0) ** (1 / self.curve)

    def value(self, share: float) -> float:
        return round(self.low + share**self.curve * (self.high - self.low), self.decimals or None)


class Slider(NamedTuple):
    label: str
    effect: str
    shown: str
    share: float  # Where the knob is, from 0 to 1.
    began: float  # Where it was before any decay.
    track: Track
    command: Command  # The slider's value is added to this command as its last argument.


class Stepper(NamedTuple):
    label: str
    value: str
    less: Command
    more: Command
    wide: bool = False


class Sliders(NamedTuple):
    tabs: tuple[Button, ...]
    sliders: tuple[Slider, ...]


class Drawer(NamedTuple):
    """Every setting that is in use."""

    tabs: tuple[tuple[str, tuple[Button, ...]], ...]
    sliders: tuple[Slider, ...]
    switches: tuple[Button, ...]


class Tools(NamedTuple):
    """The maze editor's tools."""

    hint: str
    brushes: tuple[Button, ...]
    steppers: tuple[Stepper, ...]
    actions: tuple[Button, ...]


class MenuItem(NamedTuple):
    label: str
    command: Command
    group: str = ""  # Its heading. A group's items are listed together.
    summary: str = ""
    section: str = ""  # Its section of Sutton and Barto's book.
    why_not: str | None = None  # Why it cannot be chosen here.
    in_use: bool = False
    done: bool = False  # A lesson that has been finished.
