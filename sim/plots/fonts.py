"""Finds fonts for the letters that Matplotlib's own font lacks, such as those of Japanese."""

import functools
import logging

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

PLACEHOLDERS = "lastresort"  # Such a font has a box for every character.

# A font to fall back on often comes in one weight only, and Matplotlib would report each time that it made do with it.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "find font weight" not in str(record.msg))


def font_for(text: str, font: FontProperties) -> FontProperties:
    """The font, with further families to fall back on for the letters that it lacks."""
    families = filter(None, map(_family_with, _lacking(text, font)))
    extended = font.copy()
    extended.set_family(list(dict.fromkeys([*font.get_family(), *families])))
    return extended


def fit_fonts(figure: Figure) -> str:
    """Gives each text the fonts that it needs. Returns the letters that no font has."""
    missing = []
    for text in figure.findobj(Text):
        if lacking := _lacking(text.get_text(), text.get_fontproperties()):
            text.set_fontproperties(font_for(text.get_text(), text.get_fontproperties()))
            missing += [letter for letter in lacking if not _family_with(letter)]
    return "".join(dict.fromkeys(missing))


def _lacking(text: str, font: FontProperties) -> list[str]:
    unusual = (letter for letter in text if not letter.isascii() and letter.isprintable())
    return [letter for letter in unusual if not _has(findfont(font), letter)]


@functools.cache
def _family_with(letter: str) -> str | None:
    names = {font.name for font in fontManager.ttflist if PLACEHOLDERS not in font.name.lower().replace(" ", "")}
    sans_first = sorted(names, key=lambda name: ("Sans" not in name, name))
    return next((name for name in sans_first if _has(findfont(FontProperties(family=[name])), letter)), None)


def _has(path: str, letter: str) -> bool:
    return get_font(path).get_char_index(ord(letter)) != 0
