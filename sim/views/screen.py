"""A whole frame: the ordinary window, or the hall view."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from sim.views.cards import Card
from sim.views.charts import Chart
from sim.views.controls import Button, Drawer, MenuItem, Sliders, Tools
from sim.views.details import Details
from sim.views.ink import Ink, Label
from sim.views.inside import InsideView, Listing, Unit
from sim.views.marks import Spot
from sim.views.maze import MazeView
from sim.views.models import ModelView
from sim.views.scenes import WorldPicture
from sim.views.slices import PictureAndMap, SliceView
from sim.views.states import ChainView, StatesView

WorldView = MazeView | ChainView | StatesView | PictureAndMap | WorldPicture


Zone = Literal["curve", "keys"] | Unit  # Pointing at one of these brings out more.


class Pointed(NamedTuple):
    """What the pointer is over."""

    panel: int | None
    spot: Spot | None
    zone: Zone | None = None


class Head(NamedTuple):
    title: str
    facts: tuple[str, ...]
    worlds: Button | None = None
    algorithms: Button | None = None
    agents: tuple[Button, ...] = ()
    more: Button | None = None


class PanelView(NamedTuple):
    number: int
    focused: bool
    head: Head
    world: WorldView | InsideView
    side: Details | Tools | None
    card: Card | None
    charts: tuple[Chart, ...]
    controls: Sliders | Drawer | Label | None


class Header(NamedTuple):
    paused: bool
    speed: str
    slower: Button
    faster: Button
    overlays: tuple[Button, ...]


class Notice(NamedTuple):
    text: str
    ink: Ink = "accent"
    choices: tuple[Button, ...] = ()


class KeyHints(NamedTuple):
    keys: tuple[Button, ...]
    spare: tuple[str, ...]  # The keys that a narrow window leaves out, in that order.


class Quiz(NamedTuple):
    """A question's choices, or the box for its number, or what is said of an answer."""

    words: Label
    choices: tuple[Button, ...] = ()
    typed: str | None = None  # What is in the box, if there is one.
    submit: Button | None = None
    earlier: Label | None = None  # What is said of the answer to the question before this one.

    @property
    def is_open(self) -> bool:
        return bool(self.choices) or self.typed is not None


class LessonBar(NamedTuple):
    title: str
    scene: int
    scenes: int
    caption: Label
    buttons: tuple[Button, ...]  # Leave, Back and Next. A video has none.
    notice: Notice | None
    heading: str = ""  # The heading of a scene that opens or sums up the lesson.
    quiz: Quiz | None = None


class Help(NamedTuple):
    title: str
    about: str
    groups: tuple[tuple[str, tuple[Button, ...]], ...]


class Menu(NamedTuple):
    title: str
    hint: str
    columns: int = 2
    wide: bool = False
    items: tuple[MenuItem, ...] = ()
    highlighted: int = 0


class Question(NamedTuple):
    title: str
    words: str
    answers: tuple[Button, ...]


class WindowView(NamedTuple):
    header: Header
    panels: tuple[PanelView, ...]
    footer: Notice | KeyHints | LessonBar | Quiz
    dialog: Help | Menu | Question | None


class PanelName(NamedTuple):
    name: str
    progress: str
    ink: Ink | None  # The ink of its curve in a shared chart.


Part = WorldView | InsideView | Listing | SliceView | Card | Details | ModelView | Chart | PanelName | str


class HallView(NamedTuple):
    title: str
    progress: str
    layout: tuple[str, ...]  # The names of the parts that are shown.
    aspects: tuple[tuple[int, float | None], ...]  # For each panel, its world's width over its height.
    parts: Mapping[tuple[int | None, str], Part]  # By panel, or None for all, and by name.
    glide: float  # How far the parts have moved to their present places.
    lesson: LessonBar | None
    notice: Notice | None
    quiz: Quiz | None = None  # It is given while the class is being asked, outside a lesson.
