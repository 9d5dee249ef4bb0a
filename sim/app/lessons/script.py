"""The lesson file's format. It is data: these are all the things that a lesson can ask for."""

import difflib
import re
import tomllib
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sim.app.editing import TOOLS
from sim.app.hall import PARTS
from sim.app.lessons.caption_values import UPDATE_TERMS
from sim.app.panel import OVERLAYS
from sim.app.step_animation import SEQUENCE
from sim.app.value_iteration import METHODS
from sim.errors import InputError
from sim.worlds.maze.maze import ARROWS, MAX_SIDE

MAX_BYTES = 1_000_000
MAX_STEPS = 500
MAX_CAPTION = 260
MAX_SPEECH = 2000
MAX_COUNT = 10**9
WORDS_A_SECOND = 3.0
MOVING_SECONDS = 4.0
THINKING_SECONDS = 4.0
# A caption's numbers that follow from the last update's result.
ANSWER = re.compile(r"\{\w*(target|_error|q_after|distance|(?<!next_)(?<!exact_)value)\}")
MOVES = dict(zip(("left", "down", "right", "up"), ARROWS, strict=True))


def _words(value: Any) -> Any:
    """Reads "up up", "up, up" and ["up", "up"] alike."""
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


def _one_line(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return " ".join("".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in value).split())


def _word_count(text: str) -> float:
    """Chinese and Japanese have no spaces, and about two characters to a word."""
    return len(text.split()) + sum(unicodedata.east_asian_width(letter) == "W" for letter in text) / 2


def _cells(value: Any) -> Any:
    """Reads one cell as a list of one."""
    return [value] if isinstance(value, list) and value and not isinstance(value[0], list) else value


def _method(value: Any) -> Any:
    """`iterate = true` is value iteration."""
    return "value" if value is True else value


def _whole(value: Any) -> Any:
    """TOML reads 1e6 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Words, OneLine = BeforeValidator(_words), BeforeValidator(_one_line)
Count = Annotated[int, Field(ge=1, le=MAX_COUNT), BeforeValidator(_whole)]
Place = Annotated[list[Annotated[int, Field(ge=1, le=MAX_SIDE)]], Field(min_length=2, max_length=2)]
Places = Annotated[list[Place], Field(max_length=1000), BeforeValidator(_cells)]
Overlays = Annotated[list[Literal[OVERLAYS]], Words]  # type: ignore[valid-type]


class StrictTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class WorldEntry(StrictTable):
    """A [[world]]. Its other keys are settings."""

    model_config = ConfigDict(extra="allow")

    name: str | None = None
    maze: str | None = None
    title: Annotated[str, OneLine] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.name is None) == (self.maze is None):
            raise ValueError('it needs either a name, such as name = "classic", or a maze')
        return self


class Step(StrictTable):
    """A [[step]]. Its changes are made in this order, then its caption appears, and then it moves."""

    panel: Annotated[int, Field(ge=1)] | None = None
    enlarge: bool | None = None
    view: Annotated[list[Literal[PARTS]], Words] = []  # type: ignore[valid-type]
    agent: str | None = None
    set: dict[str, Any] = {}
    edit: dict[Literal[tuple(TOOLS)], Places] = {}  # type: ignore[valid-type]
    reset: bool = False
    greedy: bool | None = None
    iterate: Annotated[Literal[(False, *METHODS)] | None, BeforeValidator(_method)] = None  # type: ignore[valid-type]
    show: Overlays = []
    hide: Overlays = []
    point: Annotated[list[int] | None, BeforeValidator(lambda value: [] if value is False else value)] = None
    say: Annotated[str, Field(min_length=1, max_length=MAX_CAPTION), OneLine] | None = None
    speak: Annotated[str, Field(max_length=MAX_SPEECH), OneLine] | None = None
    steps: Count | None = None
    episodes: Count | None = None
    speed: Annotated[float, Field(gt=0, le=1e6)] | None = None
    drive: Annotated[list[Literal[tuple(MOVES)]], Field(max_length=1000), Words] = []  # type: ignore[valid-type]
    term: Literal[SEQUENCE] | None = None  # type: ignore[valid-type]
    ask: bool = False
    seconds: Annotated[float, Field(ge=0, le=3600)] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(map(bool, (self.steps, self.episodes, self.speed, self.drive))) > 1:
            raise ValueError("it can have only one of steps, episodes, speed and drive")
        if self.term and (self.episodes or self.speed or (self.steps or len(self.drive)) > 1):
            raise ValueError("term holds a single update, so it goes with one step or none")
        quotes_update = any(f"{name}}}" in (self.say or "") for name in UPDATE_TERMS)
        if self.term and self.moves and quotes_update:
            raise ValueError("its caption would quote the update before the one shown; move in the step before it")
        if self.ask and (self.term or (self.steps or len(self.drive)) != 1):
            raise ValueError("ask hides a single update, so it goes with steps = 1 or a drive of one move, and no term")
        if self.ask and (given := ANSWER.search(f"{self.say} {self.speak}")):
            raise ValueError(f"{given[0]} would give the answer away; quote it in the next step")
        if self.speak is not None and not self.say:
            raise ValueError("speak is said in place of a caption, so it goes with say")
        if self.point and len(self.point) != 2:
            raise ValueError("point is [row, column], or false to stop pointing")
        return self

    @property
    def moves(self) -> bool:
        return bool(self.steps or self.episodes or self.speed or self.drive)

    @property
    def implied_view(self) -> tuple[str, ...] | None:
        """For a lesson that chooses no views: what this step is most likely about, if that shows."""
        if self.term or self.drive or self.iterate or self.steps == 1:
            return "world", "map", "formula"
        if "expected" in self.show:
            return "world", "map", "errors"
        if self.point:
            return "world", "map", "details"
        return ("world", "map", "curve") if self.moves or {"band", "exact"} & {*self.show} else None

    @property
    def duration(self) -> float:
        """Unless it is given, long enough to read the caption and to see the move."""
        if self.seconds is not None:
            return self.seconds
        reading = round(1.5 + _word_count(self.say) / WORDS_A_SECOND) if self.say else 0.0
        if self.ask:
            return reading + THINKING_SECONDS
        return max(reading, MOVING_SECONDS if self.moves or self.term else 0.0)


class Script(StrictTable):
    title: Annotated[str, Field(min_length=1, max_length=80), OneLine]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    world: Annotated[list[WorldEntry], Field(min_length=1, max_length=3)]
    hall: bool = True
    step: Annotated[list[Step], Field(min_length=1, max_length=MAX_STEPS)]

    @model_validator(mode="after")
    def _questions_are_answered(self) -> Self:
        for number, (step, following) in enumerate(zip(self.step, [*self.step[1:], None], strict=True), 1):
            if step.ask and not (following and following.say and any(each.say for each in self.step[:number])):
                raise ValueError(f"step {number}: ask needs a caption, and a next step whose say gives the answer")
        return self

    @property
    def seconds(self) -> float:
        return sum(step.duration for step in self.step)

    def view_at(self, index: int) -> tuple[str, ...]:
        """What the hall view shows during a step. A choice holds until the next."""
        chooses = any(step.view for step in self.step)
        views = [tuple(step.view) if chooses else step.implied_view for step in self.step[: index + 1]]
        return next(filter(None, reversed(views)), ("world", "map"))

    @property
    def scene_starts(self) -> list[int]:
        """Each caption begins a scene. Steps before the first caption belong to the first scene."""
        return [0, *[index for index, step in enumerate(self.step) if step.say][1:]]


def parse_script(text: str) -> Script:
    try:
        return Script.model_validate(tomllib.loads(text))
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the more useful to hear of.
        raise InputError(_explain(min(error.errors(), key=lambda each: each["type"] != "extra_forbidden"))) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None


def _explain(problem: Any) -> str:
    place, path = "", problem["loc"]
    if len(path) > 1 and isinstance(path[1], int):
        place, path = f"{path[0]} {path[1] + 1}: ", path[2:]
    if not path:
        return place + problem["msg"].removeprefix("Value error, ")
    key, reason = str(path[0]), problem["msg"].replace("Input should", "it should")
    if problem["type"] == "extra_forbidden":
        known = list((Step if place else Script).model_fields)
        close = difflib.get_close_matches(key.lower(), known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
        return f"{place}unknown key {key[:40]!r}; {hint}"
    if key in ("world", "step") and problem["type"] in ("missing", "list_type"):
        return f"a lesson needs at least one [[{key}]], in double brackets"
    if problem["type"] == "missing":
        return f"{place}{key} is missing"
    return f"{place}{key} cannot be {repr(problem['input'])[:40]}: {reason[:1].lower()}{reason[1:]}"
