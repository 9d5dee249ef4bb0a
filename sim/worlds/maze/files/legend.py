"""What the symbols of a maze file mean: the built-in ones, and those that a legend gives."""

import re
from collections.abc import Mapping

from sim.errors import InputError
from sim.settings import MAX_REWARD
from sim.worlds.maze.files.lines import NUMBER, SPACE, is_number, plain_number
from sim.worlds.maze.maze import Cell, Maze

Meaning = tuple[Cell, float]  # The kind of cell, and what it pays if it is an exit.
Legend = Mapping[str, str]  # Each symbol's meaning, as one of WORDS or an exit's reward.

WORDS: dict[str, Meaning] = {
    "start": (Cell.START, 0.0),
    "open": (Cell.OPEN, 0.0),
    "wall": (Cell.WALL, 0.0),
    "goal": (Cell.EXIT, 1.0),
    "pit": (Cell.EXIT, -1.0),
    "hole": (Cell.EXIT, 0.0),
    "cliff": (Cell.CLIFF, 0.0),
}
# Where several mean the same, the first is the one written.
BUILT_IN = {
    "S": "start",
    ".": "open",
    "F": "open",
    "_": "open",
    "#": "wall",
    "G": "goal",
    "X": "pit",
    "H": "hole",
    "C": "cliff",
}
_WRITTEN = {WORDS[word]: symbol for symbol, word in reversed(BUILT_IN.items())}
_NAMES = {SPACE: "space", ",": "comma", ";": "semicolon"}  # These part a legend's entries, so they go by name.
_NAMED = {name: symbol for symbol, name in _NAMES.items()}
_PHRASES = {
    "start": "the start",
    "open": "open",
    "wall": "a wall",
    "goal": "a goal paying +1",
    "pit": "a fire pit paying −1",
    "hole": "a hole paying 0",
    "cliff": "a cliff",
}
_ENTRY = re.compile(
    rf"([^\s,;]{{1,40}}?)(?:\s*+[=:]\s*+|[\s,;]++)({NUMBER}(?=\s*+(?:[,;]|$))|[^\s,;]++)[\s,;]*+",
)
_MOST_LISTED = 12


def parse_legend(text: str) -> dict[str, str]:
    """The entries of a text such as "% wall, space open, L -5"."""
    legend: dict[str, str] = {}
    text, position = text.strip(), 0
    while position < len(text) or not legend:
        entry = _ENTRY.match(text, position)
        if not entry:
            rest = text[position : position + 40]
            raise InputError(f"a legend gives each symbol and then its meaning, as in '% wall, P start', not {rest!r}")
        name, word = re.sub(r"""^(["'`])(.+)\1$""", r"\2", entry[1]), entry[2].lower()
        if is_number(word):
            word = reward_word(word, text)
        elif word not in WORDS:
            raise InputError(f"in a legend, {name} can be {', '.join(WORDS)} or an exit's reward, not {word[:40]!r}")
        add_entries(legend, {_NAMED.get(name.lower(), name): word})
        position = entry.end()
    return legend


def add_entries(legend: dict[str, str], entries: Legend) -> None:
    for symbol, word in entries.items():
        if legend.setdefault(symbol, word) != word:
            raise InputError(f"the legend gives {_NAMES.get(symbol, symbol)} two meanings")


def format_legend(legend: Legend) -> str:
    return ", ".join(f"{_NAMES.get(symbol, symbol)} {word}" for symbol, word in legend.items())


def reward_word(number: str, context: str, payer: str = "an exit") -> str:
    """A reward as a legend writes it. `context` is the line that the number is on."""
    reward = float(plain_number(number, ";" in context))
    if abs(reward) > MAX_REWARD:
        raise InputError(f"{payer} pays {number[:20]}, and the limit is ±{MAX_REWARD:.0f}")
    return _signed(reward)


def _signed(reward: float) -> str:
    return f"{reward:+}".removesuffix(".0")


def look_up(symbol: str, legend: Legend) -> str | None:
    """A legend beats the built-in symbols. Letter case matters only where it names both."""
    spellings = (symbol, symbol.upper(), symbol.lower())
    return next((legend[each] for each in spellings if each in legend), BUILT_IN.get(symbol.upper()))


def meaning(word: str) -> Meaning:
    return WORDS.get(word) or (Cell.EXIT, float(word))


def word_for(cell: int, reward: float) -> str:
    """How a legend says what a cell is."""
    written = symbol(cell, float(reward))
    return BUILT_IN.get(written, written)


def symbol(cell: int, reward: float) -> str:
    """How a cell is written."""
    return _WRITTEN.get((Cell(cell), reward if cell == Cell.EXIT else 0.0)) or _signed(reward)


def reading(maze: Maze) -> str:
    """One sentence on what each symbol in the maze's file was read as, exits first. Empty if it had no file."""
    groups: dict[str, list[str]] = {}
    for written, word in sorted(maze.symbols.items(), key=lambda entry: meaning(entry[1])[0] != Cell.EXIT):
        if is_number(written) and word not in WORDS and float(plain_number(written, semicolons=False)) == float(word):
            groups.setdefault("an exit paying that much", []).append(written)
        else:
            phrase = _PHRASES.get(word) or f"an exit paying {word.replace('-', '−')}"
            groups.setdefault(phrase, []).append(_NAMES.get(written, written if written.isprintable() else "?"))
    clauses = [f"{_either(symbols)} is {phrase}" for phrase, symbols in groups.items()]
    if len(clauses) > _MOST_LISTED:
        clauses[_MOST_LISTED:] = ["so on"]
    return f"{', '.join(clauses[:-1])} and {clauses[-1]}.".removeprefix(" and ") if clauses else ""


def _either(symbols: list[str]) -> str:
    return " or ".join(symbols if len(symbols) <= 4 else [*symbols[:3], "the like"])
