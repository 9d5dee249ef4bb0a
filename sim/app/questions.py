"""A question on screen, and the answer that is being typed or chosen."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from sim.errors import InputError

ERASE = "backspace"
ANSWER_KEYS = (*"0123456789.,+-/%", ERASE)
EXPONENT = "e"
LONGEST = 24  # An answer can have so many characters.
DIGITS = r"(?:\d+[.,]?\d*|[.,]\d+)"
NUMBER = re.compile(rf"([-+]?{DIGITS}(?:e[-+]?\d\d?)?)(?:/({DIGITS})|(%))?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")


class MarkedAnswer(NamedTuple):
    given: float  # A number, or a choice counted from 1.
    right: bool
    feedback: str


def meanings(typed: str) -> list[Decimal]:
    """The numbers that some text can mean, each with its decimal places. "1,250" can mean two, and "1/0" none."""
    found = [Decimal(typed.replace(",", ""))] if THOUSANDS.fullmatch(typed) else []
    if parts := NUMBER.fullmatch(typed.replace(",", ".")):
        number, divisor = Decimal(parts[1]), Decimal(parts[2] or 1)
        if divisor:
            found.append((number / divisor).scaleb(-2 if parts[3] else 0))
    return found


@dataclass
class OpenQuestion:
    choices: tuple[str, ...] = ()  # A question with no choices takes a number.
    typed: str = ""
    given: str = ""  # What had been typed when Enter was pressed.
    answer: MarkedAnswer | None = None
    solution: str = ""  # It is shown if no answer was given.

    def takes(self, key: str) -> bool:
        """Whether the key goes to the answer. E keeps its usual meaning until a number has been begun."""
        return key in ANSWER_KEYS or (key == EXPONENT and bool(self.typed) and not self.choices)

    def press(self, key: str) -> None:
        """A key that is out of place is kept, since dropping it would turn 1-0.5 into 10.5."""
        if key == ERASE:
            self.typed = self.typed[:-1]
        elif self.choices:
            self.typed = key if key.isdigit() else self.typed
        elif len(self.typed) < LONGEST:
            self.typed += key

    def submit(self) -> None:
        if self.typed and self.choices and not 1 <= int(self.typed) <= len(self.choices):
            raise InputError(f"There is no choice {self.typed}. Press a number from 1 to {len(self.choices)}")
        if self.typed and not meanings(self.typed):
            raise InputError("That is not a number. Erase it with Backspace, and type one such as −0.5 or 1/2")
        self.given = self.typed
