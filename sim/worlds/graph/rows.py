"""Reads the heading of a table of transitions, and each row below it."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from sim.errors import InputError
from sim.settings import MAX_REWARD
from sim.worlds.graph.tabulate import TransitionRow
from sim.worlds.maze.files.lines import FileLine, is_number, plain_number, split_fields

COLUMNS = TransitionRow._fields
NEEDED = ("state", "action", "next", "chance", "reward")
EXAMPLE = f'the heading "{", ".join(NEEDED)}" and then rows such as "home, walk, work, 1, -2"'
MAX_NAME = 60
# The usual names for each column, without their spaces and underscores.
_USUAL_NAMES = {
    "state": "s st from source fromstate statefrom currentstate idstatefrom",
    "action": "a at act idaction",
    "next": "s' sp s2 ns st+1 state' sprime snext nexts to nextstate newstate tostate stateto successor idstateto",
    "chance": "p t pr prob proba probability transitionprob transitionprobability",
    "reward": "r rt+1 rewards expectedreward",
    "done": "terminal terminated isdone isterminal end ends",
}
_COLUMN_CALLED = {name: column for column, names in _USUAL_NAMES.items() for name in names.split()}
_REMARKS = re.compile("(note|comment|remark)s?")
_PRIMES = str.maketrans("’′´", "'''")
_ANSWERS = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(("false", "no", "0", "0.0"), False)


class Heading(NamedTuple):
    line: FileLine
    separator: str
    columns: list[str]  # Empty where a column is not read: it holds remarks, or has no name, as row numbers have none.

    @property
    def is_whole(self) -> bool:
        return set(NEEDED) <= set(self.columns)

    def check(self) -> None:
        expected = f"the heading is {', '.join(NEEDED)}, and noise or done if you want them"
        for name in filter(None, self.columns):
            if name not in COLUMNS:
                raise self.line.error(f"unknown column {name[:MAX_NAME]!r}; {expected}")
            if self.columns.count(name) > 1:
                raise self.line.error(f"there are two {name} columns")
        if missing := [name for name in NEEDED if name not in self.columns]:
            raise self.line.error(f"the {missing[0]} column is missing; {expected}")


def cells_of(line: FileLine, separator: str) -> list[str]:
    if separator == " ":
        line = line._replace(text=" ".join(line.text.split()))
    cells = [field.strip() for field in split_fields(line, separator)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def as_heading(line: FileLine) -> Heading | None:
    """The heading that this line is meant as, even a faulty one. A maze titled "State, action, reward" has none."""
    line = line._replace(text=line.text[:1000])
    bare = line._replace(text=re.sub(r"\([^()]*\)", "", line.text))  # The book writes p(s′ | s, a).
    separator = next((mark for mark in ";,\t|" if mark in bare.text.strip()), " ")
    words = [re.sub(r"[\s_$*{}-]", "", cell).lower().translate(_PRIMES) for cell in cells_of(bare, separator)]
    columns = ["" if _REMARKS.fullmatch(word) else _COLUMN_CALLED.get(word, word) for word in words]
    known = set(columns) & set(NEEDED)
    # A single letter is weak evidence, since it may be a maze's cell.
    spelt_out = {column for word, column in zip(words, columns, strict=True) if len(word) > 1} & known
    enough = len(spelt_out) >= (4 if separator == " " else 3) and not spelt_out.isdisjoint({"next", "chance"})
    return Heading(line, separator, columns) if enough or (len(known) >= 4 and "next" in known) else None


def read_row(line: FileLine, heading: Heading) -> TransitionRow:
    cells = cells_of(line, heading.separator)
    with line.blamed():
        if len(cells) > len(heading.columns):
            raise InputError(
                f"this row has {len(cells)} cells, and the heading {len(heading.columns)}; "
                "write decimals with a point, and put quotes round a name that holds the separator"
            )
        row = dict(zip(heading.columns, cells, strict=False))
        if missing := [name for name in NEEDED if not row.get(name)]:
            raise InputError(f"this row has no {missing[0]}; each needs {', '.join(NEEDED)}")
        state, action, next_state = (_name(row[column]) for column in ("state", "action", "next"))
        semicolons = ";" in line.text
        return TransitionRow(
            state,
            action,
            next_state,
            chance=_number("chance", row["chance"], semicolons, 0, 1),
            reward=_number("reward", row["reward"], semicolons, -MAX_REWARD, MAX_REWARD),
            noise=_number("noise", row.get("noise") or "0", semicolons, 0, MAX_REWARD),
            done=_done(row["done"]) if row.get("done") else None,
        )


def check_thousands(lines: Iterable[FileLine], heading: Heading) -> None:
    """Where rows may leave out the cell after the reward, the comma of 1,000 would fill that cell."""
    after = heading.columns.index("reward") + 1
    if heading.separator != "," or after == len(heading.columns):
        return
    pairs = {line: cells_of(line, ",")[after - 1 : after + 1] for line in lines}
    is_left_out = any(len(pair) == 1 for pair in pairs.values())
    for line, pair in pairs.items():
        text = ",".join(pair)
        grouped = re.fullmatch(r"[-+−–]?[1-9]\d{0,2},\d{3}(\.\d+)?", text) and text in line.text
        if grouped and (is_left_out or pair[1].startswith("0")):
            raise line.error(
                f"{text} can be read in two ways; write {''.join(pair)}, or {', '.join(pair)} for two cells"
            )


def _done(text: str) -> bool:
    if text.lower() not in _ANSWERS:
        raise InputError(f"done can be true or false, yes or no, or 1 or 0, and not {text[:MAX_NAME]!r}")
    return _ANSWERS[text.lower()]


def plain_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())  # An é can be typed in two ways.


def _name(text: str) -> str:
    name = plain_name(text)
    if len(name) > MAX_NAME:
        raise InputError(f"{name[:20]!r}… is too long; a name can have at most {MAX_NAME} characters")
    if not name.isprintable() and any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InputError(f"the name {name!r} holds a character that cannot be shown")
    return name


@functools.lru_cache(maxsize=256)  # A long table has the same few numbers in most of its rows.
def _number(column: str, text: str, semicolons: bool, low: float, high: float) -> float:
    """Reads 0.25, 1/4 and 25% alike."""
    # A spreadsheet marks text with an apostrophe, so that it does not take 1/4 for a date.
    bare = text.removeprefix("'")
    parts = [part.strip() for part in (f"{bare[:-1]}/100" if bare.endswith("%") else bare).split("/")]
    if len(parts) > 2 or not all(map(is_number, parts)):
        raise InputError(f"the {column} {text[:MAX_NAME]!r} is not a number, such as 0.25 or 1/4")
    above, below, *_ = (*(float(plain_number(part, semicolons)) for part in parts), 1.0)
    if not below or not low <= above / below <= high:
        raise InputError(f"the {column} cannot be {text[:MAX_NAME]}: it should be from {low:,.0f} to {high:,.0f}")
    return above / below
