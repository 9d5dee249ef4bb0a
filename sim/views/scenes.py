"""A world that is not a maze, as it looks at one moment."""

from typing import NamedTuple

from agents.values.model import Array
from sim.views.ink import Ink, Label


class PoleScene(NamedTuple):
    position: float
    angle: float
    failed: bool
    track_limit: float
    angle_limit: float


class HillScene(NamedTuple):
    """The mountain car, on a road whose height is sin 3x."""

    position: float
    arrived: bool
    ends: tuple[float, float]
    goal: float


class Rendering(NamedTuple):
    """The picture that a world draws of itself."""

    pixels: Array | None  # RGB[row, column, channel]
    failure: str = ""


Scene = PoleScene | HillScene | Rendering


class Force(NamedTuple):
    way: int  # −1 for left and 1 for right.
    ink: Ink


class WorldPicture(NamedTuple):
    scene: Scene | None
    force: Force | None
    lookahead: tuple[tuple[str, Label], ...]  # Each action's name, and its r + γ V(s′).
    total: str  # The return so far.
    total_name: str  # What the return is called in this world.
    readings: tuple[tuple[str, str], ...]  # Each variable's symbol and value.
