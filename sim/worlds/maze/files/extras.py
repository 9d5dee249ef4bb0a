"""The lines of a maze file that give its wind, teleports, reward for a bump, timed changes and where it starts."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from sim.errors import InputError
from sim.worlds.maze.files.cells import Rows
from sim.worlds.maze.files.header import format_entry, unpadded
from sim.worlds.maze.files.legend import (
    WORDS,
    Legend,
    Meaning,
    format_legend,
    look_up,
    meaning,
    parse_legend,
    reward_word,
    word_for,
)
from sim.worlds.maze.files.lines import NUMBER, FileLine
from sim.worlds.maze.maze import LETTERS, Maze, Place, Teleport, TimedChange

# For each key: the form of its value, and an example. Commas and semicolons may part the words, as in a sheet.
_FORMS = {
    "wind": (r"[-+−]?[0-9]{1,9}(?:[\s,;]++[-+−]?[0-9]{1,9})*+", "0 0 1 2 0"),
    "teleport": (rf"([^\s,;]++)[\s,;]++to[\s,;]++([^\s,;]++)(?:[\s,;]++(?:pays[\s,;]++)?({NUMBER}))?", "A to a +10"),
    "bump reward": (NUMBER, "-1"),
    "change": (r"(?:at )?step[\s,;]++([0-9]{1,15})(?![.,]?[0-9])[\s:,;]++(.+)", "step 1000: L open, R wall"),
    "start": ("anywhere", "anywhere"),
}
_LINE = re.compile(r"(wind|teleport|bump(?:[ _-]?reward)?|change|start)\b([\s,;]*+[=:]|[\s,;])[\s,;]*+(.*)", re.I)
# This matches a mistyped change or teleport, which must not be taken for a title.
_MISTYPED = re.compile(rf"change\D*+\d.*\b(?:{'|'.join(WORDS)})$|teleport\W++\w{{1,2}} *(?:->|→)", re.I)


class Extras:
    """Takes those lines out of a file, and later adds what they say to the maze that the rest of it makes."""

    def __init__(self, lines: list[FileLine]) -> None:
        self.rest: list[FileLine] = []
        self._found: dict[str, list[tuple[FileLine, re.Match[str]]]] = {key: [] for key in _FORMS}
        for line in lines:
            if not self._take(line):
                self.rest.append(line)

    def _take(self, line: FileLine) -> bool:
        if line.cells or not (entry := _LINE.fullmatch(unpadded(line))):
            return False
        key = next(key for key in _FORMS if key[:4] == entry[1][:4].lower())
        form, example = _FORMS[key]
        if not (value := re.fullmatch(form, entry[3].strip('"'), re.I)):
            # Any other such line may be a title, as "Wind: a first look" is.
            if "=" in entry[2] or _MISTYPED.match(entry[0]):
                raise line.error(f"{key} cannot be {entry[3][:40]!r}; write it as in: {key} = {example}")
            return False
        if self._found[key] and key not in ("teleport", "change"):
            raise line.error(f"{key} is set twice")
        self._found[key].append((line, value))
        return True

    @property
    def starts_anywhere(self) -> bool:
        return bool(self._found["start"])

    def _changes(self) -> Iterator[tuple[FileLine, int, Legend]]:
        for line, value in sorted(self._found["change"], key=lambda found: int(found[1][1])):
            with line.blamed():
                entries = parse_legend(value[2])
            yield line, int(value[1]), entries

    def completed(self, legend: Legend) -> Legend:
        """A symbol that only these lines name is open at first, or a wall if its first change opens it."""
        implied = {symbol: "open" for _, value in self._found["teleport"] for symbol in value.group(1, 2)}
        for _, _, entries in self._changes():
            implied = {symbol: "wall" if word == "open" else "open" for symbol, word in entries.items()} | implied
        return {**{symbol: word for symbol, word in implied.items() if not look_up(symbol, legend)}, **legend}

    def added_to(self, maze: Maze, rows: Rows, legend: Legend) -> Maze:
        """`rows` holds each cell's symbol."""
        for line, value in self._found["wind"]:
            with line.blamed():
                wind = tuple(map(int, re.findall(r"-?\d+", value[0].replace("−", "-"))))
                maze = replace(maze, wind=wind).checked()
        for line, value in self._found["bump reward"]:
            with line.blamed():
                maze = replace(maze, bump_reward=float(reward_word(value[0], line.text, "a bump")))
        for line, value in self._found["teleport"]:
            with line.blamed():
                sources, targets = (_places(symbol, rows, legend) for symbol in value.group(1, 2))
                if len(targets) > 1:
                    raise InputError(f"a teleport leads to one cell, and {len(targets)} are marked {value[2]}")
                reward = float(reward_word(value[3] or "0", line.text, "a teleport"))
                added = (Teleport(source, targets[0], reward) for source in sources)
                maze = replace(maze, teleports=(*maze.teleports, *added)).checked()
        for step, group in itertools.groupby(self._changes(), key=lambda change: change[1]):
            cells: dict[Place, Meaning] = {}
            words: dict[str, str] = {}
            for line, _, entries in group:
                with line.blamed():
                    for symbol, word in entries.items():
                        if words.setdefault(symbol, word) != word:
                            raise InputError(f"step {step} gives {symbol} two meanings")
                        cells |= dict.fromkeys(_places(symbol, rows, legend), meaning(word))
            with line.blamed():
                maze = replace(maze, changes=(*maze.changes, TimedChange(step, cells))).checked()
        return maze


def _places(symbol: str, rows: Rows, legend: Legend) -> list[Place]:
    """As in a legend, letter case matters only where both cases are named."""
    spellings = {symbol} | ({symbol.upper(), symbol.lower()} - (legend.keys() if symbol in legend else set()))
    places = [(row, column) for row, texts in enumerate(rows) for column, text in enumerate(texts) if text in spellings]
    if not places:
        raise InputError(f"no cell is marked {symbol[:20]}")
    return places


def format_extras(maze: Maze) -> tuple[list[str], dict[Place, str]]:
    """The lines, and the symbol of each cell that they name."""
    marks = _marks(maze)
    legend = {mark: word_for(maze.cells[place], maze.rewards[place]) for place, mark in marks.items()}
    lines = ["start = anywhere"] if maze.starts_anywhere else []
    if maze.wind:
        lines.append(f"wind = {' '.join(map(str, maze.wind))}")
    if maze.bump_reward is not None:
        lines.append(format_entry("bump reward", maze.bump_reward))
    if legend:
        lines.append(f"legend = {format_legend(legend)}")
    for source, target, reward in maze.teleports:
        lines.append(f"teleport = {marks[source]} to {marks[target]} {reward:+}".removesuffix(".0"))
    for step, cells in maze.changes:
        entries = {marks[place]: word_for(*becomes) for place, becomes in sorted(cells.items())}
        lines.append(f"change = step {step}: {format_legend(entries)}")
    return lines, marks


def _marks(maze: Maze) -> dict[Place, str]:
    """A teleport leads from a capital to its small letter. Other cells share a symbol if they change alike."""
    marks = {each.target: letter.lower() for each, letter in zip(maze.teleports, LETTERS, strict=False)}
    marks |= {each.source: letter for each, letter in zip(maze.teleports, LETTERS, strict=False)}
    spare = itertools.chain(LETTERS[len(maze.teleports) :], (f"Z{number}" for number in itertools.count(2)))
    by_history: dict[object, str] = {}
    for place in sorted({place for change in maze.changes for place in change.cells} - marks.keys()):
        history = maze.cells[place], maze.rewards[place], *(change.cells.get(place) for change in maze.changes)
        marks[place] = by_history[history] = by_history.get(history) or next(spare)
    return marks
