"""The kinds of flag that commands share: settings, counts and sizes."""

import argparse
import difflib
import math
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from sim.errors import InputError
from sim.settings import DEFINITIONS, FIELDS, flag_name, options_of

MAX_SIDE = 4096
BERKELEY = {
    "gamma": ["--discount"],
    "slip": ["--noise"],
    "living_reward": ["--livingReward"],
    "alpha": ["--learningRate"],
}
TAKE_FILES = ("agent", "features")
NEGATIVE = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)


class Parser(argparse.ArgumentParser):
    """Raises `InputError` where argparse would print its usage and exit."""

    def __init__(self, prog: str, usage: str, description: str, epilog: str | None = None) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, f"{prog} {usage}", description, epilog, formatter_class=layout, allow_abbrev=False)
        self.refusals: dict[str, str] = {}  # Flags that only other commands take, each with the reason.

    def error(self, message: str) -> NoReturn:
        raise InputError(message.removeprefix("argument "))

    def flags(self) -> list[str]:
        return [flag for action in self._actions for flag in action.option_strings]

    def read(self, argv: Sequence[str]) -> argparse.Namespace:
        args, unknown = self.parse_known_args(_attach_negatives(argv))
        if unknown:
            word = unknown[0].partition("=")[0]
            if word in self.refusals:
                raise InputError(self.refusals[word])
            hint = suggestion(word, self.flags()) or f"; see {self.prog} --help"
            raise InputError(f"unknown {'flag' if word.startswith('-') else 'argument'} {word[:40]!r}{hint}")
        args.outputs = [action.dest for action in self._actions if action.type is output]
        return args


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1, cutoff=0.7)
    return f"; did you mean {close[0]}?" if close else ""


def _attach_negatives(argv: Sequence[str]) -> list[str]:
    """argparse takes -1e-2 and -1,-2 for flags unless they are joined to their own with "="."""
    words: list[str] = []
    for word in argv:
        if words and NEGATIVE.match(word) and re.fullmatch(r"--[\w-]+", words[-1]):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def add_settings(parser: Parser, names: Collection[str] = FIELDS, lists: bool = False) -> None:
    """A flag for each setting. With `lists`, a switch can also take values, as in `--replay on,off`."""
    group = parser.add_argument_group("settings", "A flag beats a maze file's header, which beats the world's default.")
    for name in names:
        field, options = FIELDS[name], options_of(name)
        flags = [flag_name(name), *BERKELEY.get(name, [])]
        values = [*options, "or your own FILE.py"] if name in TAKE_FILES else options
        text = meaning_of(name, ", ".join(values) or range_of(name))
        how: dict[str, Any] = {"action": "append"}
        how["metavar"] = "NAME" if options or name in TAKE_FILES else "X" if field.annotation is float else "N"
        if field.annotation is bool:
            how = how | {"nargs": "?", "metavar": "on,off"} if lists else {"action": "append_const"}
            how["const"] = "on"
        group.add_argument(*flags, dest=name, help=text, **how)
        if field.annotation is bool:
            opposite = flag_name(f"no_{name}")
            group.add_argument(opposite, dest=name, action="append_const", const="off", help="switch that off")
    if "alpha_decay" in names:
        group.add_argument("--decay", action="store_true", help="let both α and ε decay")


def meaning_of(setting: str, values: str = "") -> str:
    """What a setting does, after its label in the window if that differs from its flag."""
    definition = DEFINITIONS[setting]
    notes = "; ".join(filter(None, [values, definition.hint]))
    text = f"{definition.does} ({notes})" if notes else definition.does
    return text if definition.label.lower() == setting.replace("_", " ") else f"{definition.label}: {text}"


def range_of(setting: str) -> str:
    """The numbers that a setting takes, such as "0 to 1", or nothing if it takes a name or is a switch."""
    field = FIELDS[setting]
    if get_origin(field.annotation) is tuple:  # In sizes such as 64x64, the limits are on each size.
        field = get_args(get_args(field.annotation)[0])[1]
    limits = [getattr(each, kind) for kind in ("ge", "le") for each in field.metadata if hasattr(each, kind)]
    written = [f"{limit:,.0f}" if limit == int(limit) else f"{limit:g}" for limit in limits]
    return f"{written[0]} or more" if len(written) == 1 else " to ".join(written)


def take_settings(args: argparse.Namespace) -> dict[str, list[str]]:
    """Removes the settings from `args`, and returns those that were given: each time, as typed."""
    given = {name: values for name in FIELDS if (values := vars(args).pop(name, None))}
    decays = {"alpha_decay": ["on"], "epsilon_decay": ["on"]} if vars(args).pop("decay", False) else {}
    return decays | given


def output(text: str) -> Path:
    """The type of a flag that names a file to write. A command can replace no other file."""
    return Path(text)


def whole(least: int, most: int) -> Callable[[str], int]:
    """Reads 1000000, 1_000_000 and 1e6 alike."""

    def read(text: str) -> int:
        value = _number(text)
        if not (least <= value <= most and value.is_integer()):
            raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number from {least} to {most:,}")
        return int(value)

    return read


def duration(text: str) -> float:
    if not 0 < _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a number of seconds above 0")
    return float(text)


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})\s*[x×]\s*(\d{1,9})", text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a size such as 1280x720")
    width, height = map(int, match.groups())
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise argparse.ArgumentTypeError(f"each side of {text} must be from 1 to {MAX_SIDE}")
    return width, height


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
