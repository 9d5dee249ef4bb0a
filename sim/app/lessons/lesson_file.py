"""The lesson file's format. It is data: these are all the things that a lesson can ask for."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sim.app.editing import TOOLS
from sim.app.exact_sweeps import METHODS
from sim.app.hall import PARTS
from sim.app.lessons import caption_values
from sim.app.panel import OVERLAYS
from sim.app.step_animation import SEQUENCE
from sim.errors import InputError
from sim.worlds.maze.maze import ARROWS, MAX_SIDE

MAX_STEPS = 500
MAX_CAPTION = 260
MAX_SPEECH = 2000
MAX_CHOICES, MAX_CHOICE = 4, 40
MAX_COUNT = 10**9
MAX_SEEDS = 200
WORDS_A_SECOND = 3.0
MOVING_SECONDS = 4.0
THINKING_SECONDS = 4.0
# A caption's numbers that follow from the last update's result.
ANSWER = re.compile(r"\w*(target|_error|q_after|distance|(?<!next_)(?<!exact_)value)")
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


def _pointed(value: Any) -> Any:
    """`point = false` points at no cells."""
    return [] if value is False else _cells(value)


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
ChoiceText = Annotated[str, Field(min_length=1, max_length=MAX_CHOICE), OneLine]
Overlays = Annotated[list[Literal[OVERLAYS]], Words]  # type: ignore[valid-type]


class StrictTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class WorldEntry(StrictTable):
    """A [[world]]. Its other keys are settings."""

    model_config = ConfigDict(extra="allow")

    name: str | None = None
    maze: str | None = None
    title: Annotated[str, OneLine] | None = None


class LessonStep(StrictTable):
    """A [[step]]. Its changes are made in this order, then its caption appears, and then it moves."""

    panel: Annotated[int, Field(ge=1)] | None = None
    enlarge: bool | None = None
    view: Annotated[list[Literal[PARTS]], Words] = []  # type: ignore[valid-type]
    world: str | None = None
    agent: str | None = None
    set: dict[str, Any] = {}
    edit: dict[Literal[tuple(TOOLS)], Places] = {}  # type: ignore[valid-type]
    reset: bool = False
    greedy: bool | None = None
    iterate: Annotated[Literal[(False, *METHODS)] | None, BeforeValidator(_method)] = None  # type: ignore[valid-type]
    show: Overlays = []
    hide: Overlays = []
    point: Annotated[list[list[int]] | None, Field(max_length=1000), BeforeValidator(_pointed)] = None
    card: Literal["question", "learned"] | None = None
    say: Annotated[str, Field(min_length=1, max_length=MAX_CAPTION), OneLine] | None = None
    speak: Annotated[str, Field(max_length=MAX_SPEECH), OneLine] | None = None
    steps: Count | None = None
    episodes: Count | None = None
    speed: Annotated[float, Field(gt=0, le=1e6)] | None = None
    drive: Annotated[list[Literal[tuple(MOVES)]], Field(max_length=1000), Words] = []  # type: ignore[valid-type]
    term: Literal[SEQUENCE] | None = None  # type: ignore[valid-type]
    move_first: bool = False
    seeds: Annotated[int, Field(ge=2, le=MAX_SEEDS)] | None = None
    ask: bool = False
    choices: Annotated[list[ChoiceText], Field(min_length=2, max_length=MAX_CHOICES)] = []
    answer: Any = None
    seconds: Annotated[float, Field(ge=0, le=3600)] | None = None

    def mistakes(self) -> Iterator[str]:
        """The mistakes of keys that do not go together, and those within the caption."""
        count = self.steps or len(self.drive)
        if sum(map(bool, (self.steps, self.episodes, self.speed, self.drive))) > 1:
            yield "it can have only one of steps, episodes, speed and drive"
        if self.term and (self.episodes or self.speed or count > 1):
            yield "term holds a single update, so it goes with one step or none"
        if self.ask and (self.moves or self.answer is None) and (self.term or count != 1):
            yield "ask hides a single update, so it goes with steps = 1 or a drive of one move, and no term"
        if self.move_first and not (self.moves and self.say):
            yield "move_first needs a say, and one of steps, episodes, speed and drive"
        if self.seeds and (not self.say or (self.moves and not self.move_first)):
            yield "seeds shows runs that have been made, so it needs a say, and move_first if the step moves"
        if self.seeds and (self.hides or isinstance(self.answer, str)):
            yield "a question that goes with seeds needs choices, and no move"
        if self.card and not self.say:
            yield "card needs a say"
        if any(len(cell) != 2 for cell in self.point or ()):
            yield "point is [row, column], a list of those, or false to stop pointing"
        if self.speak is not None and not self.say:
            yield "speak is said in place of a caption, so it goes with say"
        yield from caption_values.mistakes(self.say or "")
        yield from (f"speak: {words}" for words in caption_values.mistakes(self.speak or ""))
        yield from self._mistakes_in_question()

    def _mistakes_in_question(self) -> Iterator[str]:
        for name in self.quoted_names:
            if name == self.answer or (self.hides and ANSWER.fullmatch(name)):
                yield f"{{{name}}} would give the answer away; quote it in the next step"
        for choice in self.choices:
            yield from caption_values.mistakes(choice)
            if caption_values.quoted_names(choice):
                yield "a choice cannot quote a number"
        if self.choices:
            if type(self.answer) is not int or not 1 <= self.answer <= len(self.choices):
                yield f"choices need an answer from 1 to {len(self.choices)}"
        elif isinstance(self.answer, str):
            yield from filter(None, [caption_values.name_mistake(self.answer)])
        elif self.answer is not None:
            yield 'answer is the name of a number, such as "td_error", or else counts among choices'

    @property
    def quoted_names(self) -> list[str]:
        return [name for words in (self.say, self.speak) for name in caption_values.quoted_names(words or "")]

    @property
    def asks(self) -> bool:
        return self.ask or self.answer is not None

    @property
    def hides(self) -> bool:
        """Whether its update's result is kept back until the next scene."""
        return self.ask and self.moves

    @property
    def moves_first(self) -> bool:
        """Whether it moves before its caption appears. A caption that quotes a held update can mean no other."""
        names = map(caption_values.without_side, self.quoted_names)
        quotes_held_update = bool(self.term) and any(name in caption_values.UPDATE_TERMS for name in names)
        return self.moves and (self.move_first or self.ask or quotes_held_update)

    @property
    def moves(self) -> bool:
        return bool(self.steps or self.episodes or self.speed or self.drive)

    @property
    def implied_view(self) -> tuple[str, ...] | None:
        """The parts that this step is most likely about, for a lesson that chooses no views.

        It is None if nothing tells.
        """
        if self.term or self.drive or self.iterate or self.steps == 1:
            return "world", "map", "formula"
        if "expected" in self.show:
            return "world", "map", "errors"
        if self.point:
            return "world", "map", "details"
        return ("world", "map", "curve") if self.moves or {"band", "exact"} & {*self.show} else None

    @property
    def duration(self) -> float:
        """The step's seconds. Unless they are given, they are enough to read the caption and to see the move."""
        if self.seconds is not None:
            return self.seconds
        reading = round(1.5 + _word_count(self.say) / WORDS_A_SECOND) if self.say else 0.0
        if self.asks:
            return reading + round(_word_count(" ".join(self.choices)) / WORDS_A_SECOND) + THINKING_SECONDS
        return max(reading, MOVING_SECONDS if self.moves or self.term else 0.0)


class LessonFile(StrictTable):
    title: Annotated[str, Field(min_length=1, max_length=80), OneLine]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    world: Annotated[list[WorldEntry], Field(min_length=1, max_length=3)]
    hall: bool = True
    next: str | None = None
    step: Annotated[list[LessonStep], Field(min_length=1, max_length=MAX_STEPS)]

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
        """The first step of each scene.

        Each caption begins one, and steps before the first caption belong to the first.
        """
        return [0, *[index for index, step in enumerate(self.step) if step.say][1:]]


class LessonMistake(NamedTuple):
    table: str  # "world" or "step", or empty for the lesson as a whole.
    number: int
    words: str

    def __str__(self) -> str:
        return f"{self.table} {self.number}: {self.words}" if self.table else self.words


def report(mistakes: list[LessonMistake]) -> InputError:
    """One error that lists the mistakes, one to a line, in the order of the file."""
    lines = sorted(dict.fromkeys(mistakes), key=lambda each: (each.table == "step", each.number))
    return InputError(lines[0] if len(lines) == 1 else "\n  ".join([f"{len(lines)} mistakes:", *map(str, lines)]))


def check_lesson(text: str) -> tuple[LessonFile | None, list[LessonMistake]]:
    """Reads a lesson's text, and finds the mistakes that need no rehearsal.

    Keys that cannot be read are left out of the result, which is None if no lesson remains.
    """
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return None, [LessonMistake("", 0, f"this is not valid TOML: {error}")]
    file: LessonFile | None = None
    mistakes: list[LessonMistake] = []
    try:
        file = LessonFile.model_validate(table)
    except ValidationError as error:
        problems = error.errors()
        # A misspelt key also makes the right one missing, and is the more useful to hear of.
        meant = {_meant(each) for each in problems if each["type"] == "extra_forbidden"}
        mistakes = [_explain(each) for each in problems if each["type"] != "missing" or each["loc"][-1] not in meant]
        file = _without(table, [each["loc"] for each in problems])
    if file is None:
        return None, mistakes
    for number, world in enumerate(file.world, 1):
        if (world.name is None) == (world.maze is None) and ("world", number) not in {each[:2] for each in mistakes}:
            mistakes.append(
                LessonMistake("world", number, 'it needs either a name, such as name = "classic", or a maze')
            )
    incomplete = {each.number for each in mistakes if each.table == "step"}
    for number, (step, following) in enumerate(zip(file.step, [*file.step[1:], None], strict=True), 1):
        found = caption_values.mistakes(step.say or "") if number in incomplete else step.mistakes()
        mistakes += [LessonMistake("step", number, words) for words in found]
        answered = following and following.say and any(each.say for each in file.step[:number])
        if step.asks and not answered and not incomplete & {number, number + 1}:
            mistakes.append(
                LessonMistake("step", number, "ask needs a caption, and a next step whose say gives the answer")
            )
    return file, mistakes


def _without(table: dict[str, Any], places: list[tuple[Any, ...]]) -> LessonFile | None:
    """The lesson without the keys at these places.

    A world that cannot be read is left with neither a name nor a maze.
    """
    for key, *within in places:
        if key == "step" and len(within) > 1:
            table[key][within[0]].pop(within[1], None)
        elif key == "world" and within:
            table[key][within[0]] = {}
        elif key != "step":
            table.pop(key, None)
    try:
        return LessonFile.model_validate({"title": "Untitled"} | table)
    except ValidationError:
        return None


def _meant(problem: Any) -> str | None:
    """The known key that is closest to a misspelt one."""
    known = (LessonStep if len(problem["loc"]) > 1 else LessonFile).model_fields
    return next(iter(difflib.get_close_matches(str(problem["loc"][-1]).lower(), known, n=1)), None)


def _explain(problem: Any) -> LessonMistake:
    path = problem["loc"]
    if len(path) > 1 and isinstance(path[1], int):
        return LessonMistake(path[0], path[1] + 1, _in_words(problem, path[2:], LessonStep))
    return LessonMistake("", 0, _in_words(problem, path, LessonFile))


def _in_words(problem: Any, path: tuple[Any, ...], table: type[StrictTable]) -> str:
    if not path:
        return problem["msg"].removeprefix("Value error, ")
    key, reason = str(path[0]), problem["msg"].replace("Input should", "it should")
    if problem["type"] == "extra_forbidden":
        hint = (
            f"did you mean {meant}?" if (meant := _meant(problem)) else f"the keys are {', '.join(table.model_fields)}"
        )
        return f"unknown key {key[:40]!r}; {hint}"
    if key in ("world", "step") and problem["type"] in ("missing", "list_type"):
        return f"a lesson needs at least one [[{key}]], in double brackets"
    if problem["type"] == "missing":
        return f"{key} is missing"
    return f"{key} cannot be {repr(problem['input'])[:40]}: {reason[:1].lower()}{reason[1:]}"
