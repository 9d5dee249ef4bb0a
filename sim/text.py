"""Makes text fit to show: a user's title, a message, or a table."""

import re
from collections.abc import Sequence


def printable(text: str) -> str:
    """A title from a file must not be able to move the cursor or recolour the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def as_sentence(message: str) -> str:
    """The message with a capital letter, unless that would misspell the name of a file or a variable."""
    opens_with_a_word = re.match(r"[a-z]+ ", message)
    names_a_file = re.search(r"\w\.[A-Za-z]", message.partition(": ")[0])  # Its name may be several words.
    return message[0].upper() + message[1:] if opens_with_a_word and not names_a_file else message


def in_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with the cells of each column aligned on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]
