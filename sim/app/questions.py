"""A question on screen, and the answer that is being typed or chosen."""

from dataclasses import dataclass
from typing import NamedTuple

from sim.errors import InputError

ERASE = "backspace"
ANSWER_KEYS = (*"0123456789.-", ERASE)
LONGEST = 12  # Characters


class Answer(NamedTuple):
    given: float  # A number, or a choice counted from 1.
    right: bool
    feedback: str


@dataclass
class OpenQuestion:
    choices: tuple[str, ...] = ()  # With none, it takes a number.
    typed: str = ""
    given: str = ""  # What had been typed when Enter was pressed.
    answer: Answer | None = None
    solution: str = ""  # For when no answer was given.

    def press(self, key: str) -> None:
        """A key that could not lead to an answer does nothing."""
        if key == ERASE:
            self.typed = self.typed[:-1]
        elif self.choices:
            self.typed = key if key.isdigit() and 1 <= int(key) <= len(self.choices) else self.typed
        elif len(self.typed) < LONGEST and not (key == "-" and self.typed) and not (key == "." and "." in self.typed):
            self.typed += key

    def submit(self) -> None:
        if self.typed and not self.typed.strip("-."):
            raise InputError("That is not a number yet. Type its digits, or erase it with Backspace")
        self.given = self.typed
