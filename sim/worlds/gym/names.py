"""Reads and writes a Gymnasium world's name: `module:ID,argument=value`, of which only the ID is needed.

Values are read as data. Nothing here evaluates text, or imports Gymnasium.
"""

import math
import re
from collections import deque
from typing import Any, NamedTuple

from sim.errors import InputError

GYM_PREFIX = "gym:"
EXAMPLE = "gym:FrozenLake-v1,is_slippery=False,map_name=8x8"
LONGEST = 20_000
DEEPEST = 4  # Lists may be nested this deep.
CONSTANTS = {"true": True, "false": False, "none": None}
BRACKETS = {"[": "]", "(": ")"}

_NOT_ITS_OWN = "it tells Gymnasium how to make an environment, and only the environment's own arguments can be given"
RESERVED = {
    "max_episode_steps": "use --step-limit",
    "render_mode": "TD Lab chooses how it is drawn",
    **dict.fromkeys(("id", "entry_point", "vector_entry_point", "wrappers", "additional_wrappers"), _NOT_ITS_OWN),
    **dict.fromkeys(("disable_env_checker", "order_enforce", "autoreset", "apply_api_compatibility"), _NOT_ITS_OWN),
}

_WORD = re.compile(r"[\w.+/-]+")
_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|{_WORD.pattern}|\S""")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?inf", re.IGNORECASE | re.ASCII)


class GymName(NamedTuple):
    module: str  # This is imported first, unless it is empty.
    id: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        """The one spelling that runs and reports use."""
        return ",".join([f"{self.module}:{self.id}" if self.module else self.id, *self._assignments()])

    @property
    def title(self) -> str:
        return ", ".join([self.id, *self._assignments()])

    def _assignments(self) -> list[str]:
        return [f"{name}={_written(value)}" for name, value in sorted(self.arguments.items())]


def parse_name(text: str) -> GymName:
    """`text` is what follows "gym:". Arguments follow a comma or a question mark, or stand in brackets."""
    head, opener, rest = [*re.split(r"([,?(])", text.strip(), maxsplit=1), "", ""][:3]
    module, _, id = head.strip().rpartition(":")
    try:
        if len(text) > LONGEST:
            raise ValueError(f"a name can have at most {LONGEST:,} characters")
        if opener == "(" and not rest.endswith(")"):
            raise ValueError("its arguments must end with ')'")
        arguments = _arguments(deque(_TOKEN.findall(rest[:-1] if opener == "(" else rest)))
    except ValueError as mistake:
        raise InputError(f"cannot open gym:{text[:80]}: {mistake}") from None
    return GymName(module.removesuffix(".py"), id, arguments)


def refuse_code(text: str, holder: str) -> None:
    """A file may come from anyone, so a name in one must not lead to code or to other files."""
    name = parse_name(text)
    lead = f"{holder} cannot import code, and {'gym:' + text[:80]!r}"
    if name.module:
        raise InputError(f"{lead} names a module to import")
    for argument, value in name.arguments.items():
        if not _is_plain(value):  # Some environments take a path, or another environment's "module:ID".
            raise InputError(f"{lead} may name some: its {argument} can have only letters, digits, spaces, - and _")


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return not isinstance(value, str) or bool(re.fullmatch(r"[\w -]*", value))


def _arguments(tokens: deque[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    while tokens:
        name = tokens.popleft()
        if not (name.isidentifier() and _take(tokens, "=")):
            raise ValueError(f"expected name=value at {name[:40]!r}, as in {EXAMPLE}")
        if name in RESERVED:
            raise ValueError(f"{name} cannot be given: {RESERVED[name]}")
        if name in arguments:
            raise ValueError(f"{name} is given twice")
        arguments[name] = _value(tokens, name, DEEPEST)
        if tokens and not (_take(tokens, ",") or _take(tokens, "&")):
            raise _not_a_value(name)
    return arguments


def _value(tokens: deque[str], name: str, depth: int) -> Any:
    token = tokens.popleft() if tokens else ""
    if token in BRACKETS and depth:
        items = []
        while not _take(tokens, BRACKETS[token]):
            items.append(_value(tokens, name, depth - 1))
            if not _take(tokens, ",") and not (tokens and tokens[0] == BRACKETS[token]):
                raise _not_a_value(name)
        return items if token == "[" else tuple(items)
    if _WORD.fullmatch(token):
        return _meaning(token)
    if len(token) > 1 and token.isprintable():  # Only quoted text is left that is longer than one character.
        return token[1:-1]
    raise _not_a_value(name)


def _meaning(word: str) -> Any:
    if _NUMBER.fullmatch(word):
        return int(word) if word.lstrip("+-").isdigit() and math.isfinite(float(word)) else float(word)
    return CONSTANTS.get(word.lower(), word)


def _take(tokens: deque[str], wanted: str) -> bool:
    if found := bool(tokens) and tokens[0] == wanted:
        tokens.popleft()
    return found


def _not_a_value(name: str) -> ValueError:
    return ValueError(f"{name} must be True, False, None, a number, a word, quoted text or a [list] of those")


def _written(value: Any) -> str:
    if isinstance(value, list | tuple):
        items = ",".join(map(_written, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if not isinstance(value, str) or (_WORD.fullmatch(value) and _meaning(value) == value):
        return str(value)
    return f'"{value}"' if "'" in value else f"'{value}'"
