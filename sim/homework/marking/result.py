"""What checking one submission found."""

from collections.abc import Sequence
from typing import NamedTuple

MARKS = {"right": 1, "wrong": 0, "failed": 0, "unchecked": None}  # What cannot be told is left for a person to mark.


class Result(NamedTuple):
    file: str
    verdict: str  # One of MARKS.
    message: str
    fault: str | None = None  # None unless the verdict is wrong.
    line: int | None = None  # This is the line of the mistake or the crash. The message names its file, or its cell.
    notes: Sequence[str] = ()
    rule: str | None = None  # The rule, α and γ that the updates follow, where that could be worked out.
    alpha: float | None = None  # If α decays, this is its first value.
    gamma: float | None = None

    @property
    def mark(self) -> int | None:
        return MARKS[self.verdict]
