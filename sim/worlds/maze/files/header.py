"""The lines of a maze file that give its title, its legend and its settings."""

import difflib
import json
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

from sim.errors import InputError
from sim.settings import ALIASES, CUSTOM, FIELDS, check_choices, is_agent_file, setting_name
from sim.worlds.maze.files.legend import parse_legend
from sim.worlds.maze.files.lines import PADDING, FileLine, is_number, plain_number, split_fields

TITLE, LEGEND = "title", "legend"
MAZE_KEYS = (LEGEND, "wind", "teleport", "bump reward", "change")  # A table of transitions has none of these.
_GREEK = {"α": "alpha", "γ": "gamma", "ε": "epsilon", "λ": "lambda"}
_KEYS = (TITLE, LEGEND, *FIELDS, *ALIASES, *_GREEK)
_MARKED = re.compile(r"([^=:]{1,60})([=:])(.*)")
_UNMARKED = re.compile(r"(title|[^\W\d](?:[^\W\d]|[ -]){0,30})[\s,;]++((?<=title.).*|\S++)", re.IGNORECASE)
_LEGEND = re.compile(
    r"legend(?:[\s,;]*+[=:](?! (?:wall|open)\b)|\s*+[,;\t]| (?=\S |space ))[\s,;]*+(.+)", re.IGNORECASE
)
# Words with which people describe a setting, beside its own name.
_SETTING_WORDS = re.compile(
    "|".join(rf"\b{key.replace('_', '[ _-]?')}\b" for key in (*FIELDS, *ALIASES, *_GREEK))
    + r"|\b(?:discount|slip(?!pery)|reward|cost|penalt|prob(?!lem)|chance|(?:rate|factor|wind|steps|limit)\b)",
    re.IGNORECASE,
)
_SWITCHES = ("yes", "no", "true", "false", "on", "off")
# This matches −1, 0.5 or 20%, but not the 3 of "Week 3".
_QUANTITY = re.compile(r"(?<![\w.,])(?:[-−]\d|0?[.,]\d++(?![.,]\d))|\d ?%$")


def unpadded(line: FileLine) -> str:
    """A line's text without the empty cells and the quotes that a spreadsheet puts around it."""
    text = line.text.strip(PADDING).strip()
    if quoted := re.match(r'"(?:[^"]|"")*+"([,;\t]|$)', text):
        return " ".join(split_fields(line._replace(text=text), quoted[1] or ",")).strip()
    return text


def legend_entries(line: FileLine) -> dict[str, str] | None:
    """The entries on a line that gives a legend."""
    found = _LEGEND.fullmatch(unpadded(line))
    if not found:
        return None
    with line.blamed():
        return parse_legend(re.sub(r'^"(\S+ .+)"$', r"\1", found[1]))


def header_entry(line: FileLine) -> tuple[str, str] | None:
    """The key and value on a line that is meant as a setting, even a misspelt one."""
    text = unpadded(line)
    if marked := _MARKED.fullmatch(text):
        key, value = marked[1].strip(PADDING), marked[3].strip(PADDING)
        if key.lower() == LEGEND and not value:
            return None
        # A colon is common in titles too: "Week 3: cliffs".
        if re.search(r"[^\W\d]{2}|[α-ω]", key) and (marked[2] == "=" or is_number(value) or _resembles_key(key)):
            return key, value
    if unmarked := _UNMARKED.fullmatch(text):
        key, value = unmarked[1].strip(), unmarked[2]
        if key.lower() == TITLE or (_resembles_key(key) and (re.search(r"\d", value) or _is_valid(key, value))):
            return key, value
    return None


def may_be_setting(line: FileLine) -> bool:
    """Whether words that are no header entry may still be meant as one, as "Discount factor, 0.5" is."""
    text = unpadded(line)[:200]
    words = re.findall(r"[\w-]+", text)
    if not re.match(r"[\W\d]*(?:[^\W\d]{3}|[α-ω])", text):
        return False
    fields = [field for field in re.split(r";|\t|,(?! )", line.text[:200].replace('"', "")) if field.strip()]
    return bool(
        _QUANTITY.search(text)
        or (_SETTING_WORDS.search(text) and (re.search(r"\d", text) or len(fields) > 1))
        or (len(fields) == 2 and (is_number(fields[1].strip()) or fields[1].strip().lower() in _SWITCHES))
        or any(_is_valid(key, value) for key, value in pairwise(words))
    )


def _resembles_key(key: str) -> bool:
    return bool(difflib.get_close_matches(key.lower(), _KEYS, n=1, cutoff=0.8))


def _is_valid(key: str, value: str) -> bool:
    with suppress(InputError):
        return bool(check_choices({key: value.lower()}))
    return False


def read_entry(line: FileLine, key: str, text: str) -> tuple[str, Any]:
    """A key's proper name and its checked value."""
    key = key.lower()
    if key == TITLE:
        return TITLE, _read_title(text)
    text = text.strip("\"'").lower()
    with line.blamed():
        if is_number(text) and key not in ("bins", "hidden"):  # In bins and hidden, a comma parts two sizes.
            text = plain_number(text, ";" in line.text)
        if close := difflib.get_close_matches(key, MAZE_KEYS, cutoff=0.8):
            raise InputError(f"unknown setting {key!r}; did you mean {close[0]}?")
        name = setting_name(_GREEK.get(key, key))
        value = check_choices({name: text})[name]
    if (name, value) == ("agent", CUSTOM):
        raise line.error("a world's file cannot choose a custom agent; name yours on the command line")
    if name == "features" and is_agent_file(value):
        raise line.error("a world's file cannot name code; give your features on the command line")
    return name, value


def _read_title(text: str) -> str:
    if text.startswith('"'):
        with suppress(ValueError):
            return json.loads(text)
    return text


def format_entry(name: str, value: Any) -> str:
    if name == TITLE:
        plain = value and value.isprintable() and value == value.strip(PADDING) and not value.startswith('"')
        value = value if plain else json.dumps(value, ensure_ascii=not value.isprintable())
    elif isinstance(value, tuple | list):
        value = "x".join(map(str, value))
    else:
        value = str(value).lower().removesuffix(".0")
    return f"{name.replace('_', ' ')} = {value}"
