"""The lines of a maze file that give its title and its settings."""

import difflib
import json
import re
from contextlib import suppress
from typing import Any

from sim.errors import InputError
from sim.settings import ALIASES, CUSTOM, FIELDS, check_choices, setting_name
from sim.worlds.maze_cells import is_number, plain_number
from sim.worlds.maze_lines import PADDING, Line, split_fields

TITLE = "title"
_GREEK = {"α": "alpha", "γ": "gamma", "ε": "epsilon", "λ": "lambda"}
_KEYS = (TITLE, *FIELDS, *ALIASES, *_GREEK)
_MARKED = re.compile(r"([^=:]{1,60})([=:])(.*)")
_UNMARKED = re.compile(r"(title|[^\W\d](?:[^\W\d]|[ -]){0,30})[\s,;]++((?<=title.).*|\S++)", re.IGNORECASE)


def unpadded(line: Line) -> str:
    """A line's text without the empty cells and the quotes that a spreadsheet puts around it."""
    text = line.text.strip(PADDING).strip()
    if quoted := re.match(r'"(?:[^"]|"")*+"([,;\t]|$)', text):
        return " ".join(split_fields(line._replace(text=text), quoted[1] or ",")).strip()
    return text


def header_entry(line: Line) -> tuple[str, str] | None:
    """The key and value on a line that is meant as a setting, even a misspelt one."""
    text = unpadded(line)
    if marked := _MARKED.fullmatch(text):
        key, value = marked[1].strip(PADDING), marked[3].strip(PADDING)
        # A colon is common in titles too: "Week 3: cliffs".
        if key and (marked[2] == "=" or is_number(value) or _resembles_key(key)):
            return key, value
    if unmarked := _UNMARKED.fullmatch(text):
        key, value = unmarked[1].strip(), unmarked[2]
        if key.lower() == TITLE or (_resembles_key(key) and (re.search(r"\d", value) or _is_valid(key, value))):
            return key, value
    return None


def _resembles_key(key: str) -> bool:
    return bool(difflib.get_close_matches(key.lower(), _KEYS, n=1, cutoff=0.8))


def _is_valid(key: str, value: str) -> bool:
    with suppress(InputError):
        return bool(check_choices({key: value.lower()}))
    return False


def read_entry(line: Line, key: str, text: str) -> tuple[str, Any]:
    """A key's proper name and its checked value."""
    key = key.lower()
    if key == TITLE:
        return TITLE, _read_title(text)
    text = text.strip("\"'").lower()
    if is_number(text) and key not in ("bins", "hidden"):  # There a comma parts two sizes.
        text = plain_number(text, line)
    try:
        name = setting_name(_GREEK.get(key, key))
        value = check_choices({name: text})[name]
    except InputError as error:
        raise line.error(str(error)) from None
    if (name, value) == ("agent", CUSTOM):
        raise line.error("a maze file cannot choose a custom agent; name yours on the command line")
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
