"""Users' text, made safe to show."""

import re


def printable(text: str) -> str:
    """A title from a file must not be able to move the cursor or recolour the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def as_sentence(message: str) -> str:
    """With a capital letter, unless it opens with the name of a file or a variable, which that would misspell."""
    opens_with_a_word = re.match(r"[a-z]+ ", message)
    names_a_file = re.search(r"\w\.[A-Za-z]", message.partition(": ")[0])  # Its name may be several words.
    return message[0].upper() + message[1:] if opens_with_a_word and not names_a_file else message
