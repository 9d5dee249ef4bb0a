"""Puts a line in the order in which it is drawn, cuts it into runs of one font and script, and finds its breaks."""

import itertools
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

import bidi

from sim.ui.drawing import faces

JOINERS = "\u200c\u200d"
NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")  # Unicode's codes for digits, punctuation, accents and the like.


class TextRun(NamedTuple):
    text: str
    file: str
    script: str


def starts_right_to_left(text: str) -> bool:
    return bool(text) and bidi.get_base_level(text) == 1


def from_the_left(text: str, right_to_left: bool) -> str:
    """The characters of one line of a paragraph that runs in that direction, in the order in which they are seen."""
    return bidi.get_display(text, base_dir="R" if right_to_left else "L")


def runs(text: str, face: str) -> list[TextRun]:
    from fontTools.unicodedata import script  # It is slow to import, and most windows never need it.

    found: list[TextRun] = []
    for character in text:
        last, unseen = found[-1] if found else None, faces.is_invisible(character)
        if last and _clings(character) and (unseen or faces.has(last.file, character)):
            found[-1] = last._replace(text=last.text + character)
            continue
        file = (None if unseen else faces.file_for(character, face)) or faces.FACES[face]
        run = TextRun(character, file, script(character))
        if last and last.file == file and (run.script in (last.script, *NO_SCRIPT) or last.script in NO_SCRIPT):
            written_in = run.script if last.script in NO_SCRIPT else last.script
            found[-1] = TextRun(last.text + character, file, written_in)
        else:
            found.append(run)
    return found


def _clings(character: str) -> bool:
    """An accent, a vowel sign or a joiner belongs with the letter before it."""
    return character in JOINERS or unicodedata.category(character).startswith("M")


def _may_break(before: str, after: str) -> bool:
    """Whether a line may break between two characters.

    It may after a space, or beside a Chinese or Japanese character unless that would strand its punctuation.
    """
    if before == " " or after == " ":
        return before == " "
    wide = any(unicodedata.east_asian_width(each) in ("W", "F") for each in (before, after))
    korean = unicodedata.name(before, "").startswith("HANGUL")
    stranded = unicodedata.category(after) in ("Pe", "Pf", "Po", "Lm") or unicodedata.category(before) in ("Ps", "Pi")
    return wide and not (korean or stranded or _clings(after) or before in JOINERS)


def _cut(text: str, between: Callable[[str, str], bool]) -> Iterator[str]:
    cuts = [place for place, pair in enumerate(itertools.pairwise(text), 1) if between(*pair)]
    return (text[start:end] for start, end in itertools.pairwise([0, *cuts, len(text)]))


def broken(text: str, room: float, width: Callable[[int, int], int]) -> list[tuple[int, int]]:
    """Each line's start and end. `width` measures the text between two places."""
    starts, end = [0], 0
    for word in _cut(text, _may_break):
        # A word too long for any line, or a sentence of Thai, breaks between letters.
        fits = width(end, end + len(word.rstrip(" "))) <= room
        for piece in [word] if fits else _cut(word, lambda _, after: after != " " and not _clings(after)):
            if end > starts[-1] and width(starts[-1], end + len(piece.rstrip(" "))) > room:
                starts.append(end)
            end += len(piece)
    return [(start, start + len(text[start:end].rstrip(" "))) for start, end in itertools.pairwise([*starts, end])]
